#include "models/isa/movement/data_copy.h"

#include <fmt/core.h>

#include <optional>
#include <utility>

#include "models/isa/cube/copies.h"
#include "models/isa/fault.h"
#include "models/isa/issuer.h"
#include "models/isa/movement/pitched_copy.h"
#include "models/isa/movement/transfer.h"
#include "models/isa/vector/enforce.h"

namespace ascsim::isa {
namespace {

const Definition& define_copy(const char* api, const char* mnemonic, const char* summary, Unit unit) {
  const CostClass cost = unit == Unit::vector ? CostClass::copy : CostClass::transfer;
  return define({api, mnemonic, summary, unit, cost, TypeSet::any(), TypeSet::any()});
}

const Definition& kLoad = define_copy("DataCopy", "MOV_OUT_TO_UB", "GM to UB in whole blocks", Unit::mte2);
const Definition& kStore = define_copy("DataCopy", "MOV_UB_TO_OUT", "UB to GM in whole blocks", Unit::mte3);
const Definition& kLocal = define_copy("DataCopy", "MOV_UB_TO_UB", "UB to UB in whole blocks", Unit::vector);
const Definition& kPaddedLoad = define_copy("DataCopyPad", "MOV_OUT_TO_UB_ALIGN",
                                            "GM to UB, any length, padded to whole blocks", Unit::mte2);
const Definition& kPaddedStore =
    define_copy("DataCopyPad", "MOV_UB_TO_OUT_ALIGN", "UB to GM, any length", Unit::mte3);

constexpr std::int64_t kMaxBursts = 4095;
constexpr std::int64_t kMaxUbField = (1 << 21) - 1;
constexpr std::int64_t kMaxGmField = (1LL << 40) - 1;

const Constraint& kWholeBlocks = constrain({.calls = "DataCopy",
                                            .rule = "A count is a multiple of 32 bytes; the rest is left out",
                                            .breach = Breach::warning});
const Constraint& kBursts = constrain({.calls = "DataCopy, DataCopyPad",
                                       .rule = "blockCount is at most 4095, and blockLen is below 2^21",
                                       .breach = Breach::stop});
const Constraint& kWholeElements = constrain(
    {.calls = "DataCopyPad", .rule = "blockLen is a multiple of the element size", .breach = Breach::stop});
const Constraint& kGaps =
    constrain({.calls = "DataCopyPad",
               .rule = "Strides fit 32 bits on dav-2201. On dav-3510, one in UB fits 16 bits and one in GM "
                       "40, and a load may step back by at most blockLen",
               .breach = Breach::stop});
const Constraint& kPaddingLength =
    constrain({.calls = "DataCopyPad",
               .rule = "leftPadding and rightPadding are each at most 32 bytes",
               .breach = Breach::stop});
const Constraint& kPaddingValue =
    constrain({.calls = "DataCopyPad", .rule = "paddingValue fits an element, and is 0 for 64-bit elements"});
const Constraint& kPresetType =
    constrain({.calls = "SetPadValue", .rule = "The value has the type of the DataCopyPad that uses it"});
const Constraint& kPresetPosition =
    constrain({.calls = "SetPadValue", .rule = "pos is VECIN, VECOUT or MAX"});
const Constraint& kLoopRanges =
    constrain({.calls = "SetLoopModePara",
               .rule = "Sizes and strides in UB are below 2^21, and strides in GM below 2^40",
               .breach = Breach::stop,
               .only_on = Arch::dav_3510});
const Constraint& kLoopStrides = constrain({.calls = "SetLoopModePara",
                                            .rule = "A stride in UB is a multiple of 32",
                                            .kind = Kind::misaligned,
                                            .only_on = Arch::dav_3510});
const Constraint& kLoopStart =
    constrain({.calls = "SetLoopModePara",
               .rule = "A copy in loop mode starts on a 32-byte boundary in GM too",
               .kind = Kind::misaligned,
               .breach = Breach::warning,
               .only_on = Arch::dav_3510});
const Constraint& kPitches = constrain({.calls = "asc_copy_gm2ub, asc_copy_ub2gm and their _align forms",
                                        .rule = "The stride in UB is len_burst or a multiple of 32",
                                        .kind = Kind::misaligned,
                                        .only_on = Arch::dav_3510});

/// The special registers of the transfer engines.
struct MteRegisters {
  struct LoopMode {
    Loop inner;
    Loop outer;
  };
  LoopMode load;
  LoopMode store;
  std::optional<std::uint64_t> pad_value;
  DType pad_type = DType::none;
  bool pad_value_used = false;
};

constexpr CoreMode loop_of(bool into_ub) { return into_ub ? CoreMode::load_loop : CoreMode::store_loop; }

Nest looped(Nest nest, GmRef gm, bool into_ub) {
  issuer().modes.use(loop_of(into_ub));
  const MteRegisters& registers = block_local<MteRegisters>();
  const MteRegisters::LoopMode& mode = into_ub ? registers.load : registers.store;
  const auto skew = reinterpret_cast<std::uintptr_t>(gm.address) % kBlockBytes;
  if (skew != 0 && mode.inner.count * mode.outer.count > 1 && !enforce::raw_call()) {
    breach(kLoopStart,
           fmt::format("loop mode is on, but the copy starts {} bytes past a multiple of 32 in GM", skew));
  }
  nest.loops[1] = mode.inner;
  nest.loops[2] = mode.outer;
  return nest;
}

Nest whole_blocks(DType type, std::uint64_t bytes) {
  if (const std::uint64_t rest = bytes % kBlockBytes; rest != 0) {
    breach(kWholeBlocks,
           fmt::format(
               "DataCopy: a count of {} is {} bytes, which is rounded down to whole 32-byte blocks, so the "
               "last {} bytes are not copied",
               bytes * 8 / bits_of(type), bytes, rest),
           "round the count up to whole blocks or, between GM and UB, use DataCopyPad");
    bytes -= rest;
  }
  return {bytes};
}

Nest whole_blocks(const Bursts& bursts) {
  enforce::range(kBursts, "DataCopy", "blockCount", bursts.count, 0, kMaxBursts);
  const std::uint64_t length = bursts.length;
  return {
      length * kBlockBytes,
      {Loop{bursts.count, (length + bursts.src_gap) * kBlockBytes, (length + bursts.dst_gap) * kBlockBytes}}};
}

void load_blocks(UbRef dst, GmRef src, DType type, const Nest& nest) {
  if (!dst.in_ub()) return cube::copy(dst, src, type, nest);
  issue_load(kLoad, type, dst, src, looped(nest, src, true), size_of(type));
}

void store_blocks(GmRef dst, UbRef src, DType type, const Nest& nest) {
  if (!src.in_ub()) return cube::copy(dst, src, type, nest);
  issue_store(kStore, type, dst, src, looped(nest, dst, false), size_of(type));
}

/// Bytes from one run's start to the next one's.
struct Pitches {
  std::uint64_t gm = 0;
  std::uint64_t ub = 0;
};

/// Checks the arguments of DataCopyPad. `padded` is a run's length in UB.
Pitches pitches(DType type, const Bursts& bursts, bool into_ub, bool compact, std::uint64_t padded) {
  constexpr const char* kApi = "DataCopyPad";
  if (compact) require(&Capabilities::pitched_copies, "DataCopyPad", kNoSuchCopy, "PaddingMode::Compact");
  enforce::range(kBursts, kApi, "blockCount", bursts.count, 0, kMaxBursts);
  enforce::range(kBursts, kApi, "blockLen", bursts.length, 0, kMaxUbField);
  if (bursts.length % size_of(type) != 0) {
    breach(kWholeElements,
           fmt::format("DataCopyPad: blockLen is {} bytes, which is not whole elements of {}", bursts.length,
                       name(type)),
           "blockLen counts bytes: multiply the element count by sizeof(T)");
  }
  if (bursts.count <= 1) return {};

  std::int64_t gm_gap = into_ub ? bursts.src_gap : bursts.dst_gap;
  std::int64_t ub_gap = into_ub ? bursts.dst_gap : bursts.src_gap;
  const char* gm_name = into_ub ? "srcStride" : "dstStride";
  const char* ub_name = into_ub ? "dstStride" : "srcStride";
  const bool wide = hardware().pitched_copies;
  const std::int64_t lowest = wide && into_ub ? -std::int64_t{bursts.length} : 0;
  enforce::range(kGaps, kApi, gm_name, gm_gap, lowest, wide ? kMaxGmField : UINT32_MAX);
  const std::uint64_t gm = bursts.length + gm_gap;
  if (compact) return {gm, bursts.length};
  enforce::range(kGaps, kApi, ub_name, ub_gap, 0, wide ? UINT16_MAX : UINT32_MAX);
  return {gm, padded + ub_gap * kBlockBytes};
}

void check_padding_value(DType type, std::uint64_t value) {
  const std::uint32_t bits = 8 * size_of(type);
  if (bits == 64)
    return breach(kPaddingValue, fmt::format("DataCopyPad: paddingValue must be 0 for {}", name(type)));
  // A negative number arrives with its sign extended.
  if (value >> bits == 0 || ~value >> (bits - 1) == 0) return;
  breach(kPaddingValue,
         fmt::format("DataCopyPad: paddingValue is {:#x}, which does not fit {}", value, name(type)));
}

Fill fill_for(DType type, const Bursts& bursts, const Padding& padding, bool compact) {
  const std::uint32_t size = size_of(type);
  Fill fill{.last_run_only = compact};
  std::uint32_t right = 0;
  if (!compact) {
    enforce::range(kPaddingLength, "DataCopyPad", "leftPadding", padding.left, 0, kBlockBytes / size);
    enforce::range(kPaddingLength, "DataCopyPad", "rightPadding", padding.right, 0, kBlockBytes / size);
    fill.left = padding.left * size;
    right = padding.right * size;
  }
  const std::uint64_t used = fill.left + std::uint64_t{bursts.length} * (compact ? bursts.count : 1);
  fill.right = static_cast<std::uint32_t>(round_up(used + right, kBlockBytes) - used);

  const bool asked = fill.left != 0 || right != 0;
  MteRegisters& registers = block_local<MteRegisters>();
  if (padding.has_value && (asked || hardware().pad_value_ends_block)) {
    fill.value = padding.value;
    if (fill.value != 0 && fill.left + fill.right != 0) check_padding_value(type, fill.value);
  } else if (!padding.has_value && registers.pad_value) {
    fill.value = *registers.pad_value;
    // A later copy that merely completes its last block does not rely on the value.
    const bool relied_on =
        fill.left + fill.right != 0 && (!std::exchange(registers.pad_value_used, true) || asked);
    if (relied_on && fill.value != 0 && registers.pad_type != DType::none && registers.pad_type != type) {
      breach(kPresetType, fmt::format("DataCopyPad pads {} with the value of SetPadValue, which was given {}",
                                      name(type), name(registers.pad_type)));
    }
  } else {
    fill.with = asked ? Fill::With::undefined : Fill::With::first_element;
  }
  return fill;
}

void check_loop(const char* which, const Loop& loop, bool into_ub) {
  const auto check = [&](const char* field, std::uint64_t value, std::int64_t limit) {
    enforce::range(kLoopRanges, "SetLoopModePara", fmt::format("{}{}", which, field).c_str(), value, 0,
                   limit);
  };
  check("Size", loop.count, kMaxUbField);
  check("SrcStride", loop.src_stride, into_ub ? kMaxGmField : kMaxUbField);
  check("DstStride", loop.dst_stride, into_ub ? kMaxUbField : kMaxGmField);
  const std::uint64_t ub_stride = into_ub ? loop.dst_stride : loop.src_stride;
  if (loop.count > 1 && ub_stride % kBlockBytes != 0) {
    breach(kLoopStrides,
           fmt::format("SetLoopModePara: {}{}Stride is {}, but a stride in UB must be a multiple of 32",
                       which, into_ub ? "Dst" : "Src", ub_stride));
  }
}

/// Checks the arguments of a pitched copy. Returns whether its runs are compact.
bool check_pitched(std::uint32_t length, const Loop& runs, std::uint64_t ub_stride) {
  enforce::range(kBursts, "DataCopyPad", "n_burst", static_cast<std::int64_t>(runs.count), 0, kMaxBursts);
  enforce::range(kBursts, "DataCopyPad", "len_burst", length, 0, kMaxUbField);
  const bool compact = runs.count > 1 && ub_stride == length;
  if (runs.count > 1 && !compact && ub_stride % kBlockBytes != 0) {
    breach(kPitches,
           fmt::format("the stride in UB is {}, which is neither a multiple of 32 nor len_burst", ub_stride));
  }
  return compact;
}

MteRegisters::LoopMode& loop_mode(const char* api, bool into_ub) {
  require(&Capabilities::copy_loops, api, kNoSuchCopy);
  MteRegisters& registers = block_local<MteRegisters>();
  return into_ub ? registers.load : registers.store;
}

}  // namespace

void data_copy(UbRef dst, GmRef src, DType type, std::uint64_t bytes) {
  load_blocks(dst, src, type, whole_blocks(type, bytes));
}

void data_copy(GmRef dst, UbRef src, DType type, std::uint64_t bytes) {
  store_blocks(dst, src, type, whole_blocks(type, bytes));
}

void data_copy(UbRef dst, UbRef src, DType type, std::uint64_t bytes) {
  if (!dst.in_ub() || !src.in_ub()) return cube::copy(dst, src, type, whole_blocks(type, bytes));
  issue_local_copy(kLocal, type, dst, src, whole_blocks(type, bytes));
}

void data_copy(UbRef dst, GmRef src, DType type, const Bursts& bursts) {
  load_blocks(dst, src, type, whole_blocks(bursts));
}

void data_copy(GmRef dst, UbRef src, DType type, const Bursts& bursts) {
  store_blocks(dst, src, type, whole_blocks(bursts));
}

void data_copy(UbRef dst, UbRef src, DType type, const Bursts& bursts) {
  if (!dst.in_ub() || !src.in_ub()) return cube::copy(dst, type, src, type, bursts);
  issue_local_copy(kLocal, type, dst, src, whole_blocks(bursts));
}

void data_copy_pad(UbRef dst, GmRef src, DType type, const Bursts& bursts, const Padding& padding,
                   bool compact) {
  const Fill fill = fill_for(type, bursts, padding, compact);
  const Pitches pitch =
      pitches(type, bursts, true, compact, std::uint64_t{bursts.length} + fill.left + fill.right);
  const Nest nest{bursts.length, {Loop{bursts.count, pitch.gm, pitch.ub}}};
  if (!dst.in_ub()) return cube::copy_padded(dst, src, type, nest, fill);
  issue_load(kPaddedLoad, type, dst, src, looped(nest, src, true), 1, fill);
}

void data_copy_pad(GmRef dst, UbRef src, DType type, const Bursts& bursts, bool compact) {
  const Pitches pitch = pitches(type, bursts, false, compact, round_up(bursts.length, kBlockBytes));
  const Nest nest{bursts.length, {Loop{bursts.count, pitch.ub, pitch.gm}}};
  issue_store(kPaddedStore, type, dst, src, looped(nest, dst, false), 1);
}

void data_copy_pitched(UbRef dst, GmRef src, DType type, std::uint32_t length, const Loop& runs,
                       const Padding& padding, bool constant_padding) {
  const bool compact = check_pitched(length, runs, runs.dst_stride);
  Fill fill = fill_for(type, {static_cast<std::uint32_t>(runs.count), length}, padding, compact);
  if (!constant_padding) fill.with = Fill::With::first_element;
  issue_load(kPaddedLoad, type, dst, src, looped({length, {runs}}, src, true), 1, fill);
}

void data_copy_pitched(GmRef dst, UbRef src, DType type, std::uint32_t length, const Loop& runs) {
  check_pitched(length, runs, runs.src_stride);
  issue_store(kPaddedStore, type, dst, src, looped({length, {runs}}, dst, false), 1);
}

void set_pad_value(std::uint64_t value, DType type, bool for_ub) {
  if (!for_ub) breach(kPresetPosition, "SetPadValue does not take this position");
  MteRegisters& registers = block_local<MteRegisters>();
  registers.pad_value = value;
  registers.pad_type = type;
  registers.pad_value_used = false;
}

void set_loop_mode(bool into_ub, const Loop& inner, const Loop& outer) {
  loop_mode("SetLoopModePara", into_ub) = {inner, outer};
  modes().set(loop_of(into_ub), inner.count != 1 || outer.count != 1);
  check_loop("loop1", inner, into_ub);
  check_loop("loop2", outer, into_ub);
}

void reset_loop_mode(bool into_ub) {
  loop_mode("ResetLoopModePara", into_ub) = {};
  modes().set(loop_of(into_ub), false);
}

}  // namespace ascsim::isa
