#include "models/mte.h"

#include <algorithm>
#include <cmath>

namespace ascsim {
namespace {

std::uint64_t gm_bytes(const isa::Instruction& transfer) {
  std::uint64_t bytes = 0;
  for (const isa::Access& access : transfer.footprint()) {
    if (access.space == Space::gm) bytes += access.region.runs() * round_up(access.region.bytes, kBlockBytes);
  }
  return std::max<std::uint64_t>(bytes, kBlockBytes);
}

/// More than the bytes in GM for a copy that repeats or pads its source.
std::uint64_t ub_bytes(const isa::Instruction& transfer) {
  std::uint64_t bytes = 0;
  for (const isa::Access& access : transfer.footprint()) {
    if (access.space == Space::ub) bytes += access.region.runs() * access.region.bytes;
  }
  return bytes;
}

}  // namespace

Mte::Mte(const sc_core::sc_module_name& name, const CoreParts& core, const MteSpec& spec, GlobalMemory& gm)
    : PipeUnit(name, core), spec_(spec), gm_(gm) {}

PipeUnit::Progress Mte::run(Step& step) {
  if (bytes_left_ == 0) {
    bytes_left_ = gm_bytes(*step.instruction);
    const double for_bursts = static_cast<double>(step.instruction->work().bursts) * spec_.burst_cycles;
    const auto moved = static_cast<double>(std::max(bytes_left_, ub_bytes(*step.instruction)));
    cycles_per_byte_ = std::max(moved / spec_.bytes_per_cycle, for_bursts) / static_cast<double>(bytes_left_);
    time_ = static_cast<double>(step.start + spec_.setup_cycles);
  }
  const std::uint64_t bytes = std::min<std::uint64_t>(bytes_left_, core_.context.spec.gm.round_bytes);
  const double alone = time_ + static_cast<double>(bytes) * cycles_per_byte_;
  time_ = std::max(alone, gm_.reserve(time_, bytes));
  step.contention += static_cast<Cycles>(time_ - alone);
  bytes_left_ -= bytes;

  const auto free_at = static_cast<Cycles>(std::ceil(time_));
  step.end = free_at + spec_.latency_cycles;
  return {bytes_left_ == 0, free_at};
}

void Mte::completed(const Step& step) {
  if (step.pipe == Pipe::mte3) gm_.written.notify();
}

}  // namespace ascsim
