#include "models/memory/ub_banks.h"

#include <algorithm>
#include <array>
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

}  // namespace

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

}  // namespace ascsim
