// A line on the terminal that shows that a long run is alive.
#pragma once

#include <chrono>
#include <cstdint>

#include "models/machine/machine.h"

namespace ascsim::traces {

/// Silent for the first two seconds, and always when standard error is not a terminal.
class Progress {
 public:
  Progress();

  /// True once in a while: call `show` then, which reads the clock.
  bool add_work(std::uint64_t work = 1) { return (work_ += work) >= kWorkPerLook; }
  void show(std::uint64_t launch, Cycles now);
  /// Makes room for the program's own output, unless launches follow each other so fast that it would
  /// flicker.
  void end_launch(std::uint64_t launch, Cycles now);
  void clear();

 private:
  static constexpr std::uint64_t kWorkPerLook = 4096;

  bool terminal_;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  std::chrono::steady_clock::time_point next_ = began_ + std::chrono::seconds(2);
  std::uint64_t work_ = 0;
  std::uint32_t shown_in_launch_ = 0;
  bool visible_ = false;
};

}  // namespace ascsim::traces
