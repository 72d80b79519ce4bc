#include "sim/advise/judge.h"

#include <algorithm>
#include <map>
#include <stdexcept>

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
  const auto primes = [&](const SyncUnit::Written& written) {
    return written.calls.front().sync.kind == SyncKind::set_flag &&
           (std::ranges::none_of(written.calls, &Call::follows_work) ||
            (unit.written.size() > 2 && std::ranges::none_of(written.calls, &Call::reopens)));
  };
  const bool around_a_loop = unit.written.size() > 2 || !any_call(unit, &Call::precedes_work);
  if (around_a_loop && std::ranges::any_of(unit.written, primes)) return Verdict::priming;
  return std::nullopt;
}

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

/// A hoist to another place orders work that the original did not, so other changes may lean on it.
bool adds_order(const Judgement& judgement) {
  const When when = judgement.change.when;
  return judgement.verdict == Verdict::too_strong &&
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

/// The work on one batch.
class Review {
 public:
  Review(const std::vector<SyncUnit>& units, std::vector<Judgement>& judgements, const Census& census,
         Replayer& replayer)
      : units_(units), judgements_(judgements), census_(census), replayer_(replayer) {
    for (const Judgement& judgement : judgements) turns_ = std::max(turns_, judgement.turn);
  }

  /// Leaves a unit undecided, with whatever was built on its change.
  void withdraw(std::size_t unit);
  void run();

 private:
  /// Beyond these, a site that is known to be needed is not replayed for its cost alone.
  static constexpr std::size_t kCostedLaunches = 64;

  std::vector<Outcome> attempt(const std::vector<std::pair<std::size_t, Change>>& changes) const;
  Outcome attempt(std::size_t unit, const Change& change) const { return attempt({{unit, change}}).front(); }
  Outcome without(std::size_t unit) const;
  std::vector<Problem> new_problems(const Outcome& outcome) const;
  bool holds(const Outcome& outcome) const {
    return outcome.finished && outcome.inserted <= original_.inserted && new_problems(outcome).empty();
  }
  /// A race that the change would bring if only the documented rules held.
  std::optional<Problem> doubt(std::size_t unit, const Change& change);

  void add_saving(std::size_t unit, const Outcome& changed);
  void accept(std::size_t unit, Verdict verdict, const Change& change, const Outcome& outcome);
  void refuse(std::size_t unit, const Outcome& removed);
  std::optional<Order> order_for(const Problem& problem) const;
  std::optional<Order> own_order(const SyncUnit& unit) const;
  std::optional<Orders> narrowest(std::size_t unit, Orders orders);
  bool weaken(std::size_t unit, const Orders& at_least);

  std::vector<std::size_t> in_turn() const;
  void confirm(std::size_t unit);
  bool is_spare(std::size_t unit, const Outcome& removed) const;
  void try_removal(std::size_t unit);
  void try_on_our_reading(std::size_t unit, Reading reading);

  const std::vector<SyncUnit>& units_;
  std::vector<Judgement>& judgements_;
  const Census& census_;
  Replayer& replayer_;
  std::size_t turns_ = 0;
  Outcome original_;
  std::optional<Outcome> documented_original_;
  Outcome current_;  // with the changes accepted so far
  Trial accepted_;
  std::map<std::size_t, Outcome> alone_;  // with one unit removed, and no other change
  std::map<std::size_t, Orders> kept_;    // units that may yet be weakened, to no less than this
  std::map<std::size_t, Reading> doubted_;
};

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

std::optional<Order> Review::order_for(const Problem& problem) const {
  if (!problem.race) return std::nullopt;
  const RaceEnd& first = problem.race->first;
  const RaceEnd& second = problem.race->second;
  if (problem.race->scope == Race::Scope::within_vf) return Order{{}, first.vf_class, second.vf_class};
  if (problem.race->scope == Race::Scope::within_pipe) return Order{Sync::barrier(first.pipe)};
  const std::optional<int> id = census_.used_flags().free_id(first.pipe, second.pipe);
  if (problem.race->scope != Race::Scope::between_pipes || !id) return std::nullopt;
  return Order{Sync::set_flag(first.pipe, second.pipe, *id)};
}

std::optional<Order> Review::own_order(const SyncUnit& unit) const {
  const Call& call = unit.first();
  if (!is_event(unit)) return Order{call.sync, call.earlier, call.later};
  const std::optional<int> id = census_.used_flags().free_id(call.sync.from(), call.sync.to());
  return id ? std::optional(Order{Sync::set_flag(call.sync.from(), call.sync.to(), *id)}) : std::nullopt;
}

/// Adds to `orders` the order of one race after another until none is left, then drops what later ones
/// covered.
std::optional<Orders> Review::narrowest(std::size_t unit, Orders orders) {
  const std::size_t given = orders.size();
  for (;;) {
    const Outcome outcome = orders.empty() ? without(unit) : attempt(unit, {orders});
    const std::vector<Problem> problems = new_problems(outcome);
    if (problems.empty() && !holds(outcome)) return std::nullopt;
    const std::optional<Problem> problem = problems.empty() ? doubt(unit, {orders}) : problems.front();
    if (!problem) break;
    const std::optional<Order> order = order_for(*problem);
    const bool suits =
        order && (order->sync.kind == SyncKind::none) == (units_[unit].first().caller != nullptr);
    if (!suits || orders.size() == orders.capacity() || std::ranges::count(orders, *order) != 0)
      return std::nullopt;
    orders.push_back(*order);
  }
  if (orders.empty()) return std::nullopt;
  for (std::size_t i = orders.size() - 1; i-- > given;) {
    Orders fewer = orders;
    fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
    if (holds(attempt(unit, {fewer})) && !doubt(unit, {fewer})) orders = fewer;
  }
  return orders;
}

bool Review::weaken(std::size_t number, const Orders& at_least) {
  const SyncUnit& unit = units_[number];
  const Call& call = unit.first();
  const std::optional<Order> own = own_order(unit);
  if (!own || !is_replaceable(unit)) return false;

  std::vector<std::pair<std::size_t, Change>> changes;
  Orders orders{*own};
  const bool wide = call.sync.kind == SyncKind::barrier_all ||
                    (is_event(unit) && call.sync.to() == Pipe::s) || call.earlier == isa::MemClass::vec_all ||
                    call.earlier == isa::MemClass::scalar_all;
  if (const auto narrow = wide ? narrowest(number, at_least) : std::nullopt; narrow && *narrow != orders) {
    orders = *narrow;
    changes.push_back({number, {orders}});
  }
  for (std::size_t loop = 0; loop < call.loops.size() && at_least.empty(); ++loop) {
    for (const When when : {When::after_loop, When::before_loop})
      changes.push_back({number, {orders, when, loop}});
  }
  if (call.caller == nullptr && orders.size() == 1 && at_least.empty()) {
    const bool event = orders.front().sync.kind == SyncKind::set_flag;
    changes.push_back({number, {orders, event ? When::after_source_work : When::once}});
    if (event) changes.push_back({number, {orders, When::before_waiter_work}});
  }
  if (changes.empty()) return false;

  const Outcome removed = without(number);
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
    if (holds(outcome) && rarer && faster && (!best || outcome.cycles < outcomes[*best].cycles) &&
        !doubt(number, changes[i].second))
      best = i;
  }
  if (best) accept(number, Verdict::too_strong, changes[*best].second, outcomes[*best]);
  return best.has_value();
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
    if (order.sync.kind == SyncKind::set_flag)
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

}  // namespace

void Judge::review(std::vector<SyncUnit> units, const Census& census, Replayer& replayer) {
  // New calls, and new pairings of old ones, can join units or split them.
  std::map<std::size_t, std::size_t> unit_of_call;
  for (std::size_t unit = 0; unit < units_.size(); ++unit) {
    for (const SyncUnit::Written& written : units_[unit].written) {
      for (const Call& call : written.calls) unit_of_call[call.number] = unit;
    }
  }
  std::vector<std::set<std::size_t>> forebears(units.size());
  for (std::size_t unit = 0; unit < units.size(); ++unit) {
    for (const SyncUnit::Written& written : units[unit].written) {
      for (const Call& call : written.calls) {
        if (unit_of_call.contains(call.number)) forebears[unit].insert(unit_of_call[call.number]);
      }
    }
  }

  Review earlier(units_, judgements_, census, replayer);
  for (std::size_t unit = 0; unit < units.size(); ++unit) {
    const bool alike = std::ranges::all_of(forebears[unit], [&](std::size_t old) {
      const Judgement& judgement = judgements_[old];
      if (judgement.verdict == Verdict::redundant) return !judgement.rests_on || forebears[unit].size() == 1;
      return forebears[unit].size() == 1 && units_[old].written.size() == units[unit].written.size() &&
             (judgement.verdict != Verdict::too_strong || is_replaceable(units[unit]));
    });
    if (alike) continue;
    for (const std::size_t old : forebears[unit]) earlier.withdraw(old);
  }

  std::vector<Judgement> judgements(units.size());
  for (std::size_t unit = 0; unit < units.size(); ++unit) {
    CyclesBySignature saved;
    for (const std::size_t old : forebears[unit]) {
      Judgement& so_far = judgements[unit];
      const Judgement& part = judgements_[old];
      if (so_far.verdict == Verdict::untried || part.verdict == Verdict::needed || part.turn > so_far.turn)
        so_far = part;
      for (const auto& [signature, cycles] : part.saved) saved[signature] += cycles;
    }
    judgements[unit].saved = std::move(saved);
  }
  units_ = std::move(units);
  judgements_ = std::move(judgements);
  Review(units_, judgements_, census, replayer).run();
}

}  // namespace ascsim::advise
