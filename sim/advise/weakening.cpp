// The search for a narrower form of a unit, or a place where it runs less often.
#include "sim/advise/review.h"
#include "sim/advise/unit_roles.h"

namespace ascsim::advise {

using isa::Sync;
using isa::SyncKind;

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

std::optional<Order> Review::own_order(const SyncGroup& unit) const {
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
  const SyncGroup& unit = units_[number];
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

}  // namespace ascsim::advise
