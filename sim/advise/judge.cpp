#include "sim/advise/judge.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>

namespace ascsim::advise {
namespace {

using isa::Sync;
using isa::SyncKind;
using Verdict = Judgement::Verdict;

template <class Test>
bool any_call(const SyncUnit& unit, Test&& test) {
  return std::ranges::any_of(unit.written,
                             [&](const auto& written) { return std::ranges::any_of(written.calls, test); });
}

bool is_event(const SyncUnit& unit) {
  return !any_call(unit, [](const Call& call) {
    return call.sync.kind != SyncKind::set_flag && call.sync.kind != SyncKind::wait_flag;
  });
}

/// Whether it acts at one point of the program, where something else could stand in its place.
bool is_replaceable(const SyncUnit& unit) {
  const SyncKind kind = unit.first().sync.kind;
  if (unit.first().in_sync_all) return false;
  if (is_event(unit)) return unit.written.size() == 2 && !any_call(unit, &Call::split);
  return unit.written.size() == 1 &&
         (kind == SyncKind::barrier || kind == SyncKind::barrier_all || kind == SyncKind::none);
}

std::optional<Verdict> never_tried(const SyncUnit& unit) {
  if (unit.paired_with_library) return Verdict::paired_with_library;
  if (!any_call(unit, [](const Call& call) { return !call.compiled_away; })) return Verdict::compiled_away;
  const Sync& sync = unit.first().sync;
  const bool drains_scalar = sync.kind == SyncKind::barrier_all || (is_event(unit) && sync.to() == Pipe::s);
  if (drains_scalar && !unit.first().in_sync_all && !any_call(unit, &Call::precedes_work))
    return Verdict::closing;
  return std::nullopt;
}

/// Reasons to keep a unit although these inputs do not need it.
std::optional<Verdict> excused(const SyncUnit& unit) {
  if (!is_event(unit)) return std::nullopt;
  if (unit.first().sync.from() == Pipe::s && any_call(unit, &Call::after_scalar_read))
    return Verdict::scalar_value;
  const auto primes = [](const SyncUnit::Written& written) {
    return written.calls.front().sync.kind == SyncKind::set_flag &&
           std::ranges::none_of(written.calls, &Call::follows_work);
  };
  const bool around_a_loop = unit.written.size() > 2 || !any_call(unit, &Call::precedes_work);
  if (around_a_loop && std::ranges::any_of(unit.written, primes)) return Verdict::priming;
  return std::nullopt;
}

/// A way to change one unit.
struct Change {
  Orders orders{};
  When when = When::always;
  std::size_t loop = 0;  // counted from the innermost
};

void append_edits(Trial& trial, const SyncUnit& unit, const Change& change) {
  const bool moved = change.when == When::before_loop || change.when == When::after_loop;
  const auto add = [&](const Edit& edit) {
    const auto same = [&](const Edit& known) {
      return known.key == edit.key && known.when == edit.when && known.orders == edit.orders;
    };
    if (std::ranges::none_of(trial, same)) trial.push_back(edit);
  };
  for (const SyncUnit::Written& written : unit.written) {
    for (const Call& call : written.calls) {
      const std::uint64_t key =
          call.caller != nullptr ? reinterpret_cast<std::uintptr_t>(call.caller) : key_of(call.site);
      add(moved || &written != &unit.written.front() ? Edit{key} : Edit{key, change.orders, change.when});
      if (!moved || change.loop >= call.loops.size()) continue;
      add({reinterpret_cast<std::uintptr_t>(frames_of(call.loops[change.loop]).front()), change.orders,
           change.when});
    }
  }
}

class Judge {
 public:
  Judge(const std::vector<SyncUnit>& units, const Census& census, Replayer& replayer)
      : units_(units), census_(census), replayer_(replayer), judgements_(units.size()) {
    original_ = current_ = replayer.run({Trial{}}, census.automatic()).front();
  }

  std::vector<Judgement> all();

 private:
  std::vector<Outcome> attempt(const std::vector<std::pair<std::size_t, Change>>& changes) const;
  Outcome attempt(std::size_t unit, const Change& change) const { return attempt({{unit, change}}).front(); }
  std::vector<Problem> new_problems(const Outcome& outcome) const;
  bool holds(const Outcome& outcome) const {
    return outcome.finished && outcome.inserted <= original_.inserted && new_problems(outcome).empty();
  }

  void accept(std::size_t unit, Verdict verdict, const Change& change, const Outcome& outcome);
  void refuse(std::size_t unit, const Outcome& removed);
  std::optional<Order> order_for(const Problem& problem) const;
  std::optional<Order> own_order(const SyncUnit& unit) const;
  std::optional<Orders> narrowest(std::size_t unit, Outcome outcome) const;
  void weaken(std::size_t unit, const Outcome& removed);

  const std::vector<SyncUnit>& units_;
  const Census& census_;
  Replayer& replayer_;
  std::vector<Judgement> judgements_;
  Outcome original_;
  Outcome current_;  // with the changes accepted so far
  Trial accepted_;
};

std::vector<Outcome> Judge::attempt(const std::vector<std::pair<std::size_t, Change>>& changes) const {
  std::vector<Trial> trials;
  for (const auto& [unit, change] : changes)
    append_edits(trials.emplace_back(accepted_), units_[unit], change);
  return replayer_.run(trials, census_.automatic());
}

std::vector<Problem> Judge::new_problems(const Outcome& outcome) const {
  const auto weight = [](const Outcome& of, const Problem& like) {
    std::uint64_t total = 0;
    for (const Problem& problem : of.problems)
      total += problem.kind == like.kind && problem.site == like.site ? problem.weight : 0;
    return total;
  };
  std::vector<Problem> added;
  for (const Problem& problem : outcome.problems) {
    if (weight(outcome, problem) > weight(original_, problem)) added.push_back(problem);
  }
  std::stable_partition(added.begin(), added.end(), [](const Problem& one) { return one.race.has_value(); });
  return added;
}

void Judge::accept(std::size_t unit, Verdict verdict, const Change& change, const Outcome& outcome) {
  const std::vector<Site>& loops = units_[unit].first().loops;
  judgements_[unit] = {verdict,     current_.cycles - outcome.cycles,
                       {},          change.orders,
                       change.when, change.loop < loops.size() ? loops[change.loop] : 0};
  append_edits(accepted_, units_[unit], change);
  current_ = outcome;
}

void Judge::refuse(std::size_t unit, const Outcome& removed) {
  const std::vector<Problem> problems = new_problems(removed);
  Judgement& judgement = judgements_[unit];
  judgement.cycles = removed.finished ? std::max<std::int64_t>(0, current_.cycles - removed.cycles) : 0;
  if (!problems.empty()) {
    judgement.without = problems.front();
  } else if (!removed.finished) {
    judgement.without = Problem{.kind = Kind::crash};
  }
}

std::optional<Order> Judge::order_for(const Problem& problem) const {
  if (!problem.race) return std::nullopt;
  const RaceEnd& first = problem.race->first;
  const RaceEnd& second = problem.race->second;
  if (problem.race->scope == Race::Scope::within_vf) return Order{{}, first.vf_class, second.vf_class};
  if (problem.race->scope == Race::Scope::within_pipe) return Order{Sync::barrier(first.pipe)};
  const std::optional<int> id = census_.used_flags().free_id(first.pipe, second.pipe);
  if (problem.race->scope != Race::Scope::between_pipes || !id) return std::nullopt;
  return Order{Sync::set_flag(first.pipe, second.pipe, *id)};
}

std::optional<Order> Judge::own_order(const SyncUnit& unit) const {
  const Call& call = unit.first();
  if (!is_event(unit)) return Order{call.sync, call.earlier, call.later};
  const std::optional<int> id = census_.used_flags().free_id(call.sync.from(), call.sync.to());
  return id ? std::optional(Order{Sync::set_flag(call.sync.from(), call.sync.to(), *id)}) : std::nullopt;
}

/// Orders the two ends of one race after another until none is left, then drops what later ones covered.
std::optional<Orders> Judge::narrowest(std::size_t unit, Outcome outcome) const {
  Orders orders;
  while (!holds(outcome)) {
    const std::vector<Problem> problems = new_problems(outcome);
    const std::optional<Order> order = problems.empty() ? std::nullopt : order_for(problems.front());
    const bool suits =
        order && (order->sync.kind == SyncKind::none) == (units_[unit].first().caller != nullptr);
    if (!suits || orders.size() == orders.capacity() || std::ranges::count(orders, *order) != 0)
      return std::nullopt;
    orders.push_back(*order);
    outcome = attempt(unit, {orders});
  }
  for (std::size_t i = orders.size() - 1; i-- > 0;) {
    Orders fewer = orders;
    fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
    if (holds(attempt(unit, {fewer}))) orders = fewer;
  }
  return orders;
}

void Judge::weaken(std::size_t number, const Outcome& removed) {
  const SyncUnit& unit = units_[number];
  const Call& call = unit.first();
  const std::optional<Order> own = own_order(unit);
  if (!own) return;

  std::vector<std::pair<std::size_t, Change>> changes;
  Orders orders{*own};
  const bool wide = call.sync.kind == SyncKind::barrier_all ||
                    (is_event(unit) && call.sync.to() == Pipe::s) || call.earlier == isa::MemClass::vec_all ||
                    call.earlier == isa::MemClass::scalar_all;
  if (const auto narrow = wide ? narrowest(number, removed) : std::nullopt; narrow && *narrow != orders) {
    orders = *narrow;
    changes.push_back({number, {orders}});
  }
  for (std::size_t loop = 0; loop < call.loops.size(); ++loop) {
    for (const When when : {When::after_loop, When::before_loop})
      changes.push_back({number, {orders, when, loop}});
  }
  if (call.caller == nullptr && orders.size() == 1) {
    const bool event = orders.front().sync.kind == SyncKind::set_flag;
    changes.push_back({number, {orders, event ? When::after_source_work : When::once}});
    if (event) changes.push_back({number, {orders, When::before_waiter_work}});
  }

  const std::vector<Outcome> outcomes = attempt(changes);
  const std::uint64_t executions = current_.issued - std::min(current_.issued, removed.issued);
  std::optional<std::size_t> best;
  for (std::size_t i = 0; i < changes.size(); ++i) {
    const Outcome& outcome = outcomes[i];
    // Skipping only a trip or two at the end of a loop is no hoist.
    const bool rarer =
        changes[i].second.when == When::always || 2 * (outcome.issued - removed.issued) <= executions;
    const bool faster =
        outcome.cycles < current_.cycles || (outcome.cycles == current_.cycles && orders.size() == 1);
    if (holds(outcome) && rarer && faster && (!best || outcome.cycles < outcomes[*best].cycles)) best = i;
  }
  if (best) accept(number, Verdict::too_strong, changes[*best].second, outcomes[*best]);
}

std::vector<Judgement> Judge::all() {
  std::vector<std::pair<std::size_t, Change>> removals;
  for (std::size_t unit = 0; unit < units_.size(); ++unit) {
    if (const auto verdict = never_tried(units_[unit])) {
      judgements_[unit].verdict = *verdict;
    } else {
      removals.push_back({unit, {}});
    }
  }
  const std::vector<Outcome> alone = attempt(removals);

  // Of two that cover each other, the dearer goes; of equals, the later.
  std::vector<std::size_t> order(removals.size());
  std::iota(order.rbegin(), order.rend(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return alone[i].cycles; });
  for (const std::size_t i : order) {
    if (!holds(alone[i])) refuse(removals[i].first, alone[i]);
  }
  std::vector<std::size_t> kept;
  for (const std::size_t i : order) {
    const std::size_t unit = removals[i].first;
    const Outcome removed = accepted_.empty() || !holds(alone[i]) ? alone[i] : attempt(unit, {});
    if (!holds(removed)) {
      if (holds(alone[i])) refuse(unit, removed);
      kept.push_back(i);
    } else if (const auto excuse = excused(units_[unit])) {
      judgements_[unit] = {*excuse, std::max<std::int64_t>(0, current_.cycles - removed.cycles)};
    } else {
      accept(unit, Verdict::redundant, {}, removed);
    }
  }
  for (const std::size_t i : kept) {
    const std::size_t unit = removals[i].first;
    if (is_replaceable(units_[unit])) weaken(unit, accepted_.empty() ? alone[i] : attempt(unit, {}));
  }
  return judgements_;
}

}  // namespace

std::vector<Judgement> judge(const std::vector<SyncUnit>& units, const Census& census, Replayer& replayer) {
  return Judge(units, census, replayer).all();
}

}  // namespace ascsim::advise
