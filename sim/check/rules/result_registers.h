// Finds a C API function that reads a result register before the instruction that writes it must have ended.
#pragma once

#include <array>
#include <vector>

#include "models/events/finding.h"
#include "models/events/observer.h"
#include "sim/check/order/clock.h"

namespace ascsim::check {

/// The model waits for V on every such read, with an automatic flag. For the C API, the chip does not.
class ResultRegisters {
 public:
  ResultRegisters(FindingLog& findings, std::uint32_t cores) : findings_(findings), writers_(cores) {}

  void begin_block(Place place) { writers_[place.core] = {}; }
  void retire(Place place, const Step& step, const Clock& scalar_clock) {
    if (step.origin != Origin::library && step.library_call != nullptr && step.pipe == Pipe::v)
      follow(place, step, scalar_clock);
  }

  static constexpr std::size_t kRegisters = 4;

 private:
  struct Writer {
    Stamp stamp = 0;
    Site site = 0;
    const char* call = "";
  };

  void follow(Place place, const Step& step, const Clock& scalar_clock);

  FindingLog& findings_;
  std::vector<std::array<Writer, kRegisters>> writers_;  // by core
};

}  // namespace ascsim::check
