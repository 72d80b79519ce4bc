// Vector clocks: how much of each pipe's work is known to have finished.
#pragma once

#include <cstdint>
#include <memory>

#include "sim/check/order/stamp_tree.h"

namespace ascsim::check {

class BlockStamps;

/// By block. It changes only when cores synchronise, so clocks share it.
using SharedStamps = std::shared_ptr<BlockStamps>;

void join(SharedStamps& into, const SharedStamps& from);

struct Clock {
  Stamps own;
  SharedStamps others;

  [[gnu::always_inline]] void join(const Clock& from) {
    ascsim::join(own, from.own);
    if (from.others != others) check::join(others, from.others);
  }

  const StampTree& of_blocks() const;

  /// This clock, which is `block`'s, as other blocks will know it.
  SharedStamps published(std::uint32_t block) const;
  void acquire(const SharedStamps& published, std::uint32_t block);
  /// Like `acquire`, but where that would be dear, what comes back of `block`'s own work shows only in
  /// `of_blocks`.
  void overhear(const SharedStamps& published, std::uint32_t block);
};

}  // namespace ascsim::check
