// The one pairing of cross-core flags: when every sender has made its n-th set, each receiver's counter
// rises.
#pragma once

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "models/machine/ai_core.h"
#include "models/machine/sync.h"
#include "models/support/region.h"

namespace ascsim {

/// The blocks that a set joins.
struct Meeting {
  Range senders;
  Range receivers;
  int counter = 0;

  bool operator==(const Meeting&) const = default;
};

/// Modes 0 to 2 share their counters.
constexpr int counter_of(isa::CrossCoreMode mode, int id) {
  return id + (mode == isa::CrossCoreMode::message      ? 3
               : mode == isa::CrossCoreMode::one_vector ? 1
                                                        : 0) *
                  isa::kCrossCoreIds;
}

constexpr Meeting meeting_of(const isa::Sync& set, std::uint32_t block, std::uint64_t blocks, CoreMix mix) {
  using enum isa::CrossCoreMode;
  const auto one = [](std::uint64_t which) { return Range{which, which + 1}; };
  const bool on_cube = is_cube_block(block);
  if (set.mode == all_cores) {
    const Range all =
        on_cube ? Range{kFirstCubeBlock, kFirstCubeBlock + blocks} : Range{0, blocks * mix.vectors};
    return {all, all, set.id};
  }
  if (mix.cubes == 0) {
    const Range pair{block - block % 2, std::min<std::uint64_t>(block - block % 2 + 2, blocks)};
    return {pair, pair, set.id};
  }
  const std::uint64_t number = on_cube ? block_number(block) : block / mix.vectors;
  const Range cube = one(kFirstCubeBlock + number);
  const Range vectors{number * mix.vectors, (number + 1) * mix.vectors};
  if (set.mode == ai_core) return {vectors, vectors, set.id};
  if (set.mode == both_kinds)
    return on_cube ? Meeting{cube, vectors, set.id} : Meeting{vectors, cube, set.id};
  if (on_cube)
    return {cube, one(vectors.begin + set.id / isa::kCrossCoreIds),
            counter_of(set.mode, set.id % isa::kCrossCoreIds)};
  const bool second = set.mode == one_vector && block != vectors.begin;
  return {one(block), cube, counter_of(set.mode, set.id + (second ? isa::kCrossCoreIds : 0))};
}

/// `T` is what the sets of a round hand to its waits.
template <class T>
class CrossFlags {
 public:
  struct Round {
    Meeting meeting;
    std::vector<std::uint32_t> arrived{};
    T value{};

    bool has(std::uint32_t block) const { return std::ranges::count(arrived, block) != 0; }
  };
  using Counter = std::pair<std::uint32_t, int>;  // with its block

  void begin_launch(std::uint32_t blocks, CoreMix mix) {
    blocks_ = blocks;
    mix_ = mix;
    open_.clear();
    raised_.clear();
  }

  /// `add` puts this set's part into the round's value. Returns the meeting, if that completes it.
  template <class Add>
  std::optional<Meeting> set(std::uint32_t block, const isa::Sync& sync, Add add) {
    const Meeting meeting = meeting_of(sync, block, blocks_, mix_);
    auto round = std::ranges::find_if(
        open_, [&](const Round& each) { return each.meeting == meeting && !each.has(block); });
    if (round == open_.end()) round = open_.insert(round, {meeting});
    round->arrived.push_back(block);
    add(round->value);
    if (round->arrived.size() < meeting.senders.size()) return std::nullopt;
    for (std::uint64_t receiver = meeting.receivers.begin; receiver < meeting.receivers.end; ++receiver)
      raised_[{receiver, meeting.counter}].push_back(round->value);
    open_.erase(round);
    return meeting;
  }

  /// Nothing if the counter is 0.
  std::optional<T> take(std::uint32_t block, const isa::Sync& wait) {
    const auto found = raised_.find({block, counter_of(wait.mode, wait.id)});
    if (found == raised_.end()) return std::nullopt;
    T value = std::move(found->second.front());
    found->second.pop_front();
    if (found->second.empty()) raised_.erase(found);
    return value;
  }

  /// Oldest first.
  const std::vector<Round>& open() const { return open_; }
  const std::map<Counter, std::deque<T>>& raised() const { return raised_; }

 private:
  std::uint32_t blocks_ = 0;
  CoreMix mix_;
  std::vector<Round> open_;
  std::map<Counter, std::deque<T>> raised_;
};

}  // namespace ascsim
