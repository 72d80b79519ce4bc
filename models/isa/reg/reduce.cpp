#include "models/isa/reg/reduce.h"

#include <fmt/core.h>

#include "models/isa/issuer.h"
#include "models/isa/reg/support.h"

namespace ascsim::isa::reg {
namespace {

constexpr TypeSet kInBlocks = kInt16 | kInt32 | kFloats;
constexpr TypeSet kInVectors = kInBlocks | kInt64;

// By Group and Fold.
const Definition* const kReductions[3][3] = {
    {&instruction("Reg::Reduce", "vcadd", "the sum of the active lanes", CostClass::reduce_sum, kInVectors),
     &instruction("Reg::Reduce", "vcmax", "the largest lane and its index", CostClass::reduce_max,
                  kInVectors),
     &instruction("Reg::Reduce", "vcmin", "the smallest lane and its index", CostClass::reduce_max,
                  kInVectors)},
    {&instruction("Reg::ReduceDataBlock", "vcgadd", "the sum of each block", CostClass::reduce_block,
                  kInBlocks),
     &instruction("Reg::ReduceDataBlock", "vcgmax", "the largest of each block", CostClass::reduce_block,
                  kInBlocks),
     &instruction("Reg::ReduceDataBlock", "vcgmin", "the smallest of each block", CostClass::reduce_block,
                  kInBlocks)},
    {&instruction("Reg::PairReduceElem", "vcpadd", "the sum of each two lanes", CostClass::reduce_pair,
                  kFloats)}};

const Definition& kCountActive =
    instruction("Reg::Unsqueeze", "vusqz", "counts the active lanes before each lane", CostClass::squeeze,
                kInt8 | kInt16 | kInt32);
const Definition& kHistogram =
    instruction("Reg::Histograms", "vhist", "counts byte values", CostClass::histogram, {DType::u8});

const Constraint& kResultType = constrain(
    {.calls = "Reg::Reduce, Reg::ReduceDataBlock, Reg::Histograms",
     .rule = "The result has the type of the source, except that 16-bit integers sum to 32 bits and "
             "histograms count in uint16_t",
     .kind = Kind::unsupported,
     .breach = Breach::stop,
     .only_on = Arch::dav_3510});
const Constraint& kNoMerging = constrain({.calls = "Reg::Reduce, Reg::ReduceDataBlock, Reg::PairReduceElem",
                                          .rule = "The mode is MaskMergeMode::ZEROING",
                                          .kind = Kind::unsupported,
                                          .only_on = Arch::dav_3510});

/// A kernel's `scalar`.
struct Plan {
  Shape to;
  Shape from;
  Fold fold = Fold::sum;
  std::uint8_t results = 1;
};

std::uint64_t infinity(DType type) { return type == DType::f16 ? 0x7c00 : numbers::kFloatInfinity; }

/// What an inactive lane counts as.
std::uint64_t neutral(Fold fold, DType type) {
  if (fold == Fold::sum) return 0;
  const std::uint64_t sign = 1ULL << (bits_of(type) - 1);
  if (kFloats.contains(type)) return infinity(type) | (fold == Fold::max ? sign : 0);
  const bool is_signed = type == DType::i16 || type == DType::i32 || type == DType::i64;
  return (is_signed ? sign : 0) - (fold == Fold::min ? 1 : 0);
}

std::uint32_t index_of(std::uint64_t value, const Byte* elements, Shape shape, const Mask& mask) {
  const auto is_nan = [&](std::uint64_t bits) {
    return kFloats.contains(shape.type) &&
           (bits & ((1ULL << (bits_of(shape.type) - 1)) - 1)) > infinity(shape.type);
  };
  const bool nan = is_nan(value);
  for (std::uint32_t lane = 0; lane < shape.lanes(); ++lane) {
    const std::uint64_t bits = element_bits(elements, lane, shape.element_bytes);
    if ((nan ? is_nan(bits) : bits == value) && mask[lane]) return lane;
  }
  return 0;
}

/// Combines neighbours, level by level, as the chip does.
void fold_tree(const RegisterOp& op, const Plan& plan, Byte* values, lanes::Flags flags) {
  alignas(64) Byte even[kVectorBytes];
  alignas(64) Byte odd[kVectorBytes];
  for (std::uint32_t count = plan.from.lanes() / 2; count >= plan.results; count /= 2) {
    unzip(even, odd, values, plan.to.element_bytes);
    lane_kernel(op)(values, even, odd, nullptr, count, flags);
  }
}

void fold_lanes(const RegisterOp& op, const Operands& operands) {
  const auto plan = std::bit_cast<Plan>(op.scalar);
  const auto flags = variant<lanes::Flags>(op);
  const std::uint32_t bytes = plan.to.element_bytes;
  Joined joined(operands);
  const Byte* const elements = joined.next(plan.from.paired(), lane_bytes(op));
  const Mask mask(joined.next(), lane_bytes(op));

  alignas(64) Byte values[kPairBytes]{};
  if (bytes == plan.from.element_bytes) {
    std::memcpy(values, elements, plan.from.lanes() * bytes);
  } else {
    lanes::find_conversion(plan.from.type, plan.to.type)(values, elements, nullptr, nullptr,
                                                         plan.from.lanes(), 0);
  }
  if (!mask.full()) {
    const std::uint64_t absent = neutral(plan.fold, plan.to.type);
    for (std::uint32_t lane = 0; lane < plan.from.lanes(); ++lane) {
      if (!mask[lane]) set_element_bits(values, lane, bytes, absent);
    }
  }

  Byte* const result = joined.result(plan.to.paired());
  std::memset(result, 0, plan.to.registers * kVectorBytes);
  fold_tree(op, plan, values, plan.fold == Fold::sum ? flags : 0);
  if (plan.fold == Fold::sum) {
    std::memcpy(result, values, plan.results * bytes);
  } else {
    lane_kernel(op)(result, values, values, nullptr, plan.results, flags);  // only the winner saturates
    if (plan.results == 1) {
      set_element_bits(result, 1, bytes, index_of(element_bits(values, 0, bytes), elements, plan.from, mask));
    }
  }
  joined.finish(plan.to.paired(), plan.to.lane_bytes());
}

void running_count(const RegisterOp& op, const Operands& operands) {
  const Mask mask(operands.source[0], lane_bytes(op));
  for (std::uint32_t lane = 0, count = 0; lane < kVectorBytes / lane_bytes(op); count += mask[lane++]) {
    set_element_bits(operands.result[0], lane, lane_bytes(op), count);
  }
}

void count_values(const RegisterOp& op, const Operands& operands) {
  constexpr std::uint32_t kBins = kVectorBytes / sizeof(std::uint16_t);
  const Mask mask(operands.source[1], 1);
  std::uint16_t counts[256]{};
  for (std::uint32_t lane = 0; lane < kVectorBytes; ++lane) counts[operands.source[0][lane]] += mask[lane];
  if (variant<bool>(op)) {
    for (int value = 1; value < 256; ++value) counts[value] += counts[value - 1];
  }
  for (std::uint32_t bin = 0; bin < kBins; ++bin) {
    const int total = element<std::uint16_t>(operands.source[2], bin) + counts[op.scalar * kBins + bin];
    set_element(operands.result[0], bin, static_cast<std::uint16_t>(total));
  }
}

void require_result(const Definition& definition, DType source, DType wanted, DType given) {
  if (given == wanted) return;
  breach(kResultType, fmt::format("this {} of {} gives {}, not {}", definition.api, name(source),
                                  name(wanted), name(given)));
}

}  // namespace

void reduce(Fold fold, Group group, Shape shape, Shape source_shape, MaskMergeMode mode, Register* dst,
            const Register* src, const Register& mask) {
  constexpr lanes::Op kOps[] = {lanes::Op::add, lanes::Op::max, lanes::Op::min};
  const Definition& definition = *kReductions[static_cast<int>(group)][static_cast<int>(fold)];
  const DType type = source_shape.type;
  const std::uint32_t results[] = {1, kBlocksPerVector, source_shape.lanes() / 2};
  const Plan plan{shape, source_shape, fold, static_cast<std::uint8_t>(results[static_cast<int>(group)])};

  Recording recording(definition, type, fold_lanes, ASCSIM_CALLER, source_shape.lane_bytes(),
                      lanes::arithmetic_flags(issuer().state, shape.type),
                      std::bit_cast<std::uint64_t>(plan));
  const bool widens = fold == Fold::sum && kInt16.contains(type);
  require_result(definition, type, !widens ? type : type == DType::i16 ? DType::i32 : DType::u32, shape.type);
  if (mode == MaskMergeMode::MERGING) {
    breach(kNoMerging, fmt::format("{} has no MaskMergeMode::MERGING", definition.api));
  }
  set_lane_kernel(recording.op(), lanes::find(kOps[static_cast<int>(fold)], shape.type));
  recording.use_all(src, source_shape);
  recording.gate(mask, Flow::any);
  recording.define_all(dst, shape);
}

void count_active(Shape shape, Register& dst, const Register& mask) {
  Recording(kCountActive, shape.type, running_count, ASCSIM_CALLER, shape.lane_bytes()).use(mask).define(dst);
}

void histogram(Shape shape, Shape source_shape, int bin, bool cumulative, Register& dst, const Register& src,
               const Register& mask) {
  Recording recording(kHistogram, source_shape.type, count_values, ASCSIM_CALLER, 1, cumulative, bin);
  require_result(kHistogram, source_shape.type, DType::u16, shape.type);
  recording.use(src).gate(mask, Flow::any).use(dst).define(dst);
}

}  // namespace ascsim::isa::reg
