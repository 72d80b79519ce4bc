// BilinearInterpolation.
#include <cstring>

#include "models/isa/scalar.h"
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

constexpr std::uint32_t kLanesPerBlock = kBlockBytes / 2;

class Interpolate : public RepeatInstruction {
 public:
  Interpolate(const Extent& rows, const Interpolation& operands)
      : RepeatInstruction(kInterpolate, operands.type, rows),
        operands_(operands),
        dst_{operands.dst.place.offset, 16, operands.dst.block_stride * kBlockBytes,
             operands.row_elements * 2},
        flags_(lanes::arithmetic_flags(core(), DType::f16)) {
    require_range(kInterpolate.api, "hRepeat", operands.terms, 1, 255);
    require_range(kInterpolate.api, "vROffset", operands.row_elements, 128, 65534);
    require_range(kInterpolate.api, "vROffset modulo 16", operands.row_elements % kLanesPerBlock, 0, 0);
    const std::uint64_t terms = work_.repeats *= operands.terms;
    access(Mode::read, "src0Offset", operands.offsets,
           {.bytes = terms * kBlocksPerVector * sizeof(std::uint32_t)});
    access(Mode::read, "src1", operands.weights,
           {.bytes = terms * (operands.weight_per_block ? kBlocksPerVector : 1) * 2});
    may_access(Mode::read, "src0", {operands.data.offset, operands.data.buffer_end});
    declare(Mode::write, "dst", operands.dst.place, dst_, kBlockBytes);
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
  void weigh(Memory& memory, std::uint32_t term, std::uint32_t block, std::uint16_t* products) const {
    const std::uint32_t index = term * kBlocksPerVector + block;
    std::uint32_t offset;
    std::memcpy(&offset, memory.ub + operands_.offsets.offset + index * sizeof offset, sizeof offset);
    std::memcpy(products,
                memory.touch(Mode::read, std::uint64_t{operands_.data.offset} + offset, kBlockBytes),
                kBlockBytes);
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
  issue(std::make_unique<Interpolate>(rows, operands));
}

}  // namespace ascsim::isa
