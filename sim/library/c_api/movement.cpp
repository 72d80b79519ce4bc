#include "ascsim/c_api/movement.h"

#include <utility>

#include "ascsim/api/system.h"
#include "models/isa/issuer.h"
#include "models/isa/movement/pitched_copy.h"
#include "models/isa/movement/shaped_copy.h"
#include "sim/library/c_api/scope.h"

namespace ascsim::c_api {
namespace {

/// The C API sets one field at a time of what the instructions take whole.
struct Loops {
  isa::Loop of[2][2];  // by route; inner, then outer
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
void copy_blocks(const Scope& in, const Ends& ends, const Extent& extent) {
  switch (ends.route) {
    case Route::gm2ub: return isa::data_copy(in.ub(ends.dst), gm(ends), ends.type, extent);
    case Route::ub2gm: return isa::data_copy(gm(ends), in.ub(ends.src), type_of(ends), extent);
    case Route::ub2ub: return isa::data_copy(in.ub(ends.dst), in.ub(ends.src), ends.type, extent);
  }
}

bool has_pitches(const Ends& ends) {
  return ends.route != Route::ub2ub && isa::core().arch == Arch::dav_3510;
}

template <class Change>
void change_loops(Call call, Route route, Change change) {
  const Scope in(call, Arch::dav_3510);
  isa::Loop* const loops = isa::block_local<Loops>().of[static_cast<int>(route)];
  change(loops);
  isa::set_loop_mode(route == Route::gm2ub, loops[0], loops[1]);
}

}  // namespace

void copy_bytes(Call call, const Ends& ends, std::uint32_t bytes, bool exact) {
  if (has_pitches(ends)) return copy_with_pitches(call, ends, bytes, {}, 0, 0, true);
  if (exact) return copy_with_gaps(call, ends, {1, bytes}, 0, 0);
  copy_blocks(Scope(call), ends, std::uint64_t{bytes});
}

void copy_bursts(Call call, const Ends& ends, std::uint32_t count, std::uint32_t length, std::uint32_t first,
                 std::uint32_t second) {
  if (!has_pitches(ends)) return copy_blocks(Scope(call), ends, isa::Bursts{count, length, first, second});
  // GM's stride comes first.
  if (ends.route == Route::ub2gm) std::swap(first, second);
  copy_with_pitches(call, ends, length, {count, first, second});
}

void copy_with_gaps(Call call, const Ends& ends, isa::Bursts bursts, std::uint32_t left,
                    std::uint32_t right) {
  const Scope in(call, Arch::dav_2201);
  if (ends.route == Route::gm2ub) {
    bursts.src_gap *= kBlockBytes;
    isa::data_copy_pad(in.ub(ends.dst), gm(ends), ends.type, bursts, {.left = left, .right = right}, false);
  } else {
    if (left != 0 || right != 0) api::not_modelled("asc_copy_ub2gm_align with padding");
    bursts.dst_gap *= kBlockBytes;
    isa::data_copy_pad(gm(ends), in.ub(ends.src), type_of(ends), bursts, false);
  }
}

void copy_with_pitches(Call call, const Ends& ends, std::uint32_t length, const isa::Loop& runs,
                       std::uint32_t left, std::uint32_t right, bool constant_padding) {
  const Scope in(call, Arch::dav_3510);
  if (ends.route == Route::gm2ub) {
    isa::data_copy_pitched(in.ub(ends.dst), gm(ends), ends.type, length, runs, {.left = left, .right = right},
                           constant_padding);
  } else {
    isa::data_copy_pitched(gm(ends), in.ub(ends.src), type_of(ends), length, runs);
  }
}

void copy_axes(Call call, const Ends& ends, const std::uint32_t (&sizes)[5], std::uint32_t left,
               std::uint32_t right, bool constant_padding) {
  const Scope in(call, Arch::dav_3510);
  isa::NdDma shape = isa::block_local<isa::NdDma>();
  for (std::uint32_t axis = 0; axis < isa::kNdDmaAxes; ++axis) shape.axes[axis].size = sizes[axis];
  shape.axes[0].left = left;
  shape.axes[0].right = right;
  shape.nearest = !constant_padding;
  isa::data_copy(in.ub(ends.dst), gm(ends), ends.type, shape);
}

void set_loop_sizes(Call call, Route route, std::uint64_t inner, std::uint64_t outer) {
  change_loops(call, route, [&](isa::Loop* loops) {
    loops[0].count = inner;
    loops[1].count = outer;
  });
}

void set_loop_strides(Call call, Route route, int loop, std::uint64_t src, std::uint64_t dst) {
  change_loops(call, route, [&](isa::Loop* loops) { loops[loop - 1] = {loops[loop - 1].count, src, dst}; });
}

void reset_loops() { isa::block_local<Loops>() = {}; }

void set_axis_strides(Call call, int axis, std::uint64_t dst, std::uint64_t src) {
  const Scope in(call, Arch::dav_3510);
  isa::require_range(call.name, "dst_stride", static_cast<std::int64_t>(dst), 0, (1 << 20) - 1);
  isa::NdDmaAxis& strides = isa::block_local<isa::NdDma>().axes[axis];
  strides.dst_stride = static_cast<std::uint32_t>(dst);
  strides.src_stride = src;
}

void set_axis_padding(std::uint64_t counts) {
  isa::NdDma& shape = isa::block_local<isa::NdDma>();
  for (std::uint32_t axis = 1; axis < isa::kNdDmaAxes; ++axis, counts >>= 16) {
    shape.axes[axis].left = counts & 0xff;
    shape.axes[axis].right = counts >> 8 & 0xff;
  }
}

void set_axis_pad_value(std::uint64_t value) { isa::block_local<isa::NdDma>().value = value; }

}  // namespace ascsim::c_api
