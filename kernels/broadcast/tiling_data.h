// What the host tells the broadcast kernel.
#pragma once

#include <cstdint>

constexpr int32_t kMaxAxes = 8;

enum class Op : uint32_t { add, sub, mul };

/// How an input comes to have the shape of the output tile.
enum class Method : uint32_t {
  plain,         // it has that shape in GM
  scalar,        // its one element is the scalar operand of Adds or Muls
  duplicate,     // it is one or two values, and Duplicate makes a row of each
  static_call,   // Broadcast<T, dim, axis>
  copy,          // DataCopyPad, Copy and GatherMask
  dynamic_call,  // Broadcast<T> with shapes known at run time
  nddma,         // the copy from GM repeats it
};

struct InputTiling {
  int64_t strides[kMaxAxes];  // in elements; 0 on the axes along which the input repeats
  Method method;
  uint32_t source_bytes;    // of one buffer of its queue
  uint32_t expanded_bytes;  // 0 if the arithmetic can read the queue's buffer
};

/// A tile is `piece` steps along `split_axis`, times all of every later axis.
struct BroadcastPlan {
  int64_t dims[kMaxAxes];  // of the output, after merging
  int64_t strides[kMaxAxes];
  InputTiling inputs[2];
  int32_t rank;
  Op op;

  int32_t split_axis;
  uint32_t piece;
  uint32_t last_piece;
  int64_t pieces;

  uint32_t blocks;
  int64_t tiles_per_block;
  int64_t tiles_of_last_block;

  uint32_t queue_buffers;  // 2 lets the copies overlap the arithmetic
  uint32_t output_bytes;
  uint32_t scratch_bytes;
  uint32_t library_bytes;  // the temporary space of the static Broadcast
};
