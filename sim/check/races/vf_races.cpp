#include "sim/check/races/vf_races.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>
#include <vector>

#include "sim/check/races/policy.h"

namespace ascsim::check {
namespace {

using isa::MemClass;
using isa::RegisterOp;
using isa::Touch;
using isa::VectorFunction;

using Conflict = VfRaces::Conflict;

Range bytes_of(const Touch& touch) { return {touch.offset, std::uint64_t{touch.offset} + touch.bytes}; }

/// Most functions read one buffer and write another, once.
bool may_conflict(const VectorFunction& function) {
  if (function.may_reload()) return true;
  std::uint64_t stored = 0;
  for (const Touch& touch : function.touched()) stored += touch.mode == Mode::read ? 0 : touch.bytes;
  for (const isa::Access& access : function.footprint()) {
    if (access.mode != Mode::read) stored -= access.region.runs() * access.region.bytes;
  }
  return stored != 0;
}

/// The order that the hardware keeps: data flow, accesses through one register, scalar code, and barriers.
class VfOrder {
 public:
  VfOrder(const std::vector<RegisterOp>& ops, const std::vector<Conflict>& conflicts, const Policy& policy)
      : documented_only_(policy.documented_only), ops_(ops), visited_(ops.size(), UINT32_MAX) {
    for (const Conflict& conflict : conflicts) {
      if (kept_in_order(conflict)) edges_.emplace_back(conflict.later->op, conflict.earlier->op);
    }
    if (std::ranges::any_of(ops, isa::is_barrier)) apply_barriers();
  }

  bool kept_in_order(const Conflict& conflict) const {
    const RegisterOp& a = ops_[conflict.earlier->op];
    const RegisterOp& b = ops_[conflict.later->op];
    // Two scalar accesses have no variable.
    return a.variable == b.variable && (a.variable == nullptr || !documented_only_);
  }

  bool barrier_between(std::uint32_t earlier, std::uint32_t later) const {
    if (waited_.empty()) return false;
    for (std::size_t kind = 0; kind < kClassCount; ++kind) {
      if (leads_to_[earlier][kind] < waited_[later][kind]) return true;
    }
    return false;
  }

  bool flows_into(std::uint32_t earlier, std::uint32_t later) {
    ++search_;
    stack_.assign(1, later);
    bool found = false;
    while (!stack_.empty() && !found) {
      const std::uint32_t op = stack_.back();
      stack_.pop_back();
      for_each_predecessor(op, [&](std::uint32_t before) {
        found = found || before == earlier;
        if (before > earlier && std::exchange(visited_[before], search_) != search_) stack_.push_back(before);
      });
    }
    return found;
  }

 private:
  static constexpr std::size_t kClassCount = 4;
  using ByClass = std::array<std::uint32_t, kClassCount>;

  static int class_index(MemClass single) { return std::countr_zero(static_cast<unsigned>(single)); }
  static void raise(ByClass& into, const ByClass& from) {
    for (std::size_t kind = 0; kind < kClassCount; ++kind) into[kind] = std::max(into[kind], from[kind]);
  }

  template <class Visit>
  void for_each_predecessor(std::uint32_t op, Visit&& visit) const {
    for (int i = 0; i < ops_[op].source_count; ++i) {
      if (ops_[op].sources[i] != 0) visit(isa::producer_of(ops_[op].sources[i]));
    }
    if (edges_.empty() || ops_[op].definition->unit == isa::Unit::vf_execute) return;
    for (auto edge = std::ranges::lower_bound(edges_, op, {}, &Edge::first);
         edge != edges_.end() && edge->first == op; ++edge) {
      visit(edge->second);
    }
  }

  void apply_barriers() {
    const auto count = static_cast<std::uint32_t>(ops_.size());
    leads_to_.assign(count, {UINT32_MAX, UINT32_MAX, UINT32_MAX, UINT32_MAX});
    for (std::uint32_t op = count; op-- > 0;) {
      if (const MemClass own = isa::access_class(ops_[op]); own != MemClass{})
        leads_to_[op][class_index(own)] = op;
      for_each_predecessor(op, [&](std::uint32_t before) {
        for (std::size_t kind = 0; kind < kClassCount; ++kind) {
          leads_to_[before][kind] = std::min(leads_to_[before][kind], leads_to_[op][kind]);
        }
      });
    }

    waited_.assign(count, {});
    std::array<ByClass, kClassCount> gate{};   // what any later access of a class has waited for
    std::array<ByClass, kClassCount> known{};  // what some earlier access of a class has
    for (std::uint32_t op = 0; op < count; ++op) {
      for_each_predecessor(op, [&](std::uint32_t before) { raise(waited_[op], waited_[before]); });
      if (const MemClass own = isa::access_class(ops_[op]); own != MemClass{}) {
        raise(waited_[op], gate[class_index(own)]);
        raise(known[class_index(own)], waited_[op]);
      }
      if (!isa::is_barrier(ops_[op])) continue;
      for (std::size_t from = 0; from < kClassCount; ++from) {
        for (std::size_t to = 0; to < kClassCount; ++to) {
          if (!includes(isa::barrier_earlier(ops_[op]), static_cast<MemClass>(1 << from)) ||
              !includes(isa::barrier_later(ops_[op]), static_cast<MemClass>(1 << to))) {
            continue;
          }
          raise(gate[to], known[from]);
          gate[to][from] = op;
        }
      }
    }
  }

  using Edge = std::pair<std::uint32_t, std::uint32_t>;  // later, earlier

  const bool documented_only_;
  const std::vector<RegisterOp>& ops_;
  std::vector<Edge> edges_;
  std::vector<ByClass> leads_to_;  // the first access of each class that an instruction precedes, or is
  std::vector<ByClass> waited_;    // all accesses of a class below this number precede the instruction
  std::vector<std::uint32_t> visited_;
  std::vector<std::uint32_t> stack_;
  std::uint32_t search_ = 0;
};

}  // namespace

/// Each access is paired with the last store to its bytes, and a store also with the loads since. Order is
/// transitive, so older pairs add nothing. The result is in the order of `later`.
std::vector<Conflict> VfRaces::conflicts_of(const std::vector<Touch>& touched) {
  std::vector<Conflict> conflicts;
  const auto blocks_of = [](const Touch& touch) {
    return std::pair<std::uint64_t, std::uint64_t>(touch.offset / kBlockBytes,
                                                   ceil_div(bytes_of(touch).end, kBlockBytes));
  };
  for (const Touch& touch : touched) {
    const auto [first, last] = blocks_of(touch);
    if (blocks_.size() < last) blocks_.resize(last);
    const bool store = touch.mode != Mode::read;
    for (std::uint64_t number = first; number < last; ++number) {
      const std::uint64_t begin = std::max<std::uint64_t>(touch.offset, number * kBlockBytes);
      const std::uint64_t size = std::min(bytes_of(touch).end, (number + 1) * kBlockBytes) - begin;
      const std::uint32_t bytes = ~0U >> (kBlockBytes - size) << begin % kBlockBytes;
      const auto meet = [&](Live& live) {
        if ((live.bytes & bytes) == 0) return false;
        const bool known =
            !conflicts.empty() && conflicts.back().earlier == live.touch && conflicts.back().later == &touch;
        if (!known && live.touch->op != touch.op) conflicts.push_back({live.touch, &touch});
        if (store) live.bytes &= ~bytes;
        return live.bytes == 0;
      };
      const auto meet_all = [&](std::vector<Live>& list) {
        std::size_t kept = 0;
        for (Live& live : list) {
          if (!meet(live)) list[kept++] = live;
        }
        list.resize(kept);
      };
      Block& block = blocks_[number];
      meet_all(block.stores);
      if (store) meet_all(block.loads);
      (store ? block.stores : block.loads).push_back({&touch, bytes});
    }
  }
  for (const Touch& touch : touched) {
    for (auto [number, last] = blocks_of(touch); number < last; ++number) {
      blocks_[number].stores.clear();
      blocks_[number].loads.clear();
    }
  }
  return conflicts;
}

std::vector<Conflict> VfRaces::unordered_in(const VectorFunction& function, const Policy& policy) {
  if (!may_conflict(function)) return {};
  std::vector<Conflict> conflicts = conflicts_of(function.touched());
  VfOrder order(function.ops(), conflicts, policy);
  std::erase_if(conflicts, [&](const Conflict& conflict) {
    const std::uint32_t earlier = conflict.earlier->op;
    const std::uint32_t later = conflict.later->op;
    return order.kept_in_order(conflict) || order.barrier_between(earlier, later) ||
           order.flows_into(earlier, later);
  });
  return conflicts;
}

void VfRaces::check(Place place, const Step& step, const VectorFunction& function, RaceReporter& reporter) {
  if (function.has_fixed_accesses()) {
    Digest key;
    key.add(function.program().id, reporter.policy.documented_only ? 1 : 0);
    if (race_free_.get(
            key, 1, [&] { return unordered_in(function, reporter.policy).empty(); },
            function.cache().verifies()))
      return;
  }
  const Cycles launched = function.launched(step.start);
  const auto party = [&](const Touch& touch) {
    const RegisterOp& op = function.ops()[touch.op];
    const OpSpan span = function.span(touch.op);
    return Party{{site_within(step.site, op.caller), place.block, Pipe::v, touch.mode, bytes_of(touch),
                  launched + span.start, launched + span.end, isa::access_class(op), op.definition->api},
                 step.index,
                 {},
                 touch.op};
  };
  for (const Conflict& conflict : unordered_in(function, reporter.policy)) {
    const Range a = bytes_of(*conflict.earlier);
    const Range b = bytes_of(*conflict.later);
    reporter.report(place, Race::Scope::within_vf, Space::ub,
                    {std::max(a.begin, b.begin), std::min(a.end, b.end)}, party(*conflict.earlier),
                    party(*conflict.later));
  }
}

}  // namespace ascsim::check
