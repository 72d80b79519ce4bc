#include "sim/check/order/flag_checker.h"

#include <fmt/core.h>

#include <utility>

#include "models/events/breach.h"

namespace ascsim::check {
namespace {

using isa::Breach, isa::constrain, isa::Constraint, isa::SyncKind;

constexpr std::int64_t kCrossCoreCount = 15;

/// Tells apart the findings that one line can raise.
enum Variant : std::uint8_t { kOverflow = 1, kLeftSet, kReserved, kMutex, kMode };

const Constraint& kUnreserved = constrain(
    {.calls = "SetFlag, Mutex::Lock, CrossCoreSetFlag",
     .rule = "The ID is not a reserved one: events 6 and 7, mutexes 28 to 31, and the cross-core flags 11 "
             "to 14 of SyncAll",
     .kind = Kind::flag_misuse,
     .breach = Breach::warning});
const Constraint& kWaitBetweenSets = constrain(
    {.calls = "SetFlag, CrossCoreSetFlag, and their asc_sync_ forms",
     .rule = "An event has a wait between two sets, and a cross-core flag has at most 15 sets that lack "
             "one",
     .kind = Kind::flag_misuse});
const Constraint& kNothingLeft =
    constrain({.calls = "SetFlag, CrossCoreSetFlag, Mutex::Lock, and their asc_ forms",
               .rule = "Each has its wait or Unlock on the same core before the kernel ends",
               .kind = Kind::flag_misuse});
const Constraint& kNothingLeftAcross =
    constrain({.calls = "CrossCoreSetFlag in modes 2 and 4",
               .rule = "Each has its wait on the other side before the kernel ends",
               .kind = Kind::flag_misuse,
               .breach = Breach::warning});
const Constraint& kOneModeAtATime =
    constrain({.calls = "CrossCoreSetFlag",
               .rule = "A flag changes its mode only when every earlier set has had its wait",
               .kind = Kind::flag_misuse});
const Constraint& kSections =
    constrain({.calls = "Mutex::Lock, Mutex::Unlock, asc_lock, asc_unlock",
               .rule = "Lock and Unlock of one ID alternate, and each pair names one pipe",
               .kind = Kind::flag_misuse,
               .only_on = Arch::dav_3510});

}  // namespace

void FlagChecker::warn_if_reserved(const Step& step, int first, int last, const char* owner) {
  if (step.origin != Origin::user || step.sync.id < first || step.sync.id > last) return;
  if (findings_.repeat(kUnreserved.kind, Severity::warning, step.site, kReserved)) return;
  findings_.add(finding_of(kUnreserved, step.site,
                           fmt::format("{} uses a reserved ID: {} to {} belong to {}", describe(step), first,
                                       last, owner),
                           fmt::format("use an ID from 0 to {}", first - 1)),
                kReserved);
}

void FlagChecker::begin_block(Place place) {
  Core& core = cores_[place.core];
  core.sets.clear();
  core.reported.clear();
  core.cross_flags = {};
  core.mutexes = {};
}

std::map<std::size_t, FlagChecker::Set> FlagChecker::flags_up(Core& core) {
  std::map<std::size_t, Set> up;
  for (const Set& set : core.sets) {
    if (set.index != 0 && set.index > up[flag_index(set.sync)].index) up[flag_index(set.sync)] = set;
  }
  return up;
}

void FlagChecker::set_again(Core& core, const Step& step) {
  core.reported.insert(flag_index(step.sync));
  if (findings_.repeat(kWaitBetweenSets.kind, Severity::error, step.site, kOverflow)) return;
  overflow(step, 1, flags_up(core)[flag_index(step.sync)].site);
}

void FlagChecker::overflow(const Step& step, std::int64_t capacity, Site earlier) {
  const bool counter = capacity > 1;
  Finding finding = finding_of(
      kWaitBetweenSets, step.site,
      counter
          ? fmt::format("{} makes more than {} sets that have had no wait", describe(step), capacity)
          : fmt::format("{} sets a flag that has had no wait since it was last set, which can hang the core",
                        describe(step)),
      counter ? "wait for the flag more often"
              : "wait for it first, or use another ID; AllocEventID reserves one and FetchEventID does not");
  finding.notes.push_back({earlier, "it was last set here"});
  findings_.add(std::move(finding), kOverflow);
}

void FlagChecker::set_across_cores(CrossFlag& flag, const Step& step) {
  if (std::exchange(flag.mode, step.sync.mode) != step.sync.mode && flag.balance > 0) {
    Finding finding =
        finding_of(kOneModeAtATime, step.site,
                   fmt::format("{} uses a flag that is still set in another mode", describe(step)),
                   "wait for it first, or use another ID");
    finding.notes.push_back({flag.last_set, "it was last set here"});
    findings_.add(std::move(finding), kMode);
  }
  const Site earlier = std::exchange(flag.last_set, step.site);
  if (++flag.balance <= kCrossCoreCount) return;
  flag.reported = true;
  overflow(step, kCrossCoreCount, earlier);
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
  Finding finding = finding_of(kSections, step.site, fmt::format("{} {}", describe(step), problem),
                               "pair each Lock with one Unlock of the same pipe and ID, without nesting");
  if (before.held)
    finding.notes.push_back({before.site, fmt::format("{} locked it here", name(before.pipe))});
  findings_.add(std::move(finding), kMutex);
}

void FlagChecker::issue_other(Place place, const Step& step) {
  Core& core = cores_[place.core];
  const isa::Sync& sync = step.sync;
  switch (sync.kind) {
    case SyncKind::cross_set:
      warn_if_reserved(step, 11, 14, "SyncAll");
      if (sync.mode <= isa::CrossCoreMode::ai_core) set_across_cores(core.cross_flags[sync.id], step);
      break;
    case SyncKind::cross_wait:
      // In a mixed launch, it may take the set of another core.
      if (sync.mode <= isa::CrossCoreMode::both_kinds &&
          (!isa::core().mix.is_mixed() || core.cross_flags[sync.id].balance > 0))
        --core.cross_flags[sync.id].balance;
      break;
    case SyncKind::lock: warn_if_reserved(step, 28, 31, "the system"); [[fallthrough]];
    case SyncKind::unlock: use_mutex(core.mutexes[sync.id], step); break;
    case SyncKind::barrier_all: meetings_.drain(place, step); break;
    default: break;
  }
}

void FlagChecker::retire(Place place, const Step& step) {
  if (step.sync.mode == isa::CrossCoreMode::message) return;
  if (step.sync.kind == SyncKind::cross_wait) between_kinds_.take(place.block, step.sync);
  if (step.sync.kind != SyncKind::cross_set) return;
  const auto meeting = between_kinds_.set(place.block, step.sync, [&](Set& set) {
    set = {step.sync, step.index, step.site};
  });
  if (!meeting || step.sync.mode <= isa::CrossCoreMode::ai_core) return;
  for (std::uint64_t block = meeting->receivers.begin; block < meeting->receivers.end; ++block) {
    const std::deque<Set>& sets = between_kinds_.raised().at({block, meeting->counter});
    if (std::ssize(sets) == kCrossCoreCount + 1)
      overflow(step, kCrossCoreCount, sets[kCrossCoreCount - 1].site);
  }
}

void FlagChecker::end_launch(bool finished) {
  meetings_.end_launch(finished);
  const auto left_over = [&](const Set& set, const std::string& lack) {
    if (!finished || set.sync.mode <= isa::CrossCoreMode::ai_core) return;
    findings_.add(
        finding_of(kNothingLeftAcross, set.site,
                   fmt::format("{} {} when the kernel ends, which may upset the pairing in the next kernel",
                               describe(set.sync), lack),
                   "give each set one CrossCoreWaitFlag on the other side, or leave it out the last time"),
        kLeftSet);
  };
  for (const auto& [counter, sets] : between_kinds_.raised())
    left_over(sets.back(), "has had no wait in " + block_name(counter.first));
  for (const auto& round : between_kinds_.open())
    left_over(round.value, "has been made by only one of the two vector cores");
}

void FlagChecker::end_block(Place place) {
  Core& core = cores_[place.core];
  const auto left_over = [&](Site site, const std::string& made, const std::string& missing) {
    findings_.add(
        finding_of(
            kNothingLeft, site,
            fmt::format("{} has no {} when the kernel ends, which upsets the pairing in the next kernel",
                        made, missing),
            fmt::format("add {} before the kernel ends, or leave out this call the last time", missing)),
        kLeftSet);
  };
  for (const auto& [flag, set] : flags_up(core)) {
    if (core.reported.contains(flag)) continue;
    left_over(set.site, describe(set.sync),
              describe(isa::Sync::wait_flag(set.sync.from(), set.sync.to(), set.sync.id)));
  }
  for (int id = 0; id < isa::kCrossCoreIds; ++id) {
    const CrossFlag& flag = core.cross_flags[id];
    if (flag.balance <= 0 || flag.reported) continue;
    left_over(flag.last_set, fmt::format("CrossCoreSetFlag({})", id),
              fmt::format("CrossCoreWaitFlag({})", id));
  }
  for (int id = 0; id < isa::kMutexIds; ++id) {
    const Mutex& mutex = core.mutexes[id];
    if (mutex.held)
      left_over(mutex.site, describe(isa::Sync::lock(mutex.pipe, id)),
                describe(isa::Sync::unlock(mutex.pipe, id)));
  }
  meetings_.end_block(place);
}

}  // namespace ascsim::check
