// A core's UB, and the moment at which its instructions read and write.
#pragma once

#include <algorithm>
#include <cstdint>
#include <systemc>
#include <vector>

#include "models/core/run_context.h"

namespace ascsim {

/// An instruction reads as of its start and its writes show at its end. It executes once, at its end: if
/// anything overwrites its inputs meanwhile, which only a race can, the old bytes are kept for it.
class UnifiedBuffer : public sc_core::sc_module {
 public:
  /// What a block finds in UB: a large negative number in every signed type.
  static constexpr std::uint8_t kFreshByte = 0xCD;

  UnifiedBuffer(const sc_core::sc_module_name& name, RunContext& context, const Place& place);
  ~UnifiedBuffer() override;

  void begin_block();
  std::uint8_t* data() { return data_; }
  /// Up to date with every instruction that has ended.
  isa::Memory& memory() {
    context_.backlog.settle();
    return memory_;
  }

  /// `step` must stay where it is until `complete`.
  void start(const Step& step);
  void complete(const Step& step);

  /// Call before anything else writes.
  void before_write(const isa::Access& write) {
    if (write.space == Space::ub) written_end_ = std::max(written_end_, write.end);
    for (const InFlight& reader : in_flight_) {
      if (reader.reads[static_cast<int>(write.space)].overlaps(write.hull()))
        keep_old_bytes(*reader.step, write);
    }
  }

 private:
  struct Bytes {
    std::uint8_t* place;
    std::vector<std::uint8_t> values;
  };
  struct InFlight {
    const Step* step;
    Range reads[2];  // the hull of its inputs, by Space
  };
  struct Overwritten {
    const Step* reader;
    Bytes old;
  };

  Bytes copy_of(Space space, Range range) const;
  void keep_old_bytes(const Step& reader, const isa::Access& write);
  void execute(const Step& step, bool watched);
  void report_fault(const Step& step);
  void execute_on_old_bytes(const Step& step, bool watched);

  RunContext& context_;
  const Place& place_;
  std::uint8_t* data_;
  bool used_ = false;
  std::uint64_t written_end_ = 0;
  isa::VectorResults results_;
  isa::Memory memory_;
  std::vector<InFlight> in_flight_;
  std::vector<Overwritten> overwritten_;  // oldest first
};

}  // namespace ascsim
