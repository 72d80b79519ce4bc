#include "models/core/vector_timing.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

namespace ascsim {
namespace {

/// On dav-2201 a group has three banks, one for each third of UB.
constexpr std::uint32_t kBanksInGroup = 3;
/// Operands are read again for each half of a repeat that takes this long or longer (derived: mskpp).
constexpr double kMostReads = 2;

/// The blocks that one repeat of a dav-2201 instruction reads, or writes.
struct Requests {
  std::array<std::uint32_t, kBanksInGroup> groups{};  // by bank within the group, one bit each
  std::uint32_t busiest = 0;                          // a group serves one read and one write a cycle

  Requests() = default;
  Requests(const UbSpec& ub, const isa::Work& work, std::uint64_t repeat, bool writes) {
    std::array<std::uint32_t, 32> counts{};
    const std::uint64_t bank_blocks = ceil_div(ub.bytes / kBlockBytes, kBanksInGroup);
    for (const isa::Stream& stream : std::span(work.streams, work.stream_count)) {
      if (stream.mode == (writes ? Mode::read : Mode::write)) continue;
      std::uint64_t block = stream.offset / kBlockBytes + repeat * stream.repeat_stride;
      for (std::uint32_t left = stream.block_stride == 0 ? 1 : kBlocksPerVector; left > 0; --left) {
        const std::uint64_t group = block & (ub.bank_groups - 1);
        groups[(block >= bank_blocks) + (block >= 2 * bank_blocks)] |= 1U << group;
        busiest = std::max(busiest, ++counts[group]);
        block += stream.block_stride;
      }
    }
  }

  bool share_a_bank(const Requests& other) const {
    return !std::ranges::equal(groups, other.groups, [](auto a, auto b) { return (a & b) == 0; });
  }
};

double streaming_cycles(const UbSpec& ub, const isa::Work& work, double per_repeat) {
  // Writes go with the reads of their own repeat or trail them by one, whichever meets fewer of them.
  std::array<double, 2> total{};
  std::array<Requests, 2> writes;
  for (std::uint64_t repeat = 0; repeat < work.repeats; ++repeat) {
    const Requests reads(ub, work, repeat, false);
    writes = {Requests(ub, work, repeat, true), writes[0]};
    const double for_groups =
        std::max<double>(std::min(per_repeat, kMostReads) * reads.busiest, writes[0].busiest);
    for (std::size_t lag = 0; lag < total.size(); ++lag) {
      total[lag] +=
          std::max({per_repeat, for_groups, reads.share_a_bank(writes[lag]) ? 1 + ub.read_write_cycles : 0});
    }
  }
  return std::ranges::min(total);
}

Cycles whole(double cycles) { return static_cast<Cycles>(std::ceil(cycles)); }

}  // namespace

VectorTime VectorTiming::of(const isa::Instruction& instruction, isa::VfRegisters& registers) {
  const auto cost_class = static_cast<std::size_t>(instruction.definition().cost);
  const isa::Work& work = instruction.work();
  Digest key;
  key.add(cost_class << 8 | static_cast<std::size_t>(instruction.type()), work.repeats);
  for (const isa::Stream& stream : std::span(work.streams, work.stream_count)) {
    key.add(std::uint64_t{stream.offset} << 8 | static_cast<int>(stream.mode),
            std::uint64_t{stream.block_stride} << 32 | stream.repeat_stride);
  }
  const auto compute = [&]() -> VectorTime {
    const VectorCost& cost = chip_.vector[cost_class];
    const bool has_vfs = capabilities(chip_.arch).vector_registers;
    if (has_vfs && cost.fixed == 0) {
      const VfTime time = functions.time(instruction, registers);
      return {time.cycles, time.conflicts};
    }
    const double per_repeat = cost.per_repeat[width_index(instruction.type())];
    const Cycles ideal = std::max<Cycles>(whole(per_repeat * static_cast<double>(work.repeats)), 1);
    const Cycles streaming =
        has_vfs ? ideal : std::max(ideal, whole(streaming_cycles(chip_.ub, work, per_repeat)));
    return {streaming, streaming - ideal, cost.fixed};
  };
  return times_.get(key, 1, compute, cache.verifies());
}

}  // namespace ascsim
