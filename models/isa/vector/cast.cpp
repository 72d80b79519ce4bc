// Cast, Truncate and CastDequant.
#include <fmt/core.h>

#include <cmath>
#include <cstring>
#include <string>

#include "models/isa/fault.h"
#include "models/isa/hardware.h"
#include "models/isa/scalar.h"
#include "models/isa/vector/compound.h"
#include "models/isa/vector/enforce.h"
#include "models/isa/vector/lanewise.h"
#include "models/isa/vector/register_history.h"

namespace ascsim::isa {
namespace {

using namespace types;
using enum DType;
using numbers::Round;

/// Rounding modes, a bit each.
using Modes = std::uint8_t;
constexpr Modes only(Round mode) { return 1U << static_cast<int>(mode); }
constexpr Modes kNone = only(Round::none);
constexpr Modes kFive =
    only(Round::even) | only(Round::floor) | only(Round::ceil) | only(Round::away) | only(Round::trunc);
constexpr Modes kTapered = only(Round::away) | only(Round::hybrid);
constexpr const char* kModeNames[] = {"CAST_NONE",  "CAST_RINT",  "CAST_FLOOR", "CAST_CEIL",
                                      "CAST_ROUND", "CAST_TRUNC", "CAST_ODD",   "CAST_HYBRID"};

struct Conversion {
  DType from;
  TypeSet to;
  TypeSet extended;  // more results, with `Capabilities::extended_conversions`
  Modes modes;
};

// clang-format off
constexpr Conversion kConversions[] = {
  {f32,     {f16},         {},                 kFive | kNone | only(Round::odd)},
  {f32,     {bf16, f32, i16, i32, i64}, {},    kFive},
  {f32,     {},            {f8_e4m3, f8_e5m2}, only(Round::even)},
  {f32,     {},            {hif8},             kTapered},
  {f16,     {f32},         {},                 kNone},
  {f16,     {i4, i8, u8},  {},                 kFive | kNone},
  {f16,     {i16, i32},    {bf16},             kFive},
  {f16,     {},            {hif8},             kTapered},
  {bf16,    {f32},         {},                 kNone},
  {bf16,    {i32},         {f16, f4_e2m1, f4_e1m2}, kFive},
  {i32,     {f32},         {},                 kFive | kNone},
  {i32,     {f16},         {},                 0xff},  // scaled, whatever the mode
  {i32,     {i16, i64},    {u8, u16},          kNone},
  {i16,     {f16},         {},                 kFive | kNone},
  {i16,     {f32},         {i4, u8, i32, u32}, kNone},
  {i8,      {f16},         {i16, i32},         kNone},
  {u8,      {f16},         {u16, u32},         kNone},
  {i4,      {f16},         {i16, bf16},        kNone},
  {i64,     {i32},         {},                 kNone},
  {i64,     {f32},         {f64},              kFive},
  {u16,     {},            {u8, u32},          kNone},
  {u32,     {},            {u8, i16, u16},     kNone},
  {f64,     {},            {bf16, f32},        kFive},
  {f64,     {},            {i32, i64},         only(Round::trunc)},
  {hif8,    {},            {f16, f32},         kNone},
  {f8_e4m3, {},            {f32},              kNone},
  {f8_e5m2, {},            {f32},              kNone},
  {f4_e2m1, {},            {bf16},             kNone},
  {f4_e1m2, {},            {bf16},             kNone},
  {c32,     {},            {c64},              kNone},
  {c64,     {},            {c32},              kFive | kNone | only(Round::odd)},
  {c64,     {},            {c64},              kFive},
};
// clang-format on

constexpr TypeSet sources(Arch arch) {
  TypeSet all;
  for (const Conversion& conversion : kConversions) {
    if (capabilities(arch).extended_conversions || !conversion.to.empty())
      all = all | TypeSet{conversion.from};
  }
  return all;
}

const Definition& kCast = define({"Cast", "vconv", "dst = src, converted and rounded", Unit::vector,
                                  CostClass::cast, sources(Arch::dav_2201), sources(Arch::dav_3510)});
const Definition& kTruncate = define({"Truncate",
                                      "vtrc",
                                      "dst = src, rounded to a whole number",
                                      Unit::vector,
                                      CostClass::cast_integer,
                                      {},
                                      kFloat | kBfloat});
const Definition& kCastDequant = define({"CastDequant", "vconv_deq", "dst = src * scale + offset, narrowed",
                                         Unit::vector, CostClass::cast_integer, kSigned, kSigned});

const Constraint& kRoundingMode =
    constrain({.calls = "Cast, Truncate", .rule = "The rounding mode is one that the pair of types has"});
const Constraint& kWholeBytes =
    constrain({.calls = "Cast",
               .rule = "With 4-bit elements, the count or mask takes both elements of a byte or neither"});
const Constraint& kHalfScale =
    constrain({.calls = "Cast, CastDequant, AddDeqRelu",
               .rule = "From int32_t to half, the call follows SetDeqScale with a half"});
const Constraint& kOwnHalfScale = constrain(
    {.calls = "Cast, CastDequant, AddDeqRelu",
     .rule =
         "From int32_t to half, the call does not rely on the scale of 1 that a TPipe or InitSocState leaves",
     .kind = Kind::non_portable,
     .breach = Breach::warning,
     .only_on = Arch::dav_3510});
const Constraint& kQuantisingScale =
    constrain({.calls = "CastDequant",
               .rule = "From int16_t, the call follows SetDeqScale with a tensor if isVecDeq is true, and "
                       "with a float, an offset and a signMode if not"});
const Constraint& kSignMode =
    constrain({.calls = "CastDequant", .rule = "dst holds int8_t if signMode is true, and uint8_t if not"});
const Constraint& kOffsetBits = constrain(
    {.calls = "SetDeqScale", .rule = "An offset fits nine bits: -256 to 255", .breach = Breach::warning});
const Constraint& kTableType = constrain({.calls = "SetDeqScale", .rule = "vdeq holds uint64_t"});
const Constraint& kTableAligned = constrain(
    {.calls = "SetDeqScale", .rule = "vdeq starts on a 32-byte boundary", .kind = Kind::misaligned});

using Scale = RegisterHistory::Scale;

std::string names_of(Modes modes) {
  std::string names;
  for (std::size_t mode = 0; mode < std::size(kModeNames); ++mode) {
    if ((modes >> mode & 1) != 0) names += fmt::format("{}{}", names.empty() ? "" : ", ", kModeNames[mode]);
  }
  return names;
}

void check_mode(const char* api, DType from, DType to, Round mode, Modes modes) {
  if ((modes & only(mode)) != 0) return;
  breach(kRoundingMode,
         fmt::format("{} from {} to {} has no mode {}", api, name(from), name(to),
                     kModeNames[static_cast<int>(mode)]),
         "use " + names_of(modes));
}

const Conversion& conversion_of(DType from, DType to) {
  for (const Conversion& conversion : kConversions) {
    if (conversion.from != from) continue;
    if (conversion.to.contains(to) || (hardware().extended_conversions && conversion.extended.contains(to)))
      return conversion;
  }
  stop_for_types(kCast, from, to);
}

/// A Cast from float to float that turns -0 into +0.
void whole_floats(void* dst, const void* a, const void*, const void*, std::size_t count, lanes::Flags flags) {
  const float zero = 0;
  lanes::find(lanes::Op::add, f32)(dst, a, &zero, nullptr, count, lanes::kScalar);
  lanes::find(lanes::Op::integral, f32)(dst, dst, nullptr, nullptr, count, flags);
}

void whole_complex(void* dst, const void* a, const void*, const void*, std::size_t count,
                   lanes::Flags flags) {
  lanes::find(lanes::Op::integral, f32)(dst, a, nullptr, nullptr, 2 * count, flags);
}

class Convert : public Lanewise {
 public:
  Convert(const Definition& definition, const Extent& extent, lanes::Kernel kernel, Round mode,
          const Argument& dst, const Argument& src, const Argument& scale)
      : Lanewise(definition, src.type, extent, kernel,
                 lanes::rounding(mode) | lanes::conversion_flags(core(), dst.type), dst,
                 {{&src, "src"}, {}, {&scale}}) {
    if (repeats_.count() == 0 || (bits_of(src.type) != 4 && bits_of(dst.type) != 4)) return;
    for (const std::uint64_t word : repeats_.mask(repeats_.count() - 1).words) {
      if (((word ^ word >> 1) & 0x5555'5555'5555'5555) == 0) continue;
      breach(kWholeBytes, "Cast: the count or mask splits a byte that holds two 4-bit elements",
             "convert an even number of elements");
      return;
    }
  }
};

void convert(const Definition& definition, const Extent& extent, lanes::Kernel kernel, Round mode,
             const Argument& dst, const Argument& src) {
  const Argument scale{.kind = Argument::Kind::value, .type = u8, .value = core().deq_scale};
  issue(std::make_unique<Convert>(definition, extent, kernel, mode, dst, src, scale));
}

constexpr std::uint32_t kFactors = 16;
constexpr std::uint32_t kTableBytes = kFactors * sizeof(std::uint64_t);

/// Each block of 16 int16_t becomes half a block of 8-bit results.
class Quantise : public RepeatInstruction, public ReservedUbUse {
 public:
  Quantise(const Extent& extent, const Argument& dst, const Argument& src, bool per_lane, bool upper_half)
      : RepeatInstruction(kCastDequant, src.type, extent),
        src_(declare(Mode::read, "src", src.strided, 16)),
        dst_{dst.strided.place.offset + (upper_half ? kFactors : 0), 16,
             dst.strided.block_stride * kBlockBytes, dst.strided.repeat_stride * kBlockBytes},
        factor_(core().deq_scale),
        per_lane_(per_lane) {
    if (repeats_.count() == 0) return;
    if (!repeats_.count_form()) reserved_with_registers = kReservedUbBytes;
    Layout blocks = dst_;
    blocks.offset = dst.strided.place.offset;
    check_block_stride(blocks);
    check_overlap(blocks, src_, "src");
    if (per_lane) access(Mode::read, "the table of SetDeqScale", UbRef::at(table()), {.bytes = kTableBytes});
    work_.add({dst.strided.place.offset, dst.strided.block_stride, dst.strided.repeat_stride, Mode::write});
    const std::uint32_t last = repeats_.count() - 1;
    declare_results(dst.strided.place, 0, last);
    declare_results(dst.strided.place, last, 1);
  }

  void execute(Memory& memory) const override {
    std::uint64_t factors[kFactors];
    std::fill_n(factors, kFactors, factor_);
    if (per_lane_ && repeats_.count() != 0) std::memcpy(factors, memory.ub + table(), kTableBytes);
    std::int16_t values[kVectorBytes / 2];
    for (std::uint32_t repeat = 0; repeat < repeats_.count(); ++repeat) {
      src_.load(memory.ub, repeats_, repeat, values);
      for (std::uint32_t lane = 0; lane < std::size(values); ++lane) {
        if (repeats_.mask(repeat).test(lane))
          memory.ub[result_at(repeat, lane)] = quantise(values[lane], factors[lane % kFactors]);
      }
    }
  }

 private:
  static std::uint8_t quantise(std::int16_t value, std::uint64_t factor) {
    // The scale keeps ten bits of its mantissa, and the offset has nine bits.
    const double scale = numbers::as_float(factor & 0xffff'e000);
    const auto offset = static_cast<double>(static_cast<std::int64_t>(factor << 18) >> 55);
    const double least = (factor >> 46 & 1) != 0 ? -128 : 0;
    const double result = std::clamp(std::nearbyint(value * scale + offset), least, least + 255);
    return std::isnan(result) ? 0 : static_cast<std::uint8_t>(static_cast<int>(result));
  }

  std::uint32_t table() const { return (factor_ & 0x3fff) * kBlockBytes; }
  std::uint32_t result_at(std::uint32_t repeat, std::uint32_t lane) const {
    return dst_.at(repeat, lane - lane % kFactors) + lane % kFactors;
  }

  void declare_results(UbRef place, std::uint32_t first, std::uint32_t count) {
    repeats_.mask(first).for_each_run([&](std::uint32_t lane, std::uint32_t lanes) {
      for (const std::uint32_t end = lane + lanes; lane < end; lane += lanes) {
        lanes = std::min(end - lane, kFactors - lane % kFactors);
        access(Mode::write, "dst", place,
               {result_at(first, lane) - place.offset, lanes, count, dst_.repeat_stride});
      }
    });
  }

  Layout src_;
  Layout dst_;
  std::uint64_t factor_;
  bool per_lane_;
};

Scale scale_form() {
  const RegisterHistory& history = register_history();
  return history.scale_bits == core().deq_scale ? history.scale : Scale::unset;
}

void set_scale(Scale form, std::uint64_t bits, std::uint16_t signed_lanes = 0) {
  RegisterHistory& history = register_history();
  history.scale = form;
  history.scale_bits = core().deq_scale = bits;
  history.signed_lanes = signed_lanes;
}

[[gnu::cold]] void report_scale(const Constraint& constraint, const char* api, Scale needed) {
  constexpr const char* kArguments[] = {"", "a half", "a float, an offset and a signMode", "a tensor"};
  const Scale found = scale_form();
  const char* const arguments = kArguments[static_cast<int>(needed)];
  breach(constraint,
         fmt::format("{} takes its scale from SetDeqScale with {}, but {}", api, arguments,
                     found == Scale::unset
                         ? "the kernel has not called that"
                         : fmt::format("the last call had {}", kArguments[static_cast<int>(found)])),
         fmt::format("call SetDeqScale with {} first", arguments));
}

void require_factors(DType dst, bool per_lane) {
  const Scale needed = per_lane ? Scale::table : Scale::factor;
  if (scale_form() != needed) return report_scale(kQuantisingScale, kCastDequant.api, needed);
  if (register_history().signed_lanes == (dst == i8 ? UINT16_MAX : 0)) return;
  breach(kSignMode, fmt::format("CastDequant: dst holds {}, but SetDeqScale was given a signMode of {}",
                                name(dst), dst != i8));
}

std::uint64_t factor_of(float scale, std::int16_t offset, bool is_signed) {
  enforce::range(kOffsetBits, "SetDeqScale", "offset", offset, -256, 255);
  return numbers::bits(scale) | (offset & 0x1ffULL) << 37 | std::uint64_t{is_signed} << 46;
}

}  // namespace

void cast(Extent extent, Argument dst, Argument src, Round mode) {
  check_mode("Cast", src.type, dst.type, mode, conversion_of(src.type, dst.type).modes);
  for (const DType type : {src.type, dst.type}) {
    if (kComplex.contains(type) || type == f64) require_count_form(kCast, extent, type);
  }
  lanes::Kernel kernel = lanes::find_conversion(src.type, dst.type);
  if (src.type == i32 && dst.type == f16) {
    require_half_scale(kCast.api);
    kernel = dequantise_kernel();
  }
  if (src.type == dst.type && mode != Round::none) {
    kernel = src.type == c64                         ? whole_complex
             : hardware().rounding_keeps_signed_zero ? lanes::find(lanes::Op::integral, f32)
                                                     : whole_floats;
  }
  convert(kCast, extent, kernel, mode, dst, src);
}

void truncate(Extent extent, Argument dst, Argument src, Round mode) {
  check_mode("Truncate", src.type, dst.type, mode, kFive);
  const Input inputs[3] = {{&src, "src"}};
  issue(std::make_unique<Lanewise>(kTruncate, src.type, extent, lanes::find(lanes::Op::integral, src.type),
                                   lanes::rounding(mode) | lanes::arithmetic_flags(core(), src.type), dst,
                                   inputs));
}

void cast_dequantise(Extent extent, Argument dst, Argument src, bool per_lane, bool upper_half) {
  if (src.type == i32 && dst.type == f16) {
    require_half_scale(kCastDequant.api);
    return convert(kCastDequant, extent, dequantise_kernel(), Round::even, dst, src);
  }
  if (src.type != i16 || !kBytes.contains(dst.type)) stop_for_types(kCastDequant, src.type, dst.type);
  require_factors(dst.type, per_lane);
  issue(std::make_unique<Quantise>(extent, dst, src, per_lane, upper_half));
}

void require_half_scale(const char* api) {
  constexpr std::uint64_t kHalfOne = 0x3c00;
  const Scale form = scale_form();
  if (form == Scale::half) return;
  report_scale(form == Scale::unset && core().deq_scale == kHalfOne ? kOwnHalfScale : kHalfScale, api,
               Scale::half);
}

void set_half_scale(std::uint16_t bits) { set_scale(Scale::half, bits); }

void set_dequantisation(float scale, std::int16_t offset, bool is_signed) {
  set_scale(Scale::factor, factor_of(scale, offset, is_signed), is_signed ? UINT16_MAX : 0);
}

void set_dequantisation(UbRef table, DType type, const float* scales, const std::int16_t* offsets,
                        const bool* is_signed) {
  if (type != u64) breach(kTableType, fmt::format("SetDeqScale: vdeq holds {}", name(type)));
  if (table.offset % kBlockBytes != 0) {
    breach(kTableAligned,
           fmt::format("SetDeqScale: vdeq starts at UB {:#x}, which is not a multiple of 32", table.offset));
  }
  const LibraryCall call("SetDeqScale");
  std::uint16_t signed_lanes = 0;
  for (std::uint32_t i = 0; i < kFactors; ++i) {
    const std::uint64_t factor = factor_of(scales[i], offsets[i], is_signed[i]);
    std::memcpy(access_ub(table + i * sizeof factor, sizeof factor, Mode::write), &factor, sizeof factor);
    signed_lanes |= is_signed[i] ? 1U << i : 0;
  }
  set_scale(Scale::table, table.offset / kBlockBytes, signed_lanes);
}

std::uint32_t cast_scalar(float value, DType to, Round mode) {
  if (in_kernel())
    check_mode("A scalar Cast", f32, to, mode, to == f16 ? only(Round::odd) : kFive & ~only(Round::trunc));
  std::uint32_t result = 0;
  lanes::find_conversion(f32, to)(&result, &value, nullptr, nullptr, 1,
                                  lanes::rounding(mode) | (to == i32 ? lanes::kSaturate : 0));
  return result;
}

}  // namespace ascsim::isa
