// Registers that keep their value when a kernel ends, and so reach the next kernel on that core.
#pragma once

#include <array>
#include <cstdint>

namespace ascsim::isa {

enum class CoreMode : std::uint8_t { atomic, counter, mask, control, load_loop, store_loop, count };

/// Each block runs with the reset values, so that results do not depend on which core it gets. What it would
/// have met on a chip is reported instead.
class Modes {
 public:
  /// The running kernel has set `mode`, to its reset value unless `on`.
  void set(CoreMode mode, bool on) {
    inherited_ &= ~bit(mode);
    if (on != ((on_ & bit(mode)) != 0)) toggle(mode);
  }
  /// The running call depends on `mode`.
  void use(CoreMode mode) {
    if ((inherited_ & bit(mode)) != 0) report_use(mode);
  }
  void end_block();

 private:
  static constexpr unsigned bit(CoreMode mode) { return 1U << static_cast<unsigned>(mode); }

  void toggle(CoreMode mode);
  [[gnu::cold]] void report_use(CoreMode mode);

  unsigned on_ = 0;         // by this block
  unsigned inherited_ = 0;  // left on by an earlier one, and not set since
  std::array<std::uint32_t, static_cast<int>(CoreMode::count)> sites_{};  // where each was last turned on
};

/// Those of the running core.
Modes& modes();

}  // namespace ascsim::isa
