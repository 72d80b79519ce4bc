#include "ascsim/c_api/movement.h"

#include <fmt/core.h>

#include <utility>

#include "ascsim/api/narrow.h"
#include "ascsim/api/system.h"
#include "models/isa/issuer.h"
#include "models/isa/movement/pitched_copy.h"
#include "models/isa/movement/shaped_copy.h"
#include "models/isa/vector/enforce.h"
#include "sim/library/c_api/scope.h"

namespace ascsim::c_api {
namespace {

using isa::Breach;
using isa::constrain;
using isa::Constraint;

const Constraint& kSomeBursts = constrain(
    {.calls = "asc_copy_gm2ub, asc_copy_ub2gm, asc_copy_ub2ub, their _align forms, asc_ndim_copy_gm2ub",
     .rule = "n_burst, len_burst and the size of each loop are not 0"});
const Constraint& kWholeBlocks = constrain({.calls = "asc_copy_gm2ub, asc_copy_ub2gm and their _align forms",
                                            .rule = "A size is a multiple of 32 bytes",
                                            .breach = Breach::warning,
                                            .only_on = Arch::dav_3510});
const Constraint& kWholeElements =
    constrain({.calls = "asc_copy_gm2ub_align, asc_copy_ub2gm_align, asc_ndim_copy_gm2ub",
               .rule = "The address in GM is a multiple of the element size",
               .kind = Kind::misaligned});
const Constraint& kAxesStart = constrain({.calls = "asc_ndim_copy_gm2ub",
                                          .rule = "dst starts on a 32-byte boundary",
                                          .kind = Kind::misaligned,
                                          .breach = Breach::warning,
                                          .only_on = Arch::dav_3510});
const Constraint& kAxisStride = constrain({.calls = "asc_set_ndim_loop0_stride and its like",
                                           .rule = "dst_stride is below 2^20",
                                           .breach = Breach::stop,
                                           .only_on = Arch::dav_3510});
const Constraint& kPadType = constrain({.calls = "asc_set_ndim_pad_value",
                                        .rule = "The value has the type of the copy that uses it",
                                        .only_on = Arch::dav_3510});

/// The C API sets one field at a time of what the instructions take whole.
struct Loops {
  isa::Loop of[2][2];  // by route; inner, then outer
};

struct Axes {
  isa::NdDma shape;
  DType pad_type = DType::none;
};

isa::GmRef gm(const Ends& ends) {
  return {ends.route == Route::gm2ub ? const_cast<void*>(ends.src) : ends.dst, ends.bypass_l2};
}

/// An atomic store takes its type from the atomic mode, and most of these calls have none of their own.
DType type_of(const Ends& ends) {
  const isa::CoreState& core = isa::core();
  return ends.route == Route::ub2gm && core.atomic_op != isa::AtomicOp::none ? core.atomic_type : ends.type;
}

template <class Extent>
void issue_blocks(const Scope& in, const Ends& ends, const Extent& extent) {
  switch (ends.route) {
    case Route::gm2ub: return isa::data_copy(in.ub(ends.dst), gm(ends), ends.type, extent);
    case Route::ub2gm: return isa::data_copy(gm(ends), in.ub(ends.src), type_of(ends), extent);
    case Route::ub2ub: return isa::data_copy(in.ub(ends.dst), in.ub(ends.src), ends.type, extent);
  }
}

void require_some(CallInfo call, const char* argument, std::uint64_t value) {
  if (value == 0)
    breach(kSomeBursts, fmt::format("{}: {} is 0", call.name, argument),
           "skip the call when it has nothing to copy");
}

void require_bursts(CallInfo call, std::uint64_t count, std::uint64_t length) {
  require_some(call, "n_burst", count);
  require_some(call, "len_burst", length);
}

void require_whole_elements(CallInfo call, const Ends& ends) {
  const auto skew = reinterpret_cast<std::uintptr_t>(gm(ends).address) % size_of(ends.type);
  if (skew == 0) return;
  breach(kWholeElements, fmt::format("{}: the address in GM is {} bytes past a multiple of {}", call.name,
                                     skew, size_of(ends.type)));
}

/// The fields of a copy in whole blocks have 16 bits. A gap counts only between runs.
isa::Bursts in_16_bits(const isa::Bursts& bursts) {
  const auto gap = [&](std::int64_t value) {
    return bursts.count > 1 ? api::narrow<std::uint16_t>("a gap or stride", value, Severity::error) : 0;
  };
  return {bursts.count, api::narrow<std::uint16_t>("len_burst", bursts.length, Severity::error),
          gap(bursts.src_gap), gap(bursts.dst_gap)};
}

void issue_pitched(CallInfo call, const Ends& ends, std::uint32_t length, const isa::Loop& runs,
                   const isa::Padding& padding, bool constant_padding) {
  const Scope in(call, &Capabilities::pitched_copies);
  require_whole_elements(call, ends);
  if (ends.route == Route::gm2ub) {
    isa::data_copy_pitched(in.ub(ends.dst), gm(ends), ends.type, length, runs, padding, constant_padding);
  } else {
    isa::data_copy_pitched(gm(ends), in.ub(ends.src), type_of(ends), length, runs);
  }
}

bool has_pitches(const Ends& ends) { return ends.route != Route::ub2ub && isa::hardware().pitched_copies; }

template <class Change>
void change_loops(CallInfo call, Route route, Change change) {
  const Scope in(call, &Capabilities::copy_loops);
  isa::Loop* const loops = isa::block_local<Loops>().of[static_cast<int>(route)];
  change(loops);
  isa::set_loop_mode(route == Route::gm2ub, loops[0], loops[1]);
}

}  // namespace

void copy_blocks(CallInfo call, const Ends& ends, const isa::Bursts& bursts) {
  issue_blocks(Scope(call), ends, in_16_bits(bursts));
}

void copy_padded(CallInfo call, const Ends& ends, const isa::Bursts& bursts, std::uint32_t left,
                 std::uint32_t right) {
  const Scope in(call, &Capabilities::gapped_copies);
  if (!call.built_in) require_whole_elements(call, ends);
  if (ends.route == Route::gm2ub) {
    isa::data_copy_pad(in.ub(ends.dst), gm(ends), ends.type, bursts, {.left = left, .right = right}, false);
  } else {
    isa::data_copy_pad(gm(ends), in.ub(ends.src), type_of(ends), bursts, false);
  }
}

void copy_bytes(CallInfo call, const Ends& ends, std::uint32_t bytes, bool exact) {
  if (has_pitches(ends)) {
    if (bytes % kBlockBytes != 0) {
      breach(kWholeBlocks, fmt::format("{}: size is {}, which is not a multiple of 32", call.name, bytes),
             "use the form that takes n_burst and len_burst");
    }
    return issue_pitched(call, ends, bytes, {}, {}, true);
  }
  if (exact) return copy_padded(call, ends, {1, bytes}, 0, 0);
  issue_blocks(Scope(call), ends, std::uint64_t{bytes});
}

void copy_bursts(CallInfo call, const Ends& ends, std::uint32_t count, std::uint32_t length,
                 std::uint32_t first, std::uint32_t second) {
  require_bursts(call, count, length);
  if (!has_pitches(ends)) return copy_blocks(call, ends, {count, length, first, second});
  // GM's stride comes first.
  if (ends.route == Route::ub2gm) std::swap(first, second);
  const isa::Bursts kept = in_16_bits({count, length, first, second});
  issue_pitched(call, ends, kept.length,
                {count, static_cast<std::uint64_t>(kept.src_gap), static_cast<std::uint64_t>(kept.dst_gap)},
                {}, false);
}

void copy_with_gaps(CallInfo call, const Ends& ends, isa::Bursts bursts, std::uint32_t left,
                    std::uint32_t right) {
  require_bursts(call, bursts.count, bursts.length);
  if (ends.route == Route::ub2gm && (left != 0 || right != 0))
    api::not_modelled("asc_copy_ub2gm_align with padding");
  (ends.route == Route::gm2ub ? bursts.src_gap : bursts.dst_gap) *= kBlockBytes;
  copy_padded(call, ends, bursts, left, right);
}

void copy_with_pitches(CallInfo call, const Ends& ends, std::uint32_t length, const isa::Loop& runs,
                       std::uint32_t left, std::uint32_t right, bool constant_padding) {
  require_bursts(call, runs.count, length);
  issue_pitched(call, ends, length, runs, {.left = left, .right = right}, constant_padding);
}

void copy_axes(CallInfo call, const Ends& ends, const std::uint32_t (&sizes)[5], std::uint32_t left,
               std::uint32_t right, bool constant_padding) {
  const Scope in(call, &Capabilities::nd_dma);
  isa::NdDma shape = isa::block_local<Axes>().shape;
  shape.axes[0].left = left;
  shape.axes[0].right = right;
  shape.nearest = !constant_padding;
  bool padded = false;
  for (std::uint32_t axis = 0; axis < isa::kNdDmaAxes; ++axis) {
    require_some(call, "the size of a loop", sizes[axis]);
    shape.axes[axis].size = sizes[axis];
    padded |= shape.axes[axis].left + shape.axes[axis].right != 0;
  }
  require_whole_elements(call, ends);
  if (const DType given = isa::block_local<Axes>().pad_type;
      padded && constant_padding && shape.value != 0 && given != ends.type) {
    breach(kPadType, fmt::format("{} pads {}, but asc_set_ndim_pad_value was given {}", call.name,
                                 name(ends.type), name(given)));
  }
  const isa::UbRef dst = in.ub(ends.dst);
  if (dst.offset % kBlockBytes != 0)
    breach(kAxesStart,
           fmt::format("{}: dst starts at UB {:#x}, which is not a multiple of 32", call.name, dst.offset));
  isa::data_copy(dst, gm(ends), ends.type, shape);
}

void set_loop_sizes(CallInfo call, Route route, std::uint64_t inner, std::uint64_t outer) {
  change_loops(call, route, [&](isa::Loop* loops) {
    loops[0].count = inner;
    loops[1].count = outer;
  });
}

void set_loop_strides(CallInfo call, Route route, int loop, std::uint64_t src, std::uint64_t dst) {
  change_loops(call, route, [&](isa::Loop* loops) { loops[loop - 1] = {loops[loop - 1].count, src, dst}; });
}

void reset_loops() { isa::block_local<Loops>() = {}; }

void set_axis_strides(CallInfo call, int axis, std::uint64_t dst, std::uint64_t src) {
  const Scope in(call, &Capabilities::nd_dma);
  isa::enforce::range(kAxisStride, call.name, "dst_stride", static_cast<std::int64_t>(dst), 0, (1 << 20) - 1);
  isa::NdDmaAxis& strides = isa::block_local<Axes>().shape.axes[axis];
  strides.dst_stride = static_cast<std::uint32_t>(dst);
  strides.src_stride = src;
}

void set_axis_padding(std::uint64_t counts) {
  isa::NdDma& shape = isa::block_local<Axes>().shape;
  for (std::uint32_t axis = 1; axis < isa::kNdDmaAxes; ++axis, counts >>= 16) {
    shape.axes[axis].left = counts & 0xff;
    shape.axes[axis].right = counts >> 8 & 0xff;
  }
}

void set_axis_pad_value(std::uint64_t value, DType type) {
  Axes& axes = isa::block_local<Axes>();
  axes.shape.value = value;
  axes.pad_type = type;
}

}  // namespace ascsim::c_api
