#include "sim/check/flag_checker.h"

#include <fmt/core.h>

#include <utility>

namespace ascsim::check {
namespace {

using isa::SyncKind;

constexpr std::int64_t kCrossCoreCount = 15;

/// Tells apart the findings that one line can raise.
enum Variant : std::uint8_t { kOverflow = 1, kLeftSet, kReserved, kMutex };

}  // namespace

void FlagChecker::warn_if_reserved(const Step& step, int first, int last, const char* owner) {
  if (step.origin != Origin::user || step.sync.id < first || step.sync.id > last) return;
  if (findings_.repeat(Kind::flag_misuse, Severity::warning, step.site, kReserved)) return;
  findings_.add({.kind = Kind::flag_misuse,
                 .severity = Severity::warning,
                 .site = step.site,
                 .message = fmt::format("{} uses a reserved ID: {} to {} belong to {}", describe(step), first,
                                        last, owner),
                 .fix = fmt::format("use an ID from 0 to {}", first - 1)},
                kReserved);
}

void FlagChecker::overflow(Flag& flag, const Step& step, std::int64_t capacity, Site earlier) {
  flag.reported = true;
  if (findings_.repeat(Kind::flag_misuse, Severity::error, step.site, kOverflow)) return;
  const bool counter = capacity > 1;
  findings_.add(
      {.kind = Kind::flag_misuse,
       .site = step.site,
       .message =
           counter ? fmt::format("{} makes more than {} sets that have had no wait", describe(step), capacity)
                   : fmt::format(
                         "{} sets a flag that has had no wait since it was last set, which can hang the core",
                         describe(step)),
       .notes = {{earlier, "it was last set here"}},
       .fix =
           counter
               ? "wait for the flag more often"
               : "wait for it first, or use another ID; AllocEventID reserves one and FetchEventID does not"},
      kOverflow);
}

void FlagChecker::use_mutex(Mutex& mutex, const Step& step) {
  const bool locking = step.sync.kind == SyncKind::lock;
  const Mutex before = std::exchange(mutex, {locking, step.pipe, step.site});
  const char* problem = nullptr;
  if (locking && before.held) problem = "locks a mutex that is still locked";
  if (!locking && !before.held) problem = "unlocks a mutex that is not locked";
  if (!locking && before.held && before.pipe != step.pipe)
    problem = "unlocks a mutex that another pipe locked";
  if (problem == nullptr) return;
  Finding finding{.kind = Kind::flag_misuse,
                  .site = step.site,
                  .message = fmt::format("{} {}", describe(step), problem),
                  .fix = "pair each Lock with one Unlock of the same pipe and ID, without nesting"};
  if (before.held)
    finding.notes.push_back({before.site, fmt::format("{} locked it here", name(before.pipe))});
  findings_.add(std::move(finding), kMutex);
}

void FlagChecker::issue_other(Core& core, const Step& step) {
  const isa::Sync& sync = step.sync;
  switch (sync.kind) {
    case SyncKind::cross_set:
      warn_if_reserved(step, 11, 14, "SyncAll");
      set(core.cross_flags[sync.id], step, kCrossCoreCount);
      break;
    case SyncKind::cross_wait: --core.cross_flags[sync.id].balance; break;
    case SyncKind::lock: warn_if_reserved(step, 28, 31, "the system"); [[fallthrough]];
    case SyncKind::unlock: use_mutex(core.mutexes[sync.id], step); break;
    default: break;
  }
}

void FlagChecker::end_block(Place place) {
  const Core& core = cores_[place.core];
  const auto left_over = [&](Site site, const isa::Sync& made, const isa::Sync& missing) {
    findings_.add({.kind = Kind::flag_misuse,
                   .site = site,
                   .message = fmt::format(
                       "{} has no {} when the kernel ends, which upsets the pairing in the next kernel",
                       describe(made), describe(missing)),
                   .fix = fmt::format("add {} before the kernel ends, or leave out this call the last time",
                                      describe(missing))},
                  kLeftSet);
  };
  for (std::size_t i = 0; i < core.flags.size(); ++i) {
    const isa::Sync set = isa::flag_at(i);
    if (core.flags[i].balance <= 0 || core.flags[i].reported) continue;
    left_over(core.flags[i].last_set, set, isa::Sync::wait_flag(set.from(), set.to(), set.id));
  }
  for (int id = 0; id < isa::kMutexIds; ++id) {
    const Mutex& mutex = core.mutexes[id];
    if (mutex.held) left_over(mutex.site, isa::Sync::lock(mutex.pipe, id), isa::Sync::unlock(mutex.pipe, id));
  }
}

}  // namespace ascsim::check
