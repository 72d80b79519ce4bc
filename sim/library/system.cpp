#include "ascsim/api/system.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "models/isa/hardware.h"
#include "models/isa/movement/data_copy.h"
#include "models/isa/reg/unaligned.h"
#include "models/isa/vector/extent.h"
#include "models/machine/chip_spec.h"
#include "models/vf/scope.h"
#include "sim/library/resources/resources.h"

namespace ascsim::api {
namespace {

constexpr std::uint64_t bits(int first, int last) { return (~0ULL >> (63 - last + first)) << first; }

constexpr int kFloatOverflowBit = 48;  // set: infinity and NaN pass; clear: they saturate
constexpr int kCastOverflowBit = 59;   // set: integers wrap; clear: they saturate
constexpr int kAtomicTypeBit = 6;
constexpr int kAtomicOpBit = 9;
constexpr std::uint64_t kAtomicBits = bits(kAtomicTypeBit, 10);
constexpr std::uint64_t kControlAtReset = bits(60, 60);

// By their codes in the register.
constexpr DType kAtomicTypes[8] = {DType::none, DType::f32, DType::f16,  DType::i16,
                                   DType::i32,  DType::i8,  DType::bf16, DType::none};
constexpr isa::AtomicOp kAtomicOps[4] = {isa::AtomicOp::add, isa::AtomicOp::max, isa::AtomicOp::min,
                                         isa::AtomicOp::none};

constexpr std::uint64_t kHalfOne = 0x3c00;

const Constraint& kBitRange =
    constrain({.calls = "GetCtrlSpr, SetCtrlSpr, ResetCtrlSpr",
               .rule = "startBit and endBit are in order and within 0 to 63, and a value fits in those bits",
               .breach = Breach::stop});
const Constraint& kWritableBits = constrain(
    {.calls = "SetCtrlSpr, ResetCtrlSpr, asc_set_ctrl",
     .rule = "Only the documented bits change: 48 on dav-2201, where asc_set_ctrl also has 53, 56 and 59; "
             "and 6 to 10, 45, 48, 50, 53, 59 and 60 on dav-3510",
     .breach = Breach::stop});
const Constraint& kReadOutside = constrain({.calls = "GetSpr",
                                            .rule = "It is called outside a vector function",
                                            .kind = Kind::unsupported,
                                            .breach = Breach::stop,
                                            .only_on = Arch::dav_3510});
const Constraint& kClearOutside =
    constrain({.calls = "ClearSpr",
               .rule = "It is called outside a vector function, and Reg::ClearSpr inside one",
               .kind = Kind::unsupported,
               .only_on = Arch::dav_3510});

struct SystemWorkspace {
  std::uint8_t* address = nullptr;
};

/// The core keeps the atomic mode as fields of its own.
std::uint64_t control() {
  const isa::CoreState& core = isa::core();
  const std::uint64_t value = core.ctrl ^ kControlAtReset;
  if (core.atomic_op == isa::AtomicOp::none) return value & ~bits(kAtomicTypeBit, kAtomicOpBit - 1);
  const std::uint64_t type = std::ranges::find(kAtomicTypes, core.atomic_type) - kAtomicTypes;
  const std::uint64_t op = std::ranges::find(kAtomicOps, core.atomic_op) - kAtomicOps;
  return (value & ~kAtomicBits) | type % 8 << kAtomicTypeBit | op << kAtomicOpBit;
}

/// The vendor's own calls for resetting leave the overflow bit at either value, so after them both are right.
void note_control(bool reset) {
  const std::uint64_t free_bits = kAtomicBits | (reset ? 1ULL << kFloatOverflowBit : 0);
  isa::modes().set(isa::CoreMode::control, ((isa::core().ctrl ^ isa::CoreState().ctrl) & ~free_bits) != 0);
}

void replace_control(std::uint64_t field, std::uint64_t replacement) {
  const std::uint64_t value = (control() & ~field) | (replacement & field);
  isa::CoreState& core = isa::core();
  core.ctrl = value ^ kControlAtReset;
  if ((field & kAtomicBits) != 0) {
    core.atomic_type = kAtomicTypes[value >> kAtomicTypeBit & 7];
    core.atomic_op =
        core.atomic_type == DType::none ? isa::AtomicOp::none : kAtomicOps[value >> kAtomicOpBit & 3];
    isa::modes().set(isa::CoreMode::atomic, core.atomic_op != isa::AtomicOp::none);
  }
  note_control(false);
  isa::spend(1);
}

std::uint64_t field_of(const char* api, int first_bit, int last_bit) {
  if (first_bit < 0 || first_bit > last_bit || last_bit > 63)
    breach(kBitRange, fmt::format("{}: startBit is {} and endBit is {}", api, first_bit, last_bit));
  return bits(first_bit, last_bit);
}

std::uint64_t writable_field(const char* api, int first_bit, int last_bit) {
  const std::uint64_t field = field_of(api, first_bit, last_bit);
  const Capabilities& has = isa::hardware();
  if ((field & ~has.writable_control) != 0) {
    breach(kWritableBits,
           fmt::format("{}<{}, {}>: the bits that {} lets a kernel write are {}", api, first_bit, last_bit,
                       ascsim::name(has.arch), has.writable_control_text));
  }
  return field;
}

std::uint64_t overflow_bit(const char* api, bool casts) {
  isa::require(&Capabilities::saturation_flags, api);
  return 1ULL << (casts ? kCastOverflowBit : kFloatOverflowBit);
}

}  // namespace

void reset_core_state() {
  isa::CoreState& core = isa::core();
  isa::set_mask_bits(~0ULL, ~0ULL);
  isa::set_counter_mode(false);
  isa::disable_atomic();
  core.atomic_type = DType::none;
  if (isa::hardware().resets_control) {
    core.deq_scale = kHalfOne;
    core.ctrl &= 1ULL << kFloatOverflowBit;
    note_control(true);
    isa::reset_loop_mode(true);
    isa::reset_loop_mode(false);
  }
  isa::spend(1);
}

std::int64_t read_control(int first_bit, int last_bit) {
  const std::uint64_t field = field_of("GetCtrlSpr", first_bit, last_bit);
  return static_cast<std::int64_t>((control() & field) >> first_bit);
}

void write_control(int first_bit, int last_bit, std::int64_t value) {
  const std::uint64_t field = writable_field("SetCtrlSpr", first_bit, last_bit);
  if (static_cast<std::uint64_t>(value) > field >> first_bit)
    breach(kBitRange,
           fmt::format("SetCtrlSpr: value is {}, outside its range of 0 to {}", value, field >> first_bit));
  replace_control(field, static_cast<std::uint64_t>(value) << first_bit);
}

void write_whole_control(std::uint64_t value) {
  const std::uint64_t changed = value ^ control();
  for (int bit = 0; bit < 64; ++bit) {
    if (changed >> bit & 1) writable_field("set_ctrl", bit, bit);
  }
  replace_control(changed, value);
}

void reset_control(int first_bit, int last_bit) {
  isa::require(&Capabilities::resets_control, "ResetCtrlSpr");
  replace_control(writable_field("ResetCtrlSpr", first_bit, last_bit), kControlAtReset);
  note_control(true);
}

void set_overflow(bool passes) {
  write_control(kFloatOverflowBit, kFloatOverflowBit, passes ? 1 : 0);
  note_control(true);
}

bool saturates(bool casts) { return (control() & overflow_bit("GetSaturationFlag", casts)) == 0; }

void set_saturation(bool casts, bool on) {
  replace_control(overflow_bit("SetSaturationFlag", casts), on ? 0 : ~0ULL);
}

std::uint32_t sub_block() { return isa::core().sub_block(); }
std::uint32_t sub_blocks() { return isa::core().sub_blocks(); }

bool runs_here(bool for_cube) {
  const isa::CoreState& core = isa::core();
  if (core.on_cube != for_cube && !core.mix.is_mixed()) {
    stop(Kind::unsupported,
         fmt::format("Async<EngineType::{}> is for a kind of core that this kernel does not start",
                     for_cube ? "AIC" : "AIV"),
         "declare the kernel __mix__(1, 2)");
  }
  return core.on_cube == for_cube;
}

std::int64_t system_cycle() {
  isa::spend(1);  // so that a loop which waits on the counter ends
  const ChipSpec& chip = active_chip();
  return static_cast<std::int64_t>(isa::scalar_time() * chip.scalar.system_counter_mhz / chip.clock_mhz);
}

// The documentation says only that the version is in hexadecimal. The architecture's digits are assumed.
std::uint32_t arch_version() {
  return std::stoi(std::to_string(static_cast<int>(isa::core().arch)), nullptr, 16);
}

std::uint32_t runtime_ub_bytes() {
  isa::require(&Capabilities::reports_ub_size, "GetRuntimeUBSize");
  return isa::core().ub_bytes;
}

void check_ub_size_call() {
  if (isa::in_kernel()) isa::require(&Capabilities::reports_ub_size, "GetUBSizeInBytes");
}

std::int64_t squeezed_bytes() {
  isa::require(&Capabilities::vector_registers, "GetSpr");
  if (isa::in_vf()) {
    breach(kReadOutside, "GetSpr cannot read AR inside a vector function, whose instructions have yet to run",
           "call it after the vector function");
  }
  return static_cast<std::int64_t>(isa::vector_results().squeezed_bytes);
}

void clear_squeezed_bytes() {
  isa::require(&Capabilities::vector_registers, "ClearSpr");
  if (isa::in_vf())
    breach(kClearOutside, "AscendC::ClearSpr is called inside a vector function", "call Reg::ClearSpr");
  const isa::VfScope scope;  // the register belongs to the vector pipe, so the write takes its turn there
  isa::reg::clear_ar();
}

std::uint8_t*& system_workspace() { return isa::block_local<SystemWorkspace>().address; }

void not_modelled(const char* api) { stop(Kind::unsupported, fmt::format("ascsim does not model {}", api)); }

}  // namespace ascsim::api
