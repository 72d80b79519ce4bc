// BilinearInterpolation.
#include <fmt/core.h>

#include <cstring>

#include "models/isa/scalar.h"
#include "models/isa/vector/enforce.h"
#include "models/isa/vector/lanewise.h"

namespace ascsim::isa {
namespace {

const Definition& kInterpolate = define({
    .api = "BilinearInterpolation",
    .mnemonic = "vbi",
    .summary = "weighted sums of gathered blocks",
    .cost = CostClass::mul_add,
    .on_2201 = {DType::f16},
    .on_3510 = {DType::f16},
});

const Constraint& kRanges =
    constrain({.calls = "BilinearInterpolation",
               .rule = "hRepeat and vRepeat are 1 to 255, and vROffset is a multiple of 16 from 128 to 65534",
               .breach = Breach::stop});
const Constraint& kSourcesApart =
    constrain({.calls = "BilinearInterpolation",
               .rule = "src0, src1 and src0Offset share no byte, nor do the results of two vertical repeats",
               .kind = Kind::overlap});
const Constraint& kBlockOffsets = constrain(
    {.calls = "BilinearInterpolation", .rule = "Each offset is a multiple of 32", .kind = Kind::misaligned});
const Constraint& kScratchSize =
    constrain({.calls = "BilinearInterpolation",
               .rule = "sharedTmpBuffer has 32 bytes for each element of src0 and src1",
               .kind = Kind::out_of_bounds,
               .only_on = Arch::dav_2201});

constexpr std::uint32_t kLanesPerBlock = kBlockBytes / 2;

class Interpolate : public RepeatInstruction {
 public:
  Interpolate(const Extent& rows, const Interpolation& operands)
      : RepeatInstruction(kInterpolate, operands.type, rows),
        operands_(operands),
        dst_{operands.dst.place.offset, 16, operands.dst.block_stride * kBlockBytes,
             operands.row_elements * 2},
        flags_(lanes::arithmetic_flags(core(), DType::f16)) {
    enforce::range(kRanges, kInterpolate.api, "hRepeat", operands.terms, 1, 255);
    enforce::range(kRanges, kInterpolate.api, "vROffset", operands.row_elements, 128, 65534);
    enforce::range(kRanges, kInterpolate.api, "vROffset modulo 16", operands.row_elements % kLanesPerBlock, 0,
                   0);
    const std::uint64_t terms = work_.repeats *= operands.terms;
    access(Mode::read, "src0Offset", operands.offsets,
           {.bytes = terms * kBlocksPerVector * sizeof(std::uint32_t)});
    access(Mode::read, "src1", operands.weights,
           {.bytes = terms * (operands.weight_per_block ? kBlocksPerVector : 1) * 2});
    may_access(Mode::read, "src0", {operands.data.offset, operands.data.buffer_end});
    declare(Mode::write, "dst", operands.dst.place, dst_, kBlockBytes);
    check_block_stride(dst_);
    enforce::apart(kSourcesApart, *this, "src1", "src0Offset");
    check_rows_apart();
    if (operands.scratch_bytes < operands.source_elements * kBlockBytes) {
      breach(kScratchSize,
             fmt::format("BilinearInterpolation needs {} bytes of scratch space, but sharedTmpBuffer has {}",
                         operands.source_elements * kBlockBytes, operands.scratch_bytes));
    }
  }

  void execute(Memory& memory) const override {
    for (std::uint32_t row = 0; row < repeats_.count(); ++row) {
      std::uint16_t sums[kBlocksPerVector][kLanesPerBlock] = {};
      for (std::uint32_t block = 0; block < kBlocksPerVector; ++block) {
        if (repeats_.mask(row).find(block * kLanesPerBlock, true) >= (block + 1) * kLanesPerBlock) continue;
        for (std::uint32_t term = 0; term < operands_.terms; ++term) {
          std::uint16_t products[kLanesPerBlock];
          weigh(memory, row * operands_.terms + term, block, term == 0 ? sums[block] : products);
          if (term != 0)
            lanes::find(lanes::Op::add, DType::f16)(sums[block], sums[block], products, nullptr,
                                                    kLanesPerBlock, flags_);
        }
      }
      dst_.store(memory.ub, repeats_, row, sums);
    }
  }

 private:
  void check_rows_apart() const {
    for (std::uint32_t row = 1; row < repeats_.count(); ++row) {
      // Rows are evenly spaced, so it is enough to compare the first with each other one.
      const std::uint32_t shift = row * dst_.repeat_stride;
      if (dst_.block_stride == 0 || shift % dst_.block_stride != 0) continue;
      const std::uint32_t lanes = shift / dst_.block_stride * kLanesPerBlock;
      for (std::uint32_t lane = lanes; lane < repeats_.lanes_per_repeat(); ++lane) {
        if (!repeats_.mask(0).test(lane) || !repeats_.mask(row).test(lane - lanes)) continue;
        return breach(kSourcesApart,
                      fmt::format("BilinearInterpolation: vertical repeats 0 and {} both write UB {:#x}", row,
                                  dst_.at(0, lane)));
      }
    }
  }

  void weigh(Memory& memory, std::uint32_t term, std::uint32_t block, std::uint16_t* products) const {
    const std::uint32_t index = term * kBlocksPerVector + block;
    std::uint32_t offset;
    std::memcpy(&offset, memory.ub + operands_.offsets.offset + index * sizeof offset, sizeof offset);
    const std::uint64_t address = std::uint64_t{operands_.data.offset} + offset;
    const Range block_bytes{address, address + kBlockBytes};
    if (offset % kBlockBytes != 0) {
      enforce::at_execution(kBlockOffsets, memory,
                            fmt::format("has {} as offset {}, which is not a multiple of 32", offset, index));
    } else if (enforce::meets(*this, "src1", block_bytes) ||
               enforce::meets(*this, "src0Offset", block_bytes)) {
      enforce::at_execution(
          kSourcesApart, memory,
          fmt::format("reads src0 at UB {:#x}, which is also in src1 or src0Offset", address));
    }
    std::memcpy(products, memory.touch(Mode::read, address, kBlockBytes), kBlockBytes);
    const std::uint8_t* weight =
        memory.ub + operands_.weights.offset + 2 * (operands_.weight_per_block ? index : term);
    lanes::find(lanes::Op::mul, DType::f16)(products, products, weight, nullptr, kLanesPerBlock,
                                            flags_ | lanes::kScalar);
  }

  Interpolation operands_;
  Layout dst_;
  lanes::Flags flags_;
};

}  // namespace

void interpolate(Extent rows, const Interpolation& operands) {
  enforce::range(kRanges, kInterpolate.api, "vRepeat", rows.repeats, 1, 255);
  issue(std::make_unique<Interpolate>(rows, operands));
}

}  // namespace ascsim::isa
