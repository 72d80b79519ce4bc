// What a unit of synchronisation is, as far as that shows without a replay.
#pragma once

#include <algorithm>

#include "sim/advise/judge.h"

namespace ascsim::advise {

template <class Test>
bool any_call(const SyncGroup& unit, Test&& test) {
  return std::ranges::any_of(unit.written,
                             [&](const auto& written) { return std::ranges::any_of(written.calls, test); });
}

bool is_event(const SyncGroup& unit);
/// Whether it acts at one point of the program, where something else could stand in its place.
bool is_replaceable(const SyncGroup& unit);
std::optional<Judgement::Verdict> never_tried(const SyncGroup& unit);
/// Reasons to keep a unit although these inputs do not need it.
std::optional<Judgement::Verdict> excused(const SyncGroup& unit);

}  // namespace ascsim::advise
