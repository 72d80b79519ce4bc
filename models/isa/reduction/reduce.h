// Sums, maxima and minima: of each pair, block or repeat of a tensor, and of all of it.
#pragma once

#include <cstdint>

#include "models/isa/dtype.h"
#include "models/isa/vector/extent.h"

namespace ascsim::isa {

enum class Reduction : std::uint8_t { sum, max, min };
enum class ReducedPart : std::uint8_t { pair, block, repeat };
/// What the maximum or minimum of a repeat stores. In the order of `AscendC::ReduceOrder`.
enum class ResultOrder : std::uint8_t { value_index, index_value, value, index };

struct PartReductionArgs {
  ReducedPart part = ReducedPart::repeat;
  Reduction reduction = Reduction::sum;
  DType dst_type = DType::none;
  DType src_type = DType::none;
  UbRef dst;
  UbRef src;
  Extent extent;
  std::int32_t dst_repeat_stride = 1;  // in units of one repeat's results
  std::int32_t src_block_stride = 1;
  std::int32_t src_repeat_stride = kBlocksPerVector;
  ResultOrder order = ResultOrder::value_index;
};

void reduce_parts(const PartReductionArgs& args);

struct TensorReductionArgs {
  Reduction reduction = Reduction::sum;
  DType type = DType::none;
  UbRef dst;
  UbRef src;
  UbRef scratch;
  Extent extent;  // may have more than 255 repeats
  std::int32_t src_repeat_stride = kBlocksPerVector;
  bool with_index = false;
};

/// These wait for the vector pipe, and copy a value of `type` from a result register.
void read_sum_register(DType type, void* sum);
/// The bits of the sum, whatever its type.
std::int64_t read_accumulator();
/// `index` may be null.
void read_extreme_registers(DType type, void* value, void* index);

}  // namespace ascsim::isa
