#include "traces/profile/function_shares.h"

#include <algorithm>
#include <utility>

namespace ascsim::traces {

const FunctionShares::Split& FunctionShares::of(ActivityTable& activities, ActivityId own_id,
                                                const isa::VectorFunction& function, Cycles first,
                                                Cycles last) {
  constexpr std::size_t kEntryWeight = 16;
  Digest key;
  key.add(function.program().id, own_id);
  key.add(function.schedule()->id);
  key.add(first, last);
  return splits_.get(
      key, function.ops().size() + kEntryWeight,
      [&] { return compute(activities, own_id, function, first, last); }, function.cache().verifies());
}

FunctionShares::Split FunctionShares::compute(ActivityTable& activities, ActivityId own_id,
                                              const isa::VectorFunction& function, Cycles first,
                                              Cycles last) {
  Split split;
  const auto share_of = [&](ActivityId id) -> Share& {
    if (places_.size() <= id) places_.resize(activities.size());
    std::uint32_t& place = places_[id];
    if (place >= split.shares.size() || split.shares[place].activity != id) {
      place = static_cast<std::uint32_t>(split.shares.size());
      split.shares.push_back({id});
    }
    return split.shares[place];
  };

  // An instruction gets the cycles by which it ends after all before it.
  Cycles reached = first;
  // A barrier also exposes the latency of what follows, up to the first store or the next trip of a loop.
  ActivityId refilling_after = 0;
  ActivityId previous = 0;
  for (std::uint32_t number = 0; number < function.ops().size(); ++number) {
    const isa::RegisterOp& op = function.ops()[number];
    const ActivityId id = activities.of_op(own_id, op);
    const Cycles end = std::max(reached, std::min<Cycles>(function.span(number).end, last));
    Cycles own = end - std::exchange(reached, end);
    if (activities[id].cause == Cause::local_mem_bar) {
      split.at_barriers += own;
      refilling_after = id;
      previous = 0;
    } else if (refilling_after != 0) {
      // Activities are numbered in order of first use, so a lower number is a jump back.
      const bool jumped_back = id <= std::exchange(previous, id);
      const Cycles exposed = jumped_back || own == 0 ? 0 : own - 1;
      share_of(refilling_after).cycles += exposed;
      split.at_barriers += exposed;
      own -= exposed;
      if (jumped_back || op.definition->unit == isa::Unit::vf_store) refilling_after = 0;
    }
    Share& share = share_of(id);
    ++share.count;
    share.cycles += own;
  }
  split.shared = reached - first;
  return split;
}

}  // namespace ascsim::traces
