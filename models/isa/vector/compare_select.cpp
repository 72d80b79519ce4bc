// Compare, Select and the compare register between them.
#include <fmt/core.h>

#include <cstring>

#include "models/isa/c_call.h"
#include "models/isa/fault.h"
#include "models/isa/hardware.h"
#include "models/isa/scalar.h"
#include "models/isa/vector/enforce.h"
#include "models/isa/vector/lanewise.h"
#include "models/isa/vector/register_history.h"

namespace ascsim::isa {
namespace {

using namespace types;
using enum DType;
using lanes::Op;

constexpr TypeSet kOrdered = kFloat | kBfloat | kIntegers | TypeSet{f64};
constexpr std::uint32_t kRegisterBytes = sizeof(VectorResults::compare_mask);

const Definition& kCompare = define({"Compare", "vcmpv", "a bit a lane: src0 against src1", Unit::vector,
                                     CostClass::compare, kFloat | TypeSet{i32}, kOrdered});
const Definition& kCompares = define({"Compares", "vcmpvs", "a bit a lane: src against a scalar",
                                      Unit::vector, CostClass::compare, kFloat | TypeSet{i32}, kOrdered});
const Definition& kSelect =
    define({"Select", "vsel", "dst = src0 where the lane's bit is 1, else src1", Unit::vector,
            CostClass::select, kFloat, kFloat | kBfloat | kIntegers | kComplex});
const Definition& kSetCmpMask = define({"SetCmpMask", "set_cmpmask", "loads the compare register",
                                        Unit::vector, CostClass::copy, TypeSet::any(), TypeSet::any()});
const Definition& kGetCmpMask = define({"GetCmpMask", "get_cmpmask", "stores the compare register",
                                        Unit::vector, CostClass::copy, TypeSet::any(), TypeSet::any()});

const Constraint& kResultType = constrain({.calls = "Compare, Compares",
                                           .rule = "dst holds uint8_t or, for Compare, int8_t",
                                           .kind = Kind::non_portable,
                                           .breach = Breach::warning});
const Constraint& kWholeRepeats =
    constrain({.calls = "Compare, Compares",
               .rule = "A count is a multiple of 256 bytes; the rest is left out",
               .breach = Breach::warning,
               .only_on = Arch::dav_2201});
const Constraint& kPortableCount = constrain({.calls = "Compare, Compares",
                                              .rule = "A count is a multiple of 256 bytes",
                                              .kind = Kind::non_portable,
                                              .breach = Breach::warning,
                                              .only_on = Arch::dav_3510});
const Constraint& kOnlyEqual =
    constrain({.calls = "Compare, Compares",
               .rule = "int32_t on dav-2201, and double in Compares, have only CMPMODE::EQ",
               .kind = Kind::unsupported});
const Constraint& kRegisterTypes = constrain({.calls = "Compare into the compare register",
                                              .rule = "The sources hold half or float",
                                              .kind = Kind::unsupported,
                                              .breach = Breach::stop});
const Constraint& kRegisterRepeat = constrain(
    {.calls = "Compare into the compare register", .rule = "There is one repeat", .breach = Breach::stop});
const Constraint& kMaskType = constrain({.calls = "Select", .rule = "selMask holds integers"});
const Constraint& kMaskUnsigned = constrain({.calls = "Select",
                                             .rule = "selMask is unsigned",
                                             .kind = Kind::non_portable,
                                             .breach = Breach::warning});
const Constraint& kModeSuitsSource =
    constrain({.calls = "Select",
               .rule = "src1 is a scalar in VSEL_TENSOR_SCALAR_MODE, and a tensor in the other modes",
               .breach = Breach::stop});
const Constraint& kRegisterWritten =
    constrain({.calls = "GetCmpMask, Select without selMask or src1",
               .rule = "The call follows SetCmpMask or, unless it needs a scalar or an address, a Compare "
                       "into the compare register"});
const Constraint& kRegisterRoom =
    constrain({.calls = "GetCmpMask",
               .rule = "dst has room for 128 bytes, and elements of at most 32 bits",
               .kind = Kind::non_portable,
               .breach = Breach::warning});

using Comparison = RegisterHistory::Comparison;

std::uint8_t* compare_register(Memory& memory) {
  return reinterpret_cast<std::uint8_t*>(memory.results->compare_mask);
}

class Compare : public LaneInstruction {
 public:
  Compare(const Definition& definition, const Extent& extent, Op op, const Argument& dst,
          const Input (&inputs)[3])
      : LaneInstruction(definition, inputs[0].argument->type, extent,
                        lanes::find(op, inputs[0].argument->type), 0, {}, inputs),
        to_register_(dst.kind == Argument::Kind::none),
        keeps_masked_(c_call() != nullptr),
        offset_(dst.strided.place.offset) {
    // With a mask, every bit of each repeat is written, and those of the other lanes are 0.
    const std::uint32_t lanes = repeats_.count() * repeats_.lanes_per_repeat();
    at_once_ = at_once_ && (repeats_.count_form() || repeats_.leading_lanes() == lanes);
    if (to_register_) {
      enforce::range(kRegisterRepeat, definition.api, "the number of repeats", repeats_.count(), 0, 1);
      register_history().comparison = Comparison::compared;
      return;
    }
    if (&definition == &kCompare) reserved_with_registers = 0;
    access(Mode::write, "dst", dst.strided.place,
           {.bytes = ceil_div(at_once_ ? repeats_.leading_lanes() : lanes, 8)});
    check_scalar_apart();
    const Layout bits{offset_, 1, kBlockBytes, repeats_.lanes_per_repeat() / 8};
    for (int slot = 0; slot < 2; ++slot) {
      if (input(slot).lane_bits != 0) check_overlap(bits, input(slot), inputs[slot].name);
    }
  }

  void execute(Memory& memory) const override {
    std::uint64_t old[kRegisterBytes / 8] = {};
    if (to_register_ && keeps_masked_) std::memcpy(old, compare_register(memory), kRegisterBytes);
    if (to_register_) std::memset(compare_register(memory), 0, kRegisterBytes);
    run(memory, {.scalar = scalar(memory),
                 .bits_stride = repeats_.lanes_per_repeat() / 8,
                 .result_bits = to_register_ ? compare_register(memory) : memory.ub + offset_});
    if (!to_register_ || !keeps_masked_) return;
    for (std::uint32_t lane = 0; lane < kRegisterBytes * 8; ++lane) {
      const bool is_active =
          repeats_.count() != 0 && lane < repeats_.lanes_per_repeat() && repeats_.mask(0).test(lane);
      if (!is_active) compare_register(memory)[lane / 8] |= (old[lane / 64] >> lane % 64 & 1) << lane % 8;
    }
  }

 private:
  bool to_register_;
  bool keeps_masked_;  // in the register, as the C API is documented to
  std::uint32_t offset_;
};

class Select : public LaneInstruction {
 public:
  Select(SelectMode mode, const Extent& extent, const Argument& dst, const Argument& bits,
         const Input (&inputs)[3], bool scalar_in_register, bool inverted)
      : LaneInstruction(kSelect, dst.type, extent, lanes::find(Op::select, dst.type), 0, dst, inputs),
        bits_{bits.strided.place.offset, 1, kBlockBytes,
              mode == SelectMode::same_bits ? 0 : repeats_.lanes_per_repeat() / 8},
        bits_in_ub_(bits.kind == Argument::Kind::lanes),
        scalar_in_register_(scalar_in_register),
        inverted_(inverted) {
    at_once_ = at_once_ && bits_.dense(repeats_);
    if (mode != SelectMode::same_bits) reserved_without_registers = kReservedUbBytes;
    if (bits_in_ub_ && !scalar_in_register) reserved_with_registers = 0;
    if (bits_in_ub_) {
      declare(Mode::read, "selMask", bits.strided.place, bits_, kBlockBytes);
      // The same bits are read once, before anything is written.
      if (mode != SelectMode::same_bits) check_overlap(destination(), bits_, "selMask");
    } else if (mode == SelectMode::tensor) {
      may_access(Mode::read, "selMask", {0, UINT32_MAX});
    }
  }

  void execute(Memory& memory) const override {
    if (repeats_.count() == 0) return;
    const std::uint64_t held = memory.results->compare_mask[0];
    const auto bytes = static_cast<std::uint32_t>(
        at_once_ ? ceil_div(repeats_.leading_lanes(), 8)
                 : bits_.at(repeats_.count() - 1, repeats_.lanes_per_repeat() - 1) + 1 - bits_.offset);
    const std::uint8_t* bits = bits_in_ub_ ? memory.ub + bits_.offset
                               : bits_.repeat_stride == 0
                                   ? compare_register(memory)
                                   : memory.touch(Mode::read, static_cast<std::uint32_t>(held), bytes);
    std::vector<std::uint8_t> opposite(inverted_ ? bytes : 0);
    for (std::size_t i = 0; i < opposite.size(); ++i) opposite[i] = ~bits[i];
    run(memory, {.scalar = scalar_in_register_ ? held : scalar(memory),
                 .bits = inverted_ ? opposite.data() : bits,
                 .bits_stride = bits_.repeat_stride});
  }

 private:
  Layout bits_;
  bool bits_in_ub_;
  bool scalar_in_register_;
  bool inverted_;  // the scalar came first
};

class MoveCompareRegister : public Instruction {
 public:
  MoveCompareRegister(Mode mode, UbRef place)
      : Instruction(mode == Mode::read ? kSetCmpMask : kGetCmpMask, u8), mode_(mode), offset_(place.offset) {
    access(mode, mode == Mode::read ? "src" : "dst", place, {.bytes = kRegisterBytes}, kRegisterBytes);
    work_.repeats = 1;
  }

  void execute(Memory& memory) const override {
    std::uint8_t* const ub = memory.ub + offset_;
    std::uint8_t* const held = compare_register(memory);
    std::memcpy(mode_ == Mode::read ? held : ub, mode_ == Mode::read ? ub : held, kRegisterBytes);
  }

 private:
  Mode mode_;
  std::uint32_t offset_;
};

Op op_of(Relation relation, bool mirrored) {
  switch (relation) {
    case Relation::less: return mirrored ? Op::greater : Op::less;
    case Relation::greater: return mirrored ? Op::less : Op::greater;
    case Relation::less_equal: return mirrored ? Op::greater_equal : Op::less_equal;
    case Relation::greater_equal: return mirrored ? Op::less_equal : Op::greater_equal;
    case Relation::equal: return Op::equal;
    default: return hardware().nan_is_unequal ? Op::not_equal : Op::less_or_greater;
  }
}

/// Puts the tensor first. Returns whether the scalar was.
bool put_tensor_first(const Definition& definition, Argument& src0, Argument& src1) {
  const bool mirrored = src0.kind != Argument::Kind::lanes;
  if (mirrored || src1.kind == Argument::Kind::element)
    require_flexible_scalars(definition, "the scalar first or in a tensor");
  if (mirrored) std::swap(src0, src1);
  require_supported(definition, core().arch, src0.type);
  require_type(definition, "src1", src1, src0.type);
  return mirrored;
}

void check_compared_count(const Definition& definition, Extent& extent, DType type) {
  const std::int64_t unit = kVectorBytes / size_of(type);
  const std::int64_t tail = extent.value % unit;
  // A high-level call compares in counter mode, which takes any count.
  if (tail <= 0 || !enforce::users_call()) return;
  const bool dropped = !hardware().compares_partial_repeats;
  breach(
      dropped ? kWholeRepeats : kPortableCount,
      fmt::format("{}: count is {}, which is not a multiple of {} (256 bytes); dav-2201 leaves out the last "
                  "{} elements",
                  definition.api, extent.value, unit, tail),
      fmt::format("round the count up to {}", extent.value - tail + unit));
  if (dropped) extent.value -= tail;
}

/// `needs_load`: the register must hold a value from UB, and not the bits of a comparison.
void require_register(const char* api, bool needs_load) {
  const Comparison held = register_history().comparison;
  if (held == Comparison::loaded || (held == Comparison::compared && !needs_load)) return;
  breach(
      kRegisterWritten,
      fmt::format("{} reads the compare register, which {}", api,
                  held == Comparison::unset ? "the kernel has not written" : "holds the result of a Compare"),
      needs_load ? "call SetCmpMask first" : "call SetCmpMask, or Compare without dst, first");
}

}  // namespace

void compare(Relation relation, Extent extent, Argument dst, Argument src0, Argument src1) {
  const CoreState& state = core();
  const Capabilities& has = capabilities(state.arch);
  const Definition& definition = src0.kind == src1.kind ? kCompare : kCompares;
  const bool mirrored = put_tensor_first(definition, src0, src1);
  const DType type = src0.type;
  require_count_form(definition, extent, type);
  if (dst.kind == Argument::Kind::none && !kFloat.contains(type)) {
    breach(kRegisterTypes,
           fmt::format("Compare into the compare register takes half or float, not {}", name(type)));
  }
  if (relation != Relation::equal &&
      (type == i32 ? !has.orders_int32 : type == f64 && &definition == &kCompares)) {
    breach(kOnlyEqual,
           fmt::format("{} on {} has only CMPMODE::EQ on {}", definition.api, name(type), name(state.arch)),
           "Cast the operands to float first");
  }
  if (dst.kind != Argument::Kind::none && dst.type != u8 && (dst.type != i8 || &definition != &kCompare) &&
      enforce::users_call()) {
    breach(kResultType,
           fmt::format("{}: dst holds {}, but its bits are documented only as bytes", definition.api,
                       name(dst.type)),
           "pass dst.ReinterpretCast<uint8_t>()");
  }
  if (extent.form == Extent::Form::count) {
    check_compared_count(definition, extent, type);
  } else if (!has.compares_partial_repeats && !state.counter_mode && dst.kind != Argument::Kind::none) {
    extent.form = Extent::Form::unmasked;
  }
  const Input inputs[3] = {{&src0, "src0"}, {&src1, "src1"}};
  issue(std::make_unique<Compare>(definition, extent, op_of(relation, mirrored), dst, inputs));
}

void set_compare_register(UbRef src) {
  register_history().comparison = Comparison::loaded;
  issue(std::make_unique<MoveCompareRegister>(Mode::read, src));
}

void get_compare_register(UbRef dst, DType type) {
  constexpr std::uint64_t kLeastRoom = 128;
  require_register(kGetCmpMask.api, false);
  if (bits_of(type) > 32) {
    breach(kRegisterRoom, fmt::format("GetCmpMask: dst holds {}", name(type)));
  } else if (dst.offset < dst.buffer_end && dst.offset + kLeastRoom > dst.buffer_end) {
    breach(kRegisterRoom,
           fmt::format("GetCmpMask writes {} bytes, but its documentation asks for {}, and dst has {}",
                       kRegisterBytes, kLeastRoom, dst.buffer_end - dst.offset));
  }
  issue(std::make_unique<MoveCompareRegister>(Mode::write, dst));
}

void select(SelectMode mode, Extent extent, Argument dst, Argument bits, Argument src0, Argument src1) {
  const bool scalar_in_register = src1.kind == Argument::Kind::none;
  if (scalar_in_register) src1 = {.kind = Argument::Kind::value, .type = dst.type};
  const bool mirrored = put_tensor_first(kSelect, src0, src1);
  require_type(kSelect, "dst", dst, src0.type);
  require_count_form(kSelect, extent, dst.type);
  if ((mode == SelectMode::scalar) != (src1.kind != Argument::Kind::lanes)) {
    const bool has_scalar = mode != SelectMode::scalar;
    breach(kModeSuitsSource,
           fmt::format("Select: selMode does not suit a src1 that is a {}", has_scalar ? "scalar" : "tensor"),
           has_scalar ? "use SELMODE::VSEL_TENSOR_SCALAR_MODE" : "use SELMODE::VSEL_TENSOR_TENSOR_MODE");
  }
  if (bits.kind == Argument::Kind::none || scalar_in_register)
    require_register(kSelect.api, mode != SelectMode::same_bits);
  if (bits.kind != Argument::Kind::none && !TypeSet{u8, u16, u32, u64}.contains(bits.type) &&
      enforce::users_call()) {
    breach(TypeSet{i8, i16, i32, i64}.contains(bits.type) ? kMaskUnsigned : kMaskType,
           fmt::format("Select: selMask holds {}", name(bits.type)),
           "pass selMask.ReinterpretCast<uint8_t>()");
  }
  const Input inputs[3] = {{&src0, "src0"}, {&src1, "src1"}};
  issue(std::make_unique<Select>(mode, extent, dst, bits, inputs, scalar_in_register, mirrored));
}

}  // namespace ascsim::isa
