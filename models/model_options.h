// How a chip is run, apart from what it is.
#pragma once

#include <optional>

#include "models/machine/machine.h"

namespace ascsim {

/// What a launch finds in L2 and in the cores' instruction caches.
enum class Caches : std::uint8_t {
  kept,  // whatever earlier launches left
  cold,
  warm,
};

struct ModelOptions {
  std::optional<std::uint64_t> jitter{};
  Cycles max_cycles = 5'000'000'000;
  /// Takes no short cut: bytes move at once, and whatever was remembered is computed again and compared.
  bool self_check = false;
  /// The most host threads that move bytes; 0 is one for each processor. Results do not depend on it.
  std::uint32_t threads = 0;
  bool audit = false;  // see StoreAudit
  Caches caches = Caches::kept;
  /// The instructions of cube cores take their time, and move and compute nothing.
  bool timing_only = false;
};

}  // namespace ascsim
