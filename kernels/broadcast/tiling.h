// The host's part of broadcasting: merge axes, choose a method, cut the output into tiles and plan UB.
#pragma once

#include <algorithm>
#include <cstdio>

#include "../common/array.h"
#include "tiling/tiling_api.h"
#include "tiling_data.h"

namespace demo {

enum class Request { automatic, static_call, copy, dynamic_call, nddma };

struct Problem {
  Shape inputs[2];
  uint32_t element_bytes = 4;
  Op op = Op::add;
  Request request = Request::automatic;
  uint32_t cores = 1;
  uint32_t queue_buffers = 2;
};

/// The extent of `shape` on an axis of a result with `rank` axes. Shapes line up at their ends.
inline int64_t extent_on(const Shape& shape, size_t axis, size_t rank) {
  return axis + shape.size() < rank ? 1 : shape[axis + shape.size() - rank];
}

inline Shape broadcast_shape(const Shape& a, const Shape& b) {
  Shape result(std::max(a.size(), b.size()));
  for (size_t axis = 0; axis < result.size(); ++axis) {
    const int64_t x = extent_on(a, axis, result.size());
    const int64_t y = extent_on(b, axis, result.size());
    if (x != y && x != 1 && y != 1) {
      throw UsageError("cannot broadcast " + describe(a) + " with " + describe(b) + ": the extents " +
                       to_string({x, y}, " and ") + " differ, and neither is 1");
    }
    result[axis] = x == 1 ? y : x;
  }
  return result;
}

class Planner {
 public:
  Planner(const Problem& problem, const platform_ascendc::PlatformAscendC& platform)
      : problem_(problem),
        platform_(platform),
        size_(problem.element_bytes),
        wide_size_(std::max(size_, int64_t{2})) {
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ub_bytes_);
    plan_.op = problem.op;
    plan_.queue_buffers = problem.queue_buffers;
    if (!regbase() && (problem.request == Request::dynamic_call || problem.request == Request::nddma)) {
      throw UsageError(std::string("--method ") + (problem.request == Request::nddma ? "nddma" : "dynamic") +
                       " needs dav-3510; on dav-2201 use static or copy");
    }
    merge_axes();
    for (int i = 0; i < 2; ++i) choices_[i] = choose(i);
    fit_tiles();
  }

  const BroadcastPlan& plan() const { return plan_; }

  void print() const {
    static const char* const kNames[] = {"plain",   "scalar", "copy (Duplicate)", "static", "copy",
                                         "dynamic", "nddma"};
    const auto axes = [&](const int64_t* values, const char* separator) {
      return to_string(Shape(values, values + plan_.rank), separator);
    };
    std::printf("merged axes: %s%s; strides of a [%s], of b [%s]\n", axes(plan_.dims, "x").c_str(),
                plan_.rank == 1 ? " (one-dimensional)" : "", axes(plan_.inputs[0].strides, ", ").c_str(),
                axes(plan_.inputs[1].strides, ", ").c_str());
    for (int i = 0; i < 2; ++i) {
      const Method method = plan_.inputs[i].method;
      const bool walked = method == Method::plain && choices_[i].method != Method::plain;
      std::printf("method for %c: %s, because %s%s\n", "ab"[i],
                  kNames[static_cast<int>(walked ? choices_[i].method : method)], choices_[i].reason,
                  walked ? "; but it repeats only between tiles, so each is a plain copy" : "");
    }
    const auto text = [](int64_t value) { return std::to_string(value); };
    std::printf("tiling: budget %s elements; tile %s; axis %d in %s piece(s) of %u, the last of %u\n",
                text(budget_).c_str(), to_string(tile()).c_str(), plan_.split_axis,
                text(plan_.pieces).c_str(), plan_.piece, plan_.last_piece);
    std::printf("cores: %s tile(s) on %u of %u, %s each and %s on the last\n", text(tiles_).c_str(),
                plan_.blocks, problem_.cores, text(plan_.tiles_per_block).c_str(),
                text(plan_.tiles_of_last_block).c_str());
    std::printf("buffer plan: %s of %s bytes of UB\n", text(planned_bytes()).c_str(),
                text(ub_bytes_).c_str());
    for (const Buffer& buffer : buffers()) {
      if (buffer.bytes != 0) std::printf("  %-20s %u x %u bytes\n", buffer.name, buffer.count, buffer.bytes);
    }
  }

 private:
  struct Choice {
    Method method = Method::plain;
    const char* reason = "";
  };

  struct Buffer {
    const char* name;
    uint32_t count;
    uint32_t bytes;
  };

  static int64_t ceil_div(int64_t value, int64_t unit) { return (value + unit - 1) / unit; }
  static uint32_t whole_blocks(int64_t bytes) { return static_cast<uint32_t>(ceil_div(bytes, 32) * 32); }

  bool regbase() const { return platform_.GetCurNpuArch() == NpuArch::DAV_3510; }
  int last_axis() const { return plan_.rank - 1; }
  bool repeats(int input, int axis) const { return axis >= 0 && plan_.inputs[input].strides[axis] == 0; }
  bool uses(Method method) const { return choices_[0].method == method || choices_[1].method == method; }

  /// Neighbouring axes along which the same input repeats, or none does, behave as one.
  void merge_axes() {
    const Shape output = broadcast_shape(problem_.inputs[0], problem_.inputs[1]);
    int repeating[kMaxAxes] = {-1};  // which input, if any
    for (size_t axis = 0; axis < output.size(); ++axis) {
      if (output[axis] == 1) continue;
      int input = -1;
      for (int i = 0; i < 2; ++i) {
        if (extent_on(problem_.inputs[i], axis, output.size()) == 1) input = i;
      }
      if (plan_.rank == 0 || repeating[last_axis()] != input) plan_.dims[plan_.rank++] = 1;
      repeating[last_axis()] = input;
      plan_.dims[last_axis()] *= output[axis];
    }
    if (plan_.rank == 0) plan_.dims[plan_.rank++] = 1;

    int64_t* const strides[] = {plan_.inputs[0].strides, plan_.inputs[1].strides, plan_.strides};
    for (int i = 0; i < 3; ++i) {
      int64_t stride = 1;
      for (int axis = last_axis(); axis >= 0; --axis) {
        if (repeating[axis] == i) continue;
        strides[i][axis] = stride;
        stride *= plan_.dims[axis];
      }
    }
  }

  Choice choose(int input) const {
    const int64_t* strides = plan_.inputs[input].strides;
    if (std::count(strides, strides + plan_.rank, 0) == 0) return {Method::plain, "it does not repeat"};

    const int64_t row_bytes = plan_.dims[last_axis()] * size_;
    const bool static_applies = !repeats(input, last_axis() - 1) || row_bytes % 32 == 0;
    switch (problem_.request) {
      case Request::static_call:
        if (static_applies) return {Method::static_call, "--method asks for it"};
        throw UsageError(
            std::string("--method static cannot expand ") + "ab"[input] +
            ": along axis 0, Broadcast needs srcShape[1] to be a multiple of 32 bytes, and a row has " +
            std::to_string(row_bytes) + "; use --method copy");
      case Request::copy: return {Method::copy, "--method asks for it"};
      case Request::dynamic_call: return {Method::dynamic_call, "--method asks for it"};
      case Request::nddma: return {Method::nddma, "--method asks for it"};
      case Request::automatic: break;
    }

    if (plan_.rank == 1) {
      if (problem_.op == Op::sub && input == 0)
        return {Method::duplicate, "no instruction subtracts a tensor from a scalar"};
      return {Method::scalar, "it is one element, which Adds or Muls takes as an operand"};
    }
    if (regbase()) {
      constexpr int64_t kNdDmaCacheBytes = 32 << 10;
      if (!repeats(input, last_axis()) && row_bytes >= kNdDmaCacheBytes / 2) {
        return {Method::dynamic_call, "rows that repeat would fill half of the NDDMA cache or more"};
      }
      if (size_ <= 2 && row_bytes % 32 == 0)
        return {Method::dynamic_call, "its narrow elements come in rows of whole blocks"};
      return {Method::nddma, "that needs neither a second buffer nor vector work"};
    }
    if (!static_applies)
      return {Method::copy, "the static Broadcast repeats only rows of whole 32-byte blocks"};
    if (plan_.rank > 2 && plan_.dims[last_axis() - 1] * row_bytes < 1024) {
      return {Method::copy, "the two axes that the static Broadcast takes would make tiles under 1 KiB"};
    }
    return {Method::static_call, "the shape meets the constraints of the static Broadcast"};
  }

  /// 8-bit data is widened before any arithmetic, so it always needs a second buffer.
  bool needs_expanded(Method method) const {
    return method != Method::scalar && (size_ == 1 || (method != Method::plain && method != Method::nddma));
  }

  bool needs_scratch(Method method) const {
    const bool library = method == Method::static_call || method == Method::dynamic_call;
    const bool in_steps = method == Method::copy || method == Method::duplicate;
    return (in_steps && plan_.rank > 1) || (size_ == 1 && library);
  }

  /// Shares UB equally among the live buffers, and takes less while the plan overflows or cores stay idle.
  void fit_tiles() {
    int64_t live = problem_.queue_buffers + uses(Method::static_call);
    for (const Choice& choice : choices_) {
      live += (choice.method == Method::scalar ? 0 : problem_.queue_buffers) + needs_expanded(choice.method);
    }
    live += needs_scratch(choices_[0].method) || needs_scratch(choices_[1].method);

    const bool flat = plan_.rank == 1;
    const int64_t step = (flat ? 128 : 256) / size_;
    const int64_t smallest = flat ? 8192 / (live * wide_size_) : 4096 / wide_size_;
    const int64_t wanted_tiles = flat ? problem_.cores / 2 : problem_.cores;
    for (budget_ = static_cast<int64_t>(ub_bytes_) / (live * wide_size_) / step * step; budget_ > 0;
         budget_ -= step) {
      split();
      if (!plan_buffers()) continue;
      if (tiles_ >= wanted_tiles || budget_ - step < smallest) return;
    }
    throw UsageError("UB is too small for the buffers of this method");
  }

  /// The copy method keeps every row padded to whole blocks until its last step.
  int64_t padded(int64_t row) const {
    return uses(Method::copy) || uses(Method::duplicate) ? whole_blocks(row * size_) / size_ : row;
  }

  /// Going outward, the first axis that does not fit the budget is cut into pieces. The pieces, times all
  /// earlier axes, are the tiles, and each core gets a run of them.
  void split() {
    const int first_axis = uses(Method::static_call) ? std::max(plan_.rank - 2, 0) : 0;
    int axis = last_axis();
    int64_t inner = 1;
    for (; axis > first_axis; --axis) {
      const int64_t extent = axis == last_axis() ? padded(plan_.dims[axis]) : plan_.dims[axis];
      if (inner * extent > budget_) break;
      inner *= extent;
    }
    plan_.split_axis = axis;
    plan_.piece = static_cast<uint32_t>(std::min(plan_.dims[axis], budget_ / inner));
    plan_.pieces = ceil_div(plan_.dims[axis], plan_.piece);
    plan_.last_piece = static_cast<uint32_t>(plan_.dims[axis] - (plan_.pieces - 1) * plan_.piece);

    tiles_ = plan_.pieces;
    while (axis-- > 0) tiles_ *= plan_.dims[axis];
    plan_.tiles_per_block = ceil_div(tiles_, problem_.cores);
    plan_.blocks = static_cast<uint32_t>(ceil_div(tiles_, plan_.tiles_per_block));
    plan_.tiles_of_last_block = tiles_ - (plan_.blocks - 1) * plan_.tiles_per_block;
  }

  Shape tile() const {
    Shape shape(plan_.dims + plan_.split_axis, plan_.dims + plan_.rank);
    shape[0] = plan_.piece;
    return shape;
  }

  /// Returns whether the buffers fit in UB.
  bool plan_buffers() {
    const Shape shape = tile();
    const int64_t count = element_count(shape);
    const uint32_t wide_bytes = whole_blocks(count / shape.back() * padded(shape.back()) * wide_size_);
    plan_.output_bytes = whole_blocks(count * size_);
    plan_.scratch_bytes = plan_.library_bytes = 0;
    uint32_t useful_library_bytes = 0;

    for (int i = 0; i < 2; ++i) {
      Shape source = shape;
      bool repeats_in_tile = false;
      for (int axis = plan_.split_axis; axis < plan_.rank; ++axis) {
        if (!repeats(i, axis)) continue;
        source[axis - plan_.split_axis] = 1;
        repeats_in_tile = true;
      }
      const int64_t source_count = element_count(source);
      Method method = repeats_in_tile ? choices_[i].method : Method::plain;
      if (method == Method::copy && repeats(i, last_axis()) && source_count <= 2) method = Method::duplicate;

      InputTiling& input = plan_.inputs[i];
      input.method = method;
      input.source_bytes = whole_blocks((method == Method::nddma ? count : source_count) * size_);
      if (method == Method::copy)
        input.source_bytes = source_count / source.back() * whole_blocks(source.back() * size_);
      if (method == Method::scalar || method == Method::duplicate) input.source_bytes = 0;
      input.expanded_bytes = needs_expanded(method) ? wide_bytes : 0;
      if (needs_scratch(method)) plan_.scratch_bytes = wide_bytes;
      if (method == Method::static_call) {
        uint32_t most = 0;
        uint32_t least = 0;
        AscendC::GetBroadCastMaxMinTmpSize(platform_, ge::Shape(source), ge::Shape(shape), size_, false, most,
                                           least);
        plan_.library_bytes = std::max({plan_.library_bytes, whole_blocks(least), 32U});
        useful_library_bytes = std::max(useful_library_bytes, whole_blocks(most));
      }
    }

    const int64_t spare = static_cast<int64_t>(ub_bytes_) - planned_bytes();
    if (spare < 0) return false;
    if (useful_library_bytes > plan_.library_bytes) {
      plan_.library_bytes = std::min<int64_t>(useful_library_bytes, plan_.library_bytes + spare / 32 * 32);
    }
    return true;
  }

  std::vector<Buffer> buffers() const {
    return {{"a as loaded", plan_.queue_buffers, plan_.inputs[0].source_bytes},
            {"a expanded", 1, plan_.inputs[0].expanded_bytes},
            {"b as loaded", plan_.queue_buffers, plan_.inputs[1].source_bytes},
            {"b expanded", 1, plan_.inputs[1].expanded_bytes},
            {"output", plan_.queue_buffers, plan_.output_bytes},
            {"scratch", 1, plan_.scratch_bytes},
            {"Broadcast temporary", 1, plan_.library_bytes}};
  }

  int64_t planned_bytes() const {
    int64_t bytes = 0;
    for (const Buffer& buffer : buffers()) bytes += int64_t{buffer.count} * buffer.bytes;
    return bytes;
  }

  Problem problem_;
  const platform_ascendc::PlatformAscendC& platform_;
  int64_t size_;
  int64_t wide_size_;  // of the elements that the arithmetic works on
  uint64_t ub_bytes_ = 0;
  Choice choices_[2];
  int64_t budget_ = 0;  // the most elements that a tile may have
  int64_t tiles_ = 0;
  BroadcastPlan plan_{};
};

}  // namespace demo
