// Stamps by block, in a tree whose copies share what they have in common. A copy costs nothing, and comparing
// two costs as much as they differ.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "models/machine/machine.h"

namespace ascsim::check {

/// A place in a block's program order. A scalar access has the stamp of the step that follows it.
using Stamp = std::uint64_t;
using Stamps = PerPipe<Stamp>;

class StampTree {
 public:
  struct Node;
  using Excuse = std::function<bool(std::uint32_t block, const Stamps& stamps)>;

  Stamps at(std::uint32_t block) const;
  void raise(std::uint32_t block, const Stamps& stamps);

  /// The later stamps of the two, or nothing if more than `effort` nodes would have to be compared.
  std::optional<StampTree> joined(const StampTree& other, std::int64_t effort = INT64_MAX) const;
  /// Whether each block's stamps are no later than in `other`, or else `excused`.
  bool within(const StampTree& other, const Excuse& excused) const;

  bool is(const StampTree& other) const { return root_ == other.root_; }

 private:
  StampTree grown(int height) const;

  std::shared_ptr<Node> root_;
  int height_ = 0;  // of a leaf: 0
};

}  // namespace ascsim::check
