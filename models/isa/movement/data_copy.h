// Data movement between GM and UB, and within UB.
#pragma once

#include <cstdint>

#include "models/isa/core_state.h"
#include "models/isa/dtype.h"
#include "models/isa/operand.h"

namespace ascsim::isa {

/// `count` runs of `length` each. A gap runs from one run's end to the next one's start. The units are
/// those of the call: DataCopy counts blocks; DataCopyPad counts bytes, but blocks for a gap in UB.
struct Bursts {
  std::uint32_t count = 1;
  std::uint32_t length = 0;
  std::int64_t src_gap = 0;
  std::int64_t dst_gap = 0;
};

/// DataCopy of a count, which the chip rounds down to whole blocks.
void data_copy(UbRef dst, GmRef src, DType type, std::uint64_t bytes);
void data_copy(GmRef dst, UbRef src, DType type, std::uint64_t bytes);
void data_copy(UbRef dst, UbRef src, DType type, std::uint64_t bytes);

void data_copy(UbRef dst, GmRef src, DType type, const Bursts& bursts);
void data_copy(GmRef dst, UbRef src, DType type, const Bursts& bursts);
void data_copy(UbRef dst, UbRef src, DType type, const Bursts& bursts);

struct Padding {
  bool has_value = false;
  std::uint32_t left = 0;  // in elements
  std::uint32_t right = 0;
  std::uint64_t value = 0;
};

/// `compact` runs follow each other in UB with no padding between them.
void data_copy_pad(UbRef dst, GmRef src, DType type, const Bursts& bursts, const Padding& padding,
                   bool compact);
void data_copy_pad(GmRef dst, UbRef src, DType type, const Bursts& bursts, bool compact);
/// `type` is none for a call that gives only bits. `for_ub` is whether SetPadValue names a position that it
/// takes.
void set_pad_value(std::uint64_t value, DType type = DType::none, bool for_ub = true);

/// Strides are in bytes, from start to start.
struct Loop {
  std::uint64_t count = 1;
  std::uint64_t src_stride = 0;
  std::uint64_t dst_stride = 0;
};

/// Repeats every later DataCopy and DataCopyPad of one direction in two loops.
void set_loop_mode(bool into_ub, const Loop& inner, const Loop& outer);
void reset_loop_mode(bool into_ub);

/// Makes later copies to GM combine with what is there.
void set_atomic_op(const char* api, AtomicOp op, DType type);
void set_atomic_type(const char* api, DType type);
void disable_atomic();

}  // namespace ascsim::isa
