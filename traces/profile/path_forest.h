// The chains of work that could still turn out to be the critical path, in bounded memory.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "models/machine/machine.h"

namespace ascsim::traces {

/// The end of one chain. The cycles along a chain always add up to its `time`.
struct PathEnd {
  std::uint32_t node = 0;
  Cycles time = 0;
  std::uint32_t event = 0;  // the last traced event on it

  // Copied field by field, in an order that cannot be merged: a wide load of fields just stored stalls the
  // host.
  PathEnd() = default;
  PathEnd(const PathEnd& other) { *this = other; }
  PathEnd& operator=(const PathEnd& other) {
    node = other.node;
    time = other.time;
    event = other.event;
    return *this;
  }
};

/// Chains share their beginnings. Only the cycles per key matter, not their order, so `compact` can drop the
/// chains that nothing continues and sum up every stretch that does not branch.
class PathForest {
 public:
  using Key = std::uint32_t;
  using EndVisitor = std::function<void(PathEnd&)>;

  explicit PathForest(std::size_t room = 1U << 15) : room_(room), nodes_(kLeastNodes) {
    nodes_.reserve(2 * room);
  }

  void clear() { size_ = 1; }
  std::size_t size() const { return size_; }
  bool crowded() const { return size_ > room_; }

  [[gnu::always_inline]] void extend(PathEnd& end, Key key, Cycles until) {
    if (until <= end.time) return;
    const std::size_t added = size_++;
    nodes_[added] = {until - end.time, end.node, key};
    end.node = static_cast<std::uint32_t>(added);
    end.time = until;
    if (size_ == capacity_) grow();
  }

  /// `for_each_end` must show its visitor, once each, every end that will be used again.
  void compact(const std::function<void(const EndVisitor&)>& for_each_end);

  template <class Visit>
  void walk(PathEnd end, Visit&& visit) const {
    for (std::uint32_t at = end.node; at != 0; at = nodes_[at].parent)
      visit(nodes_[at].key, nodes_[at].cycles);
  }

 private:
  struct Node {
    Cycles cycles = 0;
    std::uint32_t parent = 0;
    Key key = 0;
  };

  static constexpr std::size_t kLeastNodes = 64;

  [[gnu::cold]] void grow();

  std::size_t room_;
  // Not the vector's own, which take several times as long to update.
  std::size_t size_ = 1;
  std::size_t capacity_ = kLeastNodes;
  std::vector<Node> nodes_;  // a parent comes before its children; 0 is the root
};

}  // namespace ascsim::traces
