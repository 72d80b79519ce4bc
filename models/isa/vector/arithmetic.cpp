#include "models/isa/vector/arithmetic.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "models/isa/fault.h"
#include "models/isa/hardware.h"
#include "models/isa/scalar.h"
#include "models/isa/vector/compound.h"
#include "models/isa/vector/enforce.h"
#include "models/isa/vector/lanewise.h"

namespace ascsim::isa {
namespace {

using namespace types;
using enum DType;
using lanes::Op;
using Cost = CostClass;
using Key = Arithmetic;

enum Trait : std::uint16_t {
  kShifts = 1,          // src1 is an amount, of any integer type of the lanes' width
  kCountsHalves = 2,    // see `counts_halves`
  kAccumulates = 4,     // a repeat may read, as src1, what an earlier one wrote
  kAddsToDst = 8,       // dst is the kernel's `c`
  kMultipliesDst = 16,  // dst is the kernel's `b`, and src1 its `c`
  kNarrows = 32,        // dst never has the type of the sources
  kRoundsAway = 64,     // when it narrows
  kScaled = 128,        // the kernel's `c` is the scale of SetDeqScale
};

struct Row {
  Arithmetic key;
  const Definition& definition;
  Op op;
  unsigned traits;

  bool has(unsigned any) const { return (traits & any) != 0; }
};

/// The types are those of the sources.
Row row(Arithmetic key, const char* api, const char* mnemonic, const char* summary, Op op, Cost cost,
        TypeSet on_2201, TypeSet on_3510, unsigned traits = 0) {
  return {key, define({api, mnemonic, summary, Unit::vector, cost, on_2201, on_3510}), op, traits};
}

constexpr TypeSet kBasic = kFloat | kSigned;
constexpr TypeSet kReal = kFloat | kBfloat | kIntegers;
constexpr TypeSet kScalable = kBasic | kBfloat | kLong;
constexpr TypeSet kWords = kSigned | kUnsigned;
constexpr TypeSet kShorts{i16, u16};

// clang-format off
const Row kShiftRight = row(Key::shift_right, "ShiftRight", "vshr", "dst = src >> n", Op::shift_right, Cost::abs, kWords, kIntegers, kShifts);
const Row kRows[] = {
  row(Key::abs, "Abs", "vabs", "dst = |src|", Op::abs, Cost::abs, kFloat, kBasic | kComplex | TypeSet{i8, i64}),
  row(Key::neg, "Neg", "vneg", "dst = -src", Op::neg, Cost::abs, {}, kBasic | TypeSet{i8, i64}),
  row(Key::relu, "Relu", "vrelu", "dst = max(src, 0)", Op::relu, Cost::abs, {f16, f32, i32}, {f16, f32, i32, i64}),
  row(Key::bit_not, "Not", "vnot", "dst = ~src", Op::bit_not, Cost::abs, kShorts, kIntegers | kFloat),
  row(Key::exp, "Exp", "vexp", "dst = e^src", Op::exp, Cost::exp, kFloat, kFloat),
  row(Key::ln, "Ln", "vln", "dst = ln(src)", Op::ln, Cost::ln, kFloat, kFloat),
  row(Key::reciprocal, "Reciprocal", "vrec", "dst = 1 / src", Op::reciprocal, Cost::rsqrt, kFloat, kFloat | kLong),
  row(Key::sqrt, "Sqrt", "vsqrt", "dst = sqrt(src)", Op::sqrt, Cost::sqrt, kFloat, kFloat),
  row(Key::rsqrt, "Rsqrt", "vrsqrt", "dst = 1 / sqrt(src)", Op::rsqrt, Cost::rsqrt, kFloat, kFloat),

  row(Key::add, "Add", "vadd", "dst = src0 + src1", Op::add, Cost::add, kBasic, kReal | kComplex, kAccumulates),
  row(Key::sub, "Sub", "vsub", "dst = src0 - src1", Op::sub, Cost::add, kBasic, kReal | kComplex, kAccumulates),
  row(Key::mul, "Mul", "vmul", "dst = src0 * src1", Op::mul, Cost::mul, kBasic, kScalable | kUnsigned | kComplex, kAccumulates),
  row(Key::div, "Div", "vdiv", "dst = src0 / src1", Op::div, Cost::div, kFloat, kBasic | kUnsigned | kLong | kComplex),
  row(Key::max, "Max", "vmax", "dst = max(src0, src1)", Op::max, Cost::max, kBasic, kReal, kAccumulates),
  row(Key::min, "Min", "vmin", "dst = min(src0, src1)", Op::min, Cost::max, kBasic, kReal, kAccumulates),
  row(Key::bit_and, "And", "vand", "dst = src0 & src1", Op::bit_and, Cost::logic, kShorts, kIntegers, kCountsHalves),
  row(Key::bit_or, "Or", "vor", "dst = src0 | src1", Op::bit_or, Cost::logic, kShorts, kIntegers, kCountsHalves),
  row(Key::prelu, "Prelu", "vprelu", "dst = src0, times src1 where negative", Op::prelu, Cost::mul, {}, kFloat),

  row(Key::adds, "Adds", "vadds", "dst = src + scalar", Op::add, Cost::adds, kBasic, kScalable | kBytes | kComplex),
  row(Key::subs, "Subs", "vsubs", "dst = src - scalar, or scalar - src", Op::sub, Cost::adds, {}, kScalable | kBytes | kComplex),
  row(Key::muls, "Muls", "vmuls", "dst = src * scalar", Op::mul, Cost::muls, kBasic, kScalable | kComplex),
  row(Key::divs, "Divs", "vdivs", "dst = src / scalar, or scalar / src", Op::div, Cost::div, {}, kFloat | kLong | kComplex),
  row(Key::maxs, "Maxs", "vmaxs", "dst = max(src, scalar)", Op::max, Cost::adds, kBasic, kScalable | kBytes),
  row(Key::mins, "Mins", "vmins", "dst = min(src, scalar)", Op::min, Cost::adds, kBasic, kScalable | kBytes),
  row(Key::ands, "Ands", "vands", "dst = src & scalar", Op::bit_and, Cost::adds, {}, kShorts | kLong),
  row(Key::ors, "Ors", "vors", "dst = src | scalar", Op::bit_or, Cost::adds, {}, kShorts | kLong),
  row(Key::leaky_relu, "LeakyRelu", "vlrelu", "dst = src, times scalar where negative", Op::prelu, Cost::abs, kFloat, kFloat),
  row(Key::shift_left, "ShiftLeft", "vshl", "dst = src << n", Op::shift_left, Cost::abs, kWords, kIntegers, kShifts),
  kShiftRight,
  {Key::shift_right_rounded, kShiftRight.definition, Op::shift_right_rounded, kShifts},

  row(Key::add_relu, "AddRelu", "vaddrelu", "dst = max(src0 + src1, 0)", Op::add_relu, Cost::add, {f16, f32, i16}, kLong | TypeSet{f16, f32, i16}, kAccumulates),
  row(Key::sub_relu, "SubRelu", "vsubrelu", "dst = max(src0 - src1, 0)", Op::sub_relu, Cost::add, {f16, f32, i16}, kLong | TypeSet{f16, f32, i16}, kAccumulates),
  row(Key::abs_sub, "AbsSub", "vabsdif", "dst = |src0 - src1|", Op::abs_sub, Cost::add, {}, kFloat),
  row(Key::exp_sub, "ExpSub", "vexpdif", "dst = e^(src0 - src1)", Op::exp_sub, Cost::exp, {}, kFloat),
  row(Key::axpy, "Axpy", "vaxpy", "dst += src * scalar", Op::mul_add, Cost::axpy, kFloat, kFloat | kBfloat | kLong, kAddsToDst),
  row(Key::mul_add_dst, "MulAddDst", "vmla", "dst += src0 * src1", Op::mul_add, Cost::mul_add, kFloat, kFloat | kLong, kAddsToDst),
  row(Key::fused_mul_add, "FusedMulAdd", "vmadd", "dst = src0 * dst + src1", Op::mul_add, Cost::mul_add, kFloat, kFloat | kBfloat | kLong, kMultipliesDst),
  row(Key::mul_add_relu, "MulAddRelu", "vmaddrelu", "dst = max(src0 * dst + src1, 0)", Op::mul_add_relu, Cost::mul_add, kFloat, kFloat | kLong, kMultipliesDst),

  row(Key::add_relu_cast, "AddReluCast", "vaddreluconv", "dst = max(src0 + src1, 0), narrowed", Op::add_relu, Cost::add, {f16, f32, i16}, {f16, f32, i16, i64}, kNarrows | kAccumulates),
  row(Key::sub_relu_cast, "SubReluCast", "vsubreluconv", "dst = max(src0 - src1, 0), narrowed", Op::sub_relu, Cost::add, {f16, f32, i16}, {f16, f32, i16, i64}, kNarrows | kAccumulates),
  row(Key::mul_cast, "MulCast", "vmulconv", "dst = src0 * src1, narrowed", Op::mul, Cost::mul, {f16}, {f16, i64}, kNarrows | kAccumulates),
  row(Key::muls_cast, "MulsCast", "vmulscvt", "dst = src * scalar, to half", Op::mul, Cost::muls, {}, {f32}, kNarrows | kRoundsAway),
  row(Key::add_deq_relu, "AddDeqRelu", "vadddeqrelu", "dst = max((src0 + src1) * scale, 0), to half", Op::add, Cost::add, {i32}, {i32}, kNarrows | kAccumulates | kScaled),
};

const Definition& kMull = define({"Mull", "vmull", "the low and high halves of src0 * src1", Unit::vector, Cost::mul_add, {}, {i32, u32}});
// clang-format on

const auto kRowOfKey = [] {
  std::array<const Row*, static_cast<std::size_t>(Key::count)> rows{};
  static_assert(std::size(kRows) == rows.size(), "each instruction has one row");
  for (const Row& each : kRows) rows[static_cast<std::size_t>(each.key)] = &each;
  return rows;
}();

const Row& row_of(Key key) { return *kRowOfKey[static_cast<std::size_t>(key)]; }

const Constraint& kHalvesApart =
    constrain({.calls = "Mull", .rule = "dst0 and dst1 share no byte", .kind = Kind::overlap});
const Constraint& kWidenedApart =
    constrain({.calls = "Axpy, MulAddDst",
               .rule = "With half sources and a float dst, dst overlaps no source",
               .kind = Kind::overlap});
const Constraint& kLogicOnShorts =
    constrain({.calls = "And, Or",
               .rule = "32-bit tensors are passed as 16-bit ones, with twice the count",
               .kind = Kind::non_portable,
               .breach = Breach::warning,
               .only_on = Arch::dav_2201});
const Constraint& kShiftRange =
    constrain({.calls = "ShiftLeft, ShiftRight",
               .rule = "A shift is not negative, and on dav-2201 at most the width of an element"});
const Constraint& kShiftType = constrain({.calls = "ShiftLeft, ShiftRight",
                                          .rule = "A tensor of shifts holds signed integers",
                                          .only_on = Arch::dav_3510});
const Constraint& kNoRounding = constrain({.calls = "ShiftRight",
                                           .rule = "roundEn is false",
                                           .kind = Kind::unsupported,
                                           .only_on = Arch::dav_3510});
const Constraint& kDefaultAlgorithm = constrain({.calls = "Div, Exp, Ln, Reciprocal, Rsqrt, Sqrt",
                                                 .rule = "Only dav-3510 takes a config",
                                                 .kind = Kind::unsupported,
                                                 .only_on = Arch::dav_2201});
const Constraint& kAlgorithmType = constrain({.calls = "Div, Rsqrt, Sqrt",
                                              .rule = "The algorithms with an error of 0 ulp take float, and "
                                                      "PRECISION_1ULP_FTZ_FALSE of Sqrt and Rsqrt takes half",
                                              .kind = Kind::non_portable,
                                              .breach = Breach::warning,
                                              .only_on = Arch::dav_3510});

class MultiplyWide : public RepeatInstruction {
 public:
  MultiplyWide(const Extent& extent, const Argument (&operands)[4])
      : RepeatInstruction(kMull, operands[0].type, extent) {
    constexpr const char* kNames[] = {"dst0", "dst1", "src0", "src1"};
    for (int i = 0; i < 4; ++i)
      layouts_[i] = declare(i < 2 ? Mode::write : Mode::read, kNames[i], operands[i].strided, 32);
    enforce::apart(kHalvesApart, *this, "dst0", "dst1");
    for (int i = 0; i < 4; ++i) check_overlap(layouts_[i / 2], layouts_[2 + i % 2], kNames[2 + i % 2]);
  }

  void execute(Memory& memory) const override {
    alignas(64) std::uint8_t vectors[3][kVectorBytes] = {};
    for (std::uint32_t repeat = 0; repeat < repeats_.count(); ++repeat) {
      for (int i = 0; i < 2; ++i) layouts_[2 + i].load(memory.ub, repeats_, repeat, vectors[i]);
      for (int i = 0; i < 2; ++i) {
        lanes::find(i == 0 ? Op::mul : Op::mul_high, type())(vectors[2], vectors[0], vectors[1], nullptr,
                                                             repeats_.lanes_per_repeat(), 0);
        layouts_[i].store(memory.ub, repeats_, repeat, vectors[2]);
      }
    }
  }

 private:
  Layout layouts_[4];
};

/// A shift by a tensor of signed amounts.
class ShiftByLanes final : public LaneInstruction {
 public:
  ShiftByLanes(const Definition& definition, const Extent& extent, lanes::Kernel kernel, lanes::Flags flags,
               const Argument& dst, const Input (&inputs)[3])
      : LaneInstruction(definition, dst.type, extent, kernel, flags, dst, inputs) {
    depends_on_data_ = true;
  }

  void execute(Memory& memory) const override {
    const std::uint32_t size = size_of(type());
    for (std::uint64_t lane = 0; lane < repeats_.leading_lanes() && !memory.rehearsal; ++lane) {
      const std::uint8_t* amount = memory.ub + input(1).offset + lane * size;
      // A lane that was never written is left to the check for uninitialised data.
      if (amount[size - 1] <= INT8_MAX || std::count(amount, amount + size, memory.undefined_byte) == size)
        continue;
      enforce::at_execution(kShiftRange, memory,
                            fmt::format("has a negative shift in element {} of src1", lane));
      break;
    }
    run(memory, {.scalar = scalar(memory)});
  }
};

/// dav-2201 has And and Or on 16 bits only, but takes 32-bit tensors in the count form without scaling the
/// count.
bool counts_halves(const Row& row, DType type) {
  return row.has(kCountsHalves) && (type == i32 || type == u32) && !hardware().logic_on_any_width;
}

void check_shift(const Row& row, const Argument& amount) {
  const Definition& definition = row.definition;
  if (row.op == Op::shift_right_rounded && !hardware().rounding_shift) {
    breach(kNoRounding, "ShiftRight: roundEn must be false on dav-3510");
  }
  const std::uint32_t unused = 64 - bits_of(amount.type);
  const bool is_signed = (kSigned | TypeSet{i8, i64}).contains(amount.type);
  const std::int64_t shift =
      is_signed ? static_cast<std::int64_t>(amount.value << unused) >> unused
                : static_cast<std::int64_t>(std::min<std::uint64_t>(amount.value, INT64_MAX));
  if (shift >= 0 && (hardware().shifts_beyond_width || shift <= bits_of(amount.type))) return;
  breach(kShiftRange, fmt::format("{}: the shift is {}, outside its range of 0 to {}", definition.api, shift,
                                  bits_of(amount.type)));
}

void check_shifts(const Definition& definition, DType amounts) {
  require_flexible_scalars(definition, "a tensor of shifts");
  if ((kSigned | TypeSet{i8, i64}).contains(amounts) || !enforce::users_call()) return;
  breach(kShiftType,
         fmt::format("{}: src1 holds {}, which is not a signed integer", definition.api, name(amounts)));
}

lanes::Kernel kernel_for(const Row& row, Op op, DType from, DType to, const Capabilities& has) {
  if (from != to) return find_mixed_kernel(row.key, from, to);
  if (row.has(kNarrows) || (op == Op::abs && kComplex.contains(from))) return nullptr;
  if (row.has(kAddsToDst | kMultipliesDst) && !has.fused_multiply_add)
    return find_unfused_mul_add(from, op == Op::mul_add_relu);
  if (op == Op::shift_left && has.shift_keeps_sign && kSigned.contains(from))
    return find_sign_keeping_shift(from);
  return lanes::find(op, from);
}

lanes::Flags flags_for(const Row& row, DType to, bool keep_subnormals, const CoreState& state) {
  if (row.has(kNarrows)) {
    return lanes::conversion_flags(state, to) |
           lanes::rounding(row.has(kRoundsAway) ? lanes::Round::away : lanes::Round::even);
  }
  return lanes::arithmetic_flags(state, to) |
         (capabilities(state.arch).flushes_subnormals && !keep_subnormals ? lanes::kFlush : 0);
}

bool may_accumulate(const Row& row, const Argument& dst, const Argument& src1) {
  return row.has(kAccumulates) && TypeSet{f16, f32, i32}.contains(dst.type) &&
         (dst.strided.repeat_stride == 0 || src1.strided.repeat_stride == 0);
}

/// The rules of the calls whose result has another type than their sources.
void finish_mixed(const Row& row, Lanewise& made, const Extent& extent, const Input (&inputs)[3]) {
  if (row.has(kAddsToDst)) {
    for (int slot = 0; slot < 2; ++slot) enforce::apart(kWidenedApart, made, "dst", inputs[slot].name);
  } else if (row.has(kScaled)) {
    require_half_scale(made.definition().api);
    const std::uint64_t sums = extent.form == Extent::Form::count ? extent.value * sizeof(std::int32_t)
                                                                  : made.work().repeats * kVectorBytes;
    made.reserved_without_registers = made.reserved_with_registers =
        static_cast<std::uint16_t>(std::min<std::uint64_t>(sums, kReservedUbBytes));
  }
}

}  // namespace

void arithmetic(Arithmetic instruction, Extent extent, Argument dst, Argument src0, Argument src1,
                bool keep_subnormals) {
  const CoreState& state = core();
  const Row& row = row_of(instruction);
  const Definition& definition = row.definition;
  Op op = row.op;
  if (src0.kind != Argument::Kind::lanes || src1.kind == Argument::Kind::element) {
    require_flexible_scalars(definition, "the scalar first or in a tensor");
  }
  if (src0.kind != Argument::Kind::lanes) {
    std::swap(src0, src1);
    op = op == Op::sub ? Op::rsub : op == Op::div ? Op::rdiv : op;
  }
  if (extent.form == Extent::Form::count && counts_halves(row, dst.type)) {
    breach(kLogicOnShorts,
           fmt::format("{} on {} counts 16-bit halves on dav-2201, and whole elements on dav-3510",
                       definition.api, name(dst.type)),
           "ReinterpretCast the tensors to uint16_t and pass twice the number of elements");
    dst.type = src0.type = src1.type = u16;
  }
  require_supported(definition, state.arch, src0.type);
  require_count_form(definition, extent, src0.type);
  bool shifts_by_lanes = false;
  if (row.has(kShifts)) {
    const DType amounts = src1.type;
    if (bits_of(amounts) == bits_of(src0.type)) src1.type = src0.type;
    if (src1.kind == Argument::Kind::lanes) {
      check_shifts(definition, amounts);
      shifts_by_lanes = enforce::users_call();
    } else {
      check_shift(row, src1);
    }
    if (op == Op::shift_right_rounded && !kSigned.contains(src0.type)) op = Op::shift_right;
  }
  require_type(definition, "src1", src1, src0.type);
  const lanes::Kernel kernel = kernel_for(row, op, src0.type, dst.type, capabilities(state.arch));
  if (kernel == nullptr) stop_for_types(definition, src0.type, dst.type);

  const Argument scale{.kind = Argument::Kind::value, .type = f16, .value = state.deq_scale};
  Input inputs[3] = {{&src0, src1.kind == Argument::Kind::lanes ? "src0" : "src"}};
  if (src1.kind != Argument::Kind::none) inputs[1] = {&src1, "src1", may_accumulate(row, dst, src1)};
  if (row.has(kAddsToDst | kMultipliesDst)) inputs[2] = {&dst, "dst"};
  if (row.has(kMultipliesDst)) std::swap(inputs[1], inputs[2]);
  if (row.has(kScaled)) inputs[2] = {&scale};
  const lanes::Flags flags = flags_for(row, dst.type, keep_subnormals, state);
  if (shifts_by_lanes)
    return issue(std::make_unique<ShiftByLanes>(definition, extent, kernel, flags, dst, inputs));
  auto made = std::make_unique<Lanewise>(definition, src0.type, extent, kernel, flags, dst, inputs);
  if (dst.type != src0.type) finish_mixed(row, *made, extent, inputs);
  issue(std::move(made));
}

void check_algorithm(const char* api, DType type, bool suits_type) {
  if (!hardware().flushes_subnormals) {
    breach(kDefaultAlgorithm, fmt::format("{}: dav-2201 has no choice of algorithm", api),
           "leave out the config");
  } else if (!suits_type) {
    breach(kAlgorithmType, fmt::format("{}: the algo in config is not documented for {}", api, name(type)));
  }
}

void arithmetic_on_whole(Arithmetic instruction, std::int64_t count, Argument dst, Argument src0,
                         Argument src1) {
  if (counts_halves(row_of(instruction), dst.type) && src0.type == dst.type) {
    dst.type = src0.type = src1.type = u16;
    count *= 2;
  }
  arithmetic(instruction, Extent::first(count), dst, src0, src1);
}

void multiply_wide(std::int64_t count, Argument low, Argument high, Argument src0, Argument src1) {
  const Argument operands[] = {low, high, src0, src1};
  issue(std::make_unique<MultiplyWide>(Extent::first(count), operands));
}

}  // namespace ascsim::isa
