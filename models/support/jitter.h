// Delays that the ordering rules allow, so that a latent race can show in the output.
#pragma once

#include <cstdint>
#include <optional>
#include <random>

#include "models/machine/machine.h"

namespace ascsim {

class Jitter {
 public:
  explicit Jitter(std::optional<std::uint64_t> seed) : on_(seed.has_value()), random_(seed.value_or(0)) {}

  bool on() const { return on_; }

  /// Mostly small and now and then many times `scale`, so that one pipe can overtake another.
  Cycles delay(Cycles scale) { return on_ ? draw(scale) : 0; }

 private:
  [[gnu::noinline, gnu::cold]] Cycles draw(Cycles scale) {
    const std::uint64_t drawn = random_();
    return (drawn >> 8) % (drawn % 4 == 0 ? 16 * scale : scale);
  }

  bool on_;
  std::mt19937_64 random_;
};

}  // namespace ascsim
