#include "sim/advise/review.h"

#include <stdexcept>

#include "sim/advise/unit_roles.h"

namespace ascsim::advise {
namespace {

void append_edits(Trial& trial, const SyncGroup& unit, const Change& change) {
  const bool moved = change.when == When::before_loop || change.when == When::after_loop;
  const auto add = [&](const Edit& edit) {
    const auto same = [&](const Edit& known) {
      return known.key == edit.key && known.when == edit.when && known.orders == edit.orders;
    };
    if (std::ranges::none_of(trial, same)) trial.push_back(edit);
  };
  for (const SyncGroup::Written& written : unit.written) {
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

/// A hoist to another place orders work that the original did not, so other changes may lean on it.
bool adds_order(const Judgement& judgement) {
  const When when = judgement.change.when;
  return judgement.verdict == Judgement::Verdict::too_strong &&
         (when == When::before_waiter_work || when == When::before_loop || when == When::after_loop);
}

/// A race is the same problem wherever the same two calls meet.
auto identity(const Problem& problem) {
  const Site first = problem.race ? problem.race->first.site : 0;
  // Which of two cores comes first is luck.
  const bool swap =
      problem.race && problem.race->first.block != problem.race->second.block && problem.site < first;
  return std::tuple(problem.launch, problem.kind, swap ? problem.site : first, swap ? first : problem.site);
}

/// Those that `after` has more often than `before`, races first.
std::vector<Problem> added_problems(const Outcome& before, const Outcome& after) {
  std::map<decltype(identity({})), std::int64_t> growth;
  for (const Problem& problem : before.problems)
    growth[identity(problem)] -= static_cast<std::int64_t>(problem.count);
  for (const Problem& problem : after.problems)
    growth[identity(problem)] += static_cast<std::int64_t>(problem.count);
  std::vector<Problem> added = after.problems;
  std::erase_if(added, [&](const Problem& problem) { return growth[identity(problem)] <= 0; });
  std::stable_partition(added.begin(), added.end(), [](const Problem& one) { return one.race.has_value(); });
  return added;
}

Reading reading_behind(const Problem& problem) {
  if (!problem.race) return Reading::issue;
  if (problem.race->scope == Race::Scope::within_vf) return Reading::one_variable;
  return problem.race->first.block != problem.race->second.block ? Reading::taking_over : Reading::issue;
}

}  // namespace

std::vector<Outcome> Review::attempt(const std::vector<std::pair<std::size_t, Change>>& changes) const {
  std::vector<Trial> trials;
  for (const auto& [unit, change] : changes)
    append_edits(trials.emplace_back(accepted_), units_[unit], change);
  return replayer_.run(trials, census_.automatic(), Rules::all);
}

Outcome Review::without(std::size_t unit) const {
  return accepted_.empty() && alone_.contains(unit) ? alone_.at(unit) : attempt(unit, {});
}

std::vector<Problem> Review::new_problems(const Outcome& outcome) const {
  std::vector<Problem> added = added_problems(original_, outcome);
  // What a launch with a race leaves depends on timing.
  if (outcome.finished && original_.problems.empty() && outcome.results != original_.results)
    added.push_back({.kind = Kind::mismatch});
  return added;
}

std::optional<Problem> Review::doubt(std::size_t unit, const Change& change) {
  const auto documented = [&](const Trial& trial) {
    return replayer_.run({trial}, census_.automatic(), Rules::documented).front();
  };
  Trial trial = accepted_;
  append_edits(trial, units_[unit], change);
  const Outcome outcome = documented(trial);
  if (!outcome.finished) return Problem{.kind = Kind::limit};
  if (outcome.problems.empty()) return std::nullopt;
  if (!documented_original_) documented_original_ = documented({});
  const std::vector<Problem> added = added_problems(*documented_original_, outcome);
  return added.empty() ? std::nullopt : std::optional(added.front());
}

void Review::add_saving(std::size_t unit, const Outcome& changed) {
  for (const auto& [signature, cycles] : changed.each) {
    const std::int64_t saved = changed.finished ? current_.each.at(signature) - cycles : 0;
    judgements_[unit].saved[signature] = saved;
  }
}

void Review::accept(std::size_t unit, Verdict verdict, const Change& change, const Outcome& outcome) {
  Judgement& judgement = judgements_[unit];
  // What removing it saved in earlier batches is not what a replacement saves.
  if (verdict == Verdict::too_strong && judgement.verdict != verdict) judgement.saved.clear();
  if (!judgement.proposes_change()) judgement.turn = ++turns_;
  judgement.verdict = verdict;
  judgement.change = change;
  add_saving(unit, outcome);
  append_edits(accepted_, units_[unit], change);
  current_ = outcome;
}

void Review::refuse(std::size_t unit, const Outcome& removed) {
  const std::vector<Problem> problems = new_problems(removed);
  Judgement& judgement = judgements_[unit];
  judgement.verdict = Verdict::needed;
  if (!alone_.contains(unit)) {
    Trial trial;
    append_edits(trial, units_[unit], {});
    alone_[unit] =
        accepted_.empty() ? removed : replayer_.run({trial}, census_.automatic(), Rules::all).front();
  }
  judgement.stands_in = holds(alone_.at(unit));
  judgement.without = !problems.empty()   ? std::optional(problems.front())
                      : !removed.finished ? std::optional(Problem{.kind = Kind::crash})
                                          : std::nullopt;
  add_saving(unit, removed);
}

void Review::withdraw(std::size_t unit) {
  const Judgement withdrawn = judgements_[unit];
  if (!withdrawn.proposes_change()) return;
  for (Judgement& other : judgements_) {
    const bool leans =
        adds_order(withdrawn) && other.proposes_change() && (other.turn > withdrawn.turn || other.rests_on);
    if (leans || (other.verdict == Verdict::needed && other.stands_in)) other = {Verdict::undecided};
  }
  judgements_[unit] = {Verdict::undecided};
  if (withdrawn.verdict == Verdict::redundant) judgements_[unit].saved = withdrawn.saved;
}

/// The units with a change, in the order in which they got it.
std::vector<std::size_t> Review::in_turn() const {
  std::vector<std::size_t> units;
  for (std::size_t unit = 0; unit < units_.size(); ++unit) {
    if (judgements_[unit].proposes_change() && any_call(units_[unit], &Call::in_batch)) units.push_back(unit);
  }
  std::ranges::sort(units, {}, [&](std::size_t unit) { return judgements_[unit].turn; });
  return units;
}

/// Tries the change that earlier batches allowed.
void Review::confirm(std::size_t unit) {
  const Judgement earlier = judgements_[unit];
  if (!earlier.proposes_change()) return;
  if (earlier.rests_on) {
    doubted_[unit] = *earlier.rests_on;
    return;
  }
  Change change = earlier.change;
  for (Order& order : change.orders) {  // this batch may use the event ID itself
    if (order.sync.kind == isa::SyncKind::set_flag)
      order.sync.id =
          census_.used_flags().free_id(order.sync.from(), order.sync.to()).value_or(order.sync.id);
  }
  const Outcome outcome = change.orders.empty() ? without(unit) : attempt(unit, change);
  const bool pays =
      change.orders.empty() || outcome.cycles <= current_.cycles + replayer_.total(earlier.saved);
  const std::optional<Problem> problem = holds(outcome) ? doubt(unit, change) : std::nullopt;
  if (holds(outcome) && pays && !problem) return accept(unit, earlier.verdict, change, outcome);

  withdraw(unit);
  if (!adds_order(earlier)) kept_[unit] = change.orders;
  if (problem && earlier.verdict == Verdict::redundant) doubted_[unit] = reading_behind(*problem);
}

/// Whether a launch that was judged on its own would keep this free unit, and drop a dearer one that it
/// covers there. Advice on the whole run must not contradict that for no gain.
bool Review::is_spare(std::size_t unit, const Outcome& removed) const {
  if (removed.cycles < current_.cycles) return false;
  const auto troubled = [&](const Outcome& outcome) {
    std::set<std::uint64_t> launches;
    for (const Problem& problem : added_problems(original_, outcome)) launches.insert(problem.launch);
    return launches;
  };
  return std::ranges::any_of(alone_, [&](const auto& entry) {
    const auto& [other, alone] = entry;
    const std::set<std::uint64_t> needing = troubled(alone);
    if (needing.empty() || needing.size() == alone.each.size()) return false;
    Trial both;
    for (const std::size_t gone : {unit, other}) append_edits(both, units_[gone], {});
    return std::ranges::any_of(
        troubled(replayer_.run({both}, census_.automatic(), Rules::all).front()), [&](std::uint64_t launch) {
          return !needing.contains(launch) && entry.second.each.at(launch) < original_.each.at(launch);
        });
  });
}

void Review::try_removal(std::size_t unit) {
  const bool is_new = judgements_[unit].verdict == Verdict::untried;
  const Outcome removed = holds(alone_.at(unit)) ? without(unit) : alone_.at(unit);
  if (!holds(removed)) {
    if (holds(alone_.at(unit))) refuse(unit, removed);
    return;
  }
  add_saving(unit, removed);
  if (!is_new) return;
  if (const auto excuse = excused(units_[unit])) {
    judgements_[unit].verdict = *excuse;
  } else if (is_spare(unit, removed)) {
    judgements_[unit].verdict = Verdict::spare;
  } else if (const auto problem = doubt(unit, {})) {
    doubted_[unit] = reading_behind(*problem);
  } else {
    accept(unit, Verdict::redundant, {}, removed);
  }
}

void Review::try_on_our_reading(std::size_t unit, Reading reading) {
  const Outcome removed = without(unit);
  if (holds(removed)) {
    judgements_[unit].rests_on = reading;
    return accept(unit, Verdict::redundant, {}, removed);
  }
  withdraw(unit);
  refuse(unit, removed);
}

void Review::run() {
  const auto is_settled = [](const Judgement& judgement) {
    return judgement.verdict == Verdict::needed && !judgement.stands_in;
  };
  std::vector<std::size_t> tried;
  for (std::size_t unit = 0; unit < units_.size(); ++unit) {
    Judgement& judgement = judgements_[unit];
    std::optional<Verdict> exempt = never_tried(units_[unit]);
    if (!exempt && judgement.verdict == Verdict::redundant) exempt = excused(units_[unit]);
    if (exempt) {
      withdraw(unit);
      judgement.verdict = *exempt;
    }
    const bool costed = replayer_.released() < kCostedLaunches;
    const bool passed_over = never_tried(units_[unit]) || judgement.verdict == Verdict::closing;
    if (!passed_over && !judgement.proposes_change() && any_call(units_[unit], &Call::in_batch) &&
        (costed || !is_settled(judgement)))
      tried.push_back(unit);
  }
  const std::vector<std::size_t> changed = in_turn();
  if (tried.empty() && changed.empty()) return;

  original_ = current_ = replayer_.run({Trial{}}, census_.automatic(), Rules::all).front();
  if (!original_.finished) throw std::runtime_error("a launch did not finish when it was replayed unchanged");
  std::vector<std::pair<std::size_t, Change>> removals;
  for (const std::size_t unit : tried) removals.push_back({unit, {}});
  const std::vector<Outcome> outcomes = attempt(removals);
  std::vector<std::size_t> fresh;
  for (std::size_t i = 0; i < tried.size(); ++i) {
    const std::size_t unit = tried[i];
    alone_[unit] = outcomes[i];
    if (judgements_[unit].verdict == Verdict::untried) fresh.push_back(unit);
    if (is_settled(judgements_[unit])) {
      add_saving(unit, outcomes[i]);
    } else if (!holds(outcomes[i])) {
      refuse(unit, outcomes[i]);
    }
  }

  for (const std::size_t unit : changed) confirm(unit);

  // Of two that cover each other, the dearer goes; of equals, the later.
  std::ranges::reverse(tried);
  std::ranges::stable_sort(tried, {}, [&](std::size_t unit) { return alone_.at(unit).cycles; });
  for (const std::size_t unit : tried) {
    if (!is_settled(judgements_[unit])) try_removal(unit);
  }
  for (const std::size_t unit : tried) {
    const Verdict verdict = judgements_[unit].verdict;
    if (std::ranges::count(fresh, unit) != 0 && (verdict == Verdict::needed || doubted_.contains(unit)) &&
        weaken(unit, {}))
      doubted_.erase(unit);
  }
  for (const auto& [unit, at_least] : kept_) {
    if (weaken(unit, at_least)) doubted_.erase(unit);
  }

  // These come last, so that no change that --patch makes can depend on them.
  for (const auto& [unit, reading] : doubted_) {
    const bool withdrawn = judgements_[unit].verdict == Verdict::undecided && !kept_.contains(unit);
    if (!withdrawn) try_on_our_reading(unit, reading);
  }
  for (const std::size_t unit : changed) {
    if (judgements_[unit].verdict != Verdict::undecided) continue;
    const Outcome removed = without(unit);
    if (!holds(removed)) refuse(unit, removed);
  }
}

}  // namespace ascsim::advise
