// Runs one core's share of the data backlog, and leaves out the trips through UB that it can.
#pragma once

#include <array>
#include <cstdint>

#include "models/isa/lanes/call.h"
#include "models/machine/machine.h"
#include "models/support/region.h"

namespace ascsim {

/// An instruction as one call, with the length of each operand.
struct SizedCall {
  lanes::Call call;
  std::uint32_t dst_bytes = 0;
  std::uint32_t source_bytes[3] = {};
  Pipe pipe = Pipe::v;  // on the others, the call copies its first source

  // As host addresses.
  Range written() const { return bytes_at(call.dst, dst_bytes); }
  Range read(int source) const { return bytes_at(call.sources[source], source_bytes[source]); }

  static Range bytes_at(const void* pointer, std::uint32_t bytes) {
    const auto address = reinterpret_cast<std::uintptr_t>(pointer);
    return {address, address + bytes};
  }
};

/// A call that reads only GM is held back. Later calls read a held load's bytes from GM, and a store of a
/// held result computes it straight into GM. The next tile then replaces both, so most never reach UB.
/// Nothing else may use this core's bytes before `finish`.
class Forwarder {
 public:
  void run(SizedCall sized);
  void finish();

 private:
  /// Returns whether the source is now in GM, or is none.
  bool forward(SizedCall& sized, int source);
  bool run_into_gm(const SizedCall& store) const;
  /// Forgets the held calls that `test` picks.
  template <class Test>
  void drop_if(Test&& test);

  std::array<SizedCall, 16> held_;  // no two write the same byte
  std::size_t count_ = 0;
};

}  // namespace ascsim
