// Vector clocks: how much of each pipe's work is known to have finished.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "models/isa/machine.h"

namespace ascsim::check {

/// A place in a block's program order. A scalar access has the stamp of the step that follows it.
using Stamp = std::uint64_t;
using Stamps = PerPipe<Stamp>;

/// By block. It changes only when cores synchronise, so clocks share it.
using SharedStamps = std::shared_ptr<const std::vector<Stamps>>;

void join(SharedStamps& into, const SharedStamps& from);

struct Clock {
  Stamps own;
  SharedStamps others;

  [[gnu::always_inline]] void join(const Clock& from) {
    ascsim::join(own, from.own);
    if (from.others != others) check::join(others, from.others);
  }

  Stamp of_block(std::uint32_t block, Pipe pipe) const {
    return others && block < others->size() ? (*others)[block][pipe] : 0;
  }

  /// This clock, which is `block`'s, as other blocks will know it.
  SharedStamps published(std::uint32_t block) const;
  void acquire(const SharedStamps& published, std::uint32_t block);
};

}  // namespace ascsim::check
