#include "models/core/deadlock.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <string>
#include <tuple>

namespace ascsim {
namespace {

using isa::SyncKind;

constexpr std::size_t kMaxNotes = 8;

/// A pipe that cannot go on. Without a step, the scalar unit waits for a word of GM.
struct Stuck {
  Core* core;
  Pipe pipe;
  const Step* step;

  bool is(SyncKind kind) const { return step != nullptr && step->pipe == pipe && step->sync.kind == kind; }
  Site site() const { return step != nullptr ? step->site : core->scalar.waiting().gm_site; }
  std::string call() const {
    if (step == nullptr) return core->scalar.waiting().gm_call;
    return step->library_call != nullptr ? fmt::format("{} ({})", step->library_call, describe(*step))
                                         : describe(*step);
  }
  bool set_was_issued() const {
    return core->sync.pairs().flags()[flag_index(step->sync)].sets >= step->ticket;
  }

  /// Lower is more likely the cause than a consequence.
  int rank() const {
    if (is(SyncKind::wait_flag)) return set_was_issued() ? 2 : 0;
    if (is(SyncKind::cross_wait) && step->sync.mode == isa::CrossCoreMode::message) return 2;
    if (step == nullptr || is(SyncKind::cross_wait)) return 1;
    return is(SyncKind::lock) ? 2 : 3;
  }
};

std::vector<Stuck> stuck_pipes(const std::vector<std::unique_ptr<Core>>& cores) {
  std::vector<Stuck> stuck;
  for (const auto& core : cores) {
    if (!core->scalar.in_block()) continue;
    const ScalarUnit::Waiting& waiting = core->scalar.waiting();
    if (waiting.step != nullptr || waiting.gm_call != nullptr)
      stuck.push_back({core.get(), Pipe::s, waiting.step});
    for (const Pipe pipe : core->kind.pipes()) {
      if (pipe == Pipe::s) continue;
      if (const Step* step = core->pipe(pipe).blocked()) stuck.push_back({core.get(), pipe, step});
    }
  }
  const auto order = [](const Stuck& each) {
    return std::tuple(each.rank(), each.core->place.block, each.step != nullptr ? each.step->index : 0);
  };
  std::ranges::sort(stuck, {}, order);
  return stuck;
}

/// A flag that is up and that nothing waits for, and that looks like the one wanted.
void add_near_miss(Finding& finding, const Stuck& waiter) {
  const isa::Sync& wanted = waiter.step->sync;
  const auto& flags = waiter.core->sync.pairs().flags();
  const auto likeness = [&](std::size_t flag) {
    const isa::Sync& set = flags[flag].set;
    if (flags[flag].sets <= flags[flag].waits) return 0;
    if (set.from() == wanted.from() && set.to() == wanted.to()) return 3;
    if (set.from() == wanted.to() && set.to() == wanted.from()) return 2;
    return set.id == wanted.id && (set.from() == wanted.from() || set.to() == wanted.to()) ? 1 : 0;
  };
  std::size_t best = 0;
  for (std::size_t flag = 0; flag < flags.size(); ++flag) {
    if (likeness(flag) > likeness(best)) best = flag;
  }
  if (likeness(best) == 0) return;
  constexpr const char* kDifference[] = {"", "another pair of pipes", "the reversed direction", "another ID"};
  finding.notes.push_back(
      {flags[best].last_set, fmt::format("near miss: {} is up and nothing waits for it; it has {}",
                                         describe(flags[best].set), kDifference[likeness(best)])});
  finding.fix = fmt::format("make this wait and the set at line {{line:{}}} name the same event and ID",
                            flags[best].last_set);
}

void explain_flag(Finding& finding, const Stuck& waiter) {
  const isa::Sync& wait = waiter.step->sync;
  const FlagPairs::Flag& flag = waiter.core->sync.pairs().flags()[flag_index(wait)];
  if (waiter.set_was_issued()) {
    finding.message += ": its set is queued behind another wait, so the pipes wait for each other";
    finding.fix = "put each set before the wait that blocks its pipe";
    return;
  }
  finding.message += flag.sets == 0 ? ": no set of that flag comes before it"
                                    : fmt::format(": this is wait {} of that flag, and it has had {} set{}",
                                                  waiter.step->ticket, flag.sets, flag.sets == 1 ? "" : "s");
  finding.fix = fmt::format("on every path to this wait, call {} once",
                            describe(isa::Sync::set_flag(wait.from(), wait.to(), wait.id)));
  add_near_miss(finding, waiter);
}

/// A counter of the AI Core that is up, or half way there, and that nothing waits for.
void add_near_miss(Finding& finding, const Stuck& waiter, const CrossFlags<CrossSignal>& flags) {
  const isa::Sync& wanted = waiter.step->sync;
  const auto note = [&](const CrossSignal& signal) {
    const char* const difference =
        signal.set.id % isa::kCrossCoreIds != wanted.id % isa::kCrossCoreIds ? "ID" : "mode or core";
    finding.notes.push_back(
        {signal.site, fmt::format("near miss: {} of {} has had no wait; it has another {}",
                                  describe(signal.set), block_name(signal.block), difference)});
    finding.fix =
        fmt::format("make this wait and the set at line {{line:{}}} name the same mode and ID", signal.site);
  };
  const std::uint32_t block = waiter.core->place.block;
  const auto raised = flags.raised().lower_bound({block, 0});
  if (raised != flags.raised().end() && raised->first.first == block) return note(raised->second.front());
  for (const auto& round : flags.open()) {
    if (round.value.set.id == wanted.id || round.meeting.receivers.covers({block, block + 1}))
      return note(round.value);
  }
}

void explain_cross_core(Finding& finding, const Stuck& waiter, const CrossFlags<CrossSignal>& flags,
                        const RunContext& context) {
  const std::uint32_t block = waiter.core->place.block;
  const isa::Sync& wait = waiter.step->sync;
  const LaunchInfo& launch = context.launch;
  const auto round = std::ranges::find_if(flags.open(), [&](const auto& each) {
    return each.meeting.counter == counter_of(wait.mode, wait.id) &&
           each.meeting.receivers.covers({block, block + 1});
  });
  finding.fix = "make every block reach this call the same number of times";
  if (wait.mode == isa::CrossCoreMode::message) {
    finding.fix =
        "let every vector core pass REGIST_MATMUL_OBJ, and wait only for work that it has asked for";
  } else if (round == flags.open().end()) {
    finding.message += launch.mix.is_mixed()
                           ? ": no set of that flag is left for it"
                           : ": this core has not set that flag, and every core that it joins must";
    if (launch.mix.is_mixed())
      finding.fix = "give each wait one CrossCoreSetFlag of the same ID on the other side";
    add_near_miss(finding, waiter, flags);
  } else {
    auto first = static_cast<std::uint32_t>(round->meeting.senders.begin);
    while (round->has(first)) ++first;
    const std::uint64_t more = round->meeting.senders.size() - round->arrived.size() - 1;
    finding.message += ": " + block_name(first) +
                       (more == 0 ? " never arrives" : fmt::format(" and {} more never arrive", more));
  }
  const std::uint32_t room = context.spec.room_for(launch.mix);
  const bool joins_all =
      round != flags.open().end() && round->value.set.mode == isa::CrossCoreMode::all_cores;
  if (launch.blocks > room && (joins_all || launch.mix.cubes == 0)) {
    finding.fix =
        fmt::format("launch at most {} blocks: {} has no more {} cores, and the other {} cannot start", room,
                    context.spec.soc, launch.mix.cubes != 0 ? "cube" : "vector", launch.blocks - room);
  }
}

}  // namespace

Finding explain_deadlock(const std::vector<std::unique_ptr<Core>>& cores, const CrossCoreUnit& cross_core,
                         const RunContext& context) {
  const std::vector<Stuck> stuck = stuck_pipes(cores);
  const Stuck& cause = stuck.front();
  Finding finding{.kind = Kind::deadlock,
                  .site = cause.site(),
                  .message = fmt::format("{} of {} waits for ever in {}", name(cause.pipe),
                                         block_name(cause.core->place.block), cause.call()),
                  .fatal = true};
  if (cause.is(SyncKind::wait_flag)) {
    explain_flag(finding, cause);
  } else if (cause.is(SyncKind::cross_wait)) {
    explain_cross_core(finding, cause, cross_core.flags(), context);
  } else if (cause.step == nullptr) {
    finding.message += ": no other core is left to write the word of GM that it watches";
    finding.fix =
        "check that the other side makes the matching call with the same block index and ID, and that the "
        "workspace starts as zeros";
  }

  std::set<Site> shown{cause.site()};
  for (const Stuck& other : stuck) {
    if (finding.notes.size() == kMaxNotes || !shown.insert(other.site()).second) continue;
    const bool queue_full = other.step != nullptr && other.step->pipe != other.pipe;
    finding.notes.push_back(
        {other.site(), fmt::format("{} of {} {} {}", name(other.pipe), block_name(other.core->place.block),
                                   queue_full ? "finds the queue full for" : "waits in", other.call())});
  }
  return finding;
}

}  // namespace ascsim
