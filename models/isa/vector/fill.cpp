// Duplicate and CreateVecIndex.
#include <vector>

#include "models/isa/scalar.h"
#include "models/isa/vector/lanewise.h"

namespace ascsim::isa {
namespace {

using namespace types;
using enum DType;

const Definition& kDuplicate = define({
    .api = "Duplicate",
    .mnemonic = "vector_dup",
    .summary = "dst = scalar",
    .cost = CostClass::duplicate,
    .on_2201 = kFloat | kBfloat | kSigned | kUnsigned,
    .on_3510 = kFloat | kBfloat | kIntegers | kComplex |
               TypeSet{boolean, f8_e4m3, f8_e5m2, f8_e8m0, hif8, f4_e2m1, f4_e1m2},
});

const Definition& kCreateVecIndex = define({
    .api = "CreateVecIndex",
    .mnemonic = "vci",
    .summary = "dst[i] = first + i",
    .cost = CostClass::adds,
    .on_2201 = kFloat | kSigned,
    .on_3510 = kFloat | kSigned | TypeSet{i8, i64},
});

class CreateIndex : public RepeatInstruction {
 public:
  CreateIndex(const Extent& extent, const Argument& dst, std::uint64_t first)
      : RepeatInstruction(kCreateVecIndex, dst.type, extent),
        dst_(declare(Mode::write, "dst", dst.strided, bits_of(dst.type))),
        first_(first) {
    check_block_stride(dst_);
  }

  void execute(Memory& memory) const override {
    const lanes::Kernel ramp = lanes::find(lanes::Op::ramp, type());
    if (repeats_.leading_lanes() != 0 && dst_.dense(repeats_)) {
      return ramp(memory.ub + dst_.offset, nullptr, &first_, nullptr, repeats_.leading_lanes(), 0);
    }
    // A lane that the mask skips still takes its number.
    std::vector<std::uint8_t> numbers(repeats_.count() * kVectorBytes);
    ramp(numbers.data(), nullptr, &first_, nullptr, repeats_.count() * repeats_.lanes_per_repeat(), 0);
    for (std::uint32_t repeat = 0; repeat < repeats_.count(); ++repeat) {
      dst_.store(memory.ub, repeats_, repeat, &numbers[repeat * kVectorBytes]);
    }
  }

 private:
  Layout dst_;
  std::uint64_t first_;
};

}  // namespace

void duplicate(Extent extent, Argument dst, Argument value) {
  const DType type = dst.type;
  if (value.kind == Argument::Kind::element) require_flexible_scalars(kDuplicate, "the scalar in a tensor");
  require_count_form(kDuplicate, extent, type);
  if (bits_of(type) == 4) {
    // The scalar is a pair of elements.
    dst.type = value.type = u8;
    extent.value = (extent.value + 1) / 2;
  }
  const Input inputs[3] = {{}, {&value}};
  issue(std::make_unique<Lanewise>(kDuplicate, type, extent, lanes::find(lanes::Op::fill, type), 0, dst,
                                   inputs));
}

void create_index(Extent extent, Argument dst, Argument first) {
  require_count_form(kCreateVecIndex, extent, dst.type);
  issue(std::make_unique<CreateIndex>(extent, dst, first.value));
}

}  // namespace ascsim::isa
