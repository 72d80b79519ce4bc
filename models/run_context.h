// What the modules of a chip share: its description, the launch in progress, the clock and the observer.
#pragma once

#include <cstdint>
#include <optional>
#include <random>

#include "models/chip_spec.h"
#include "models/events/observer.h"

namespace ascsim {

/// Delays that the ordering rules allow, so that a latent race can show in the output.
class Jitter {
 public:
  explicit Jitter(std::optional<std::uint64_t> seed) : on_(seed.has_value()), random_(seed.value_or(0)) {}

  bool on() const { return on_; }

  /// Mostly small and now and then many times `scale`, so that one pipe can overtake another.
  Cycles delay(Cycles scale) {
    if (!on_) return 0;
    const std::uint64_t draw = random_();
    return (draw >> 8) % (draw % 4 == 0 ? 16 * scale : scale);
  }

 private:
  bool on_;
  std::mt19937_64 random_;
};

struct RunContext {
  const ChipSpec& spec;
  Observer& observer;
  Jitter jitter;
  LaunchInfo launch{};
  Cycles max_cycles = 0;
  Cycles origin = 0;  // simulated time when the launch began

  /// Cycles since the launch began.
  Cycles now() const;
};

}  // namespace ascsim
