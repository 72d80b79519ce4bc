// A chip: GM and its vector cores. This header hides SystemC from those who drive it.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "models/events/finding.h"
#include "models/events/observers.h"
#include "models/machine/chip_spec.h"

namespace ascsim {

/// Each chip has a simulation context to itself. Only the newest may be used.
class Chip {
 public:
  Chip(const ChipSpec& spec, Observers& observers, std::optional<std::uint64_t> jitter);
  ~Chip();

  /// Runs `kernel` once per block. A deadlock or the cycle limit is reported to the FaultSink; after a
  /// launch that did not finish, the chip cannot be used again.
  LaunchResult launch(const LaunchInfo& launch, const std::function<void()>& kernel, Cycles max_cycles);

  /// From a kernel: makes `launch` return, unfinished.
  [[noreturn]] void abandon();
  /// The launch as it stands, for a run that must end without returning from it.
  LaunchResult so_far() const;

 private:
  class Top;
  std::unique_ptr<Top> top_;
};

}  // namespace ascsim
