#include "models/vector_timing.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

namespace ascsim {
namespace {

/// The most blocks that one repeat asks of one bank group in the given direction.
std::uint32_t busiest_group(const UbSpec& ub, const isa::Work& work, Mode mode) {
  std::array<std::uint8_t, 64> requests{};
  std::uint8_t most = 0;
  for (const isa::Stream& stream : std::span(work.streams, work.stream_count)) {
    if (stream.mode != mode) continue;
    const std::uint32_t blocks = stream.block_stride == 0 ? 1 : kBlocksPerVector;
    for (std::uint32_t i = 0; i < blocks; ++i) {
      most = std::max(
          most, ++requests[(stream.offset / kBlockBytes + i * stream.block_stride) & (ub.bank_groups - 1)]);
    }
  }
  return most;
}

}  // namespace

VectorTime vector_time(const ChipSpec& chip, const isa::Instruction& instruction) {
  const VectorCost& cost = chip.vector[static_cast<std::size_t>(instruction.definition().cost)];
  const isa::Work& work = instruction.work();
  const std::uint32_t read_ports = chip.arch == Arch::dav_3510 ? 2 : 1;
  const double for_banks = std::max<double>(ceil_div(busiest_group(chip.ub, work, Mode::read), read_ports),
                                            busiest_group(chip.ub, work, Mode::write));
  const double per_repeat = cost.per_repeat[width_index(instruction.type())];
  const auto total = [&](double each) {
    return static_cast<Cycles>(std::ceil(each * static_cast<double>(work.repeats)));
  };
  const Cycles streaming = total(std::max(per_repeat, for_banks));
  return {std::max<Cycles>(streaming, 1), streaming - total(per_repeat), cost.fixed};
}

}  // namespace ascsim
