// Sorting of (score, index) records, in descending order of score.
#pragma once

#include <array>
#include <cstdint>

#include "models/isa/dtype.h"
#include "models/isa/operand.h"

namespace ascsim::isa {

/// The score is at the start of a record and the index in its upper four bytes.
inline constexpr std::uint32_t kSortRecordBytes = 8;
inline constexpr std::uint32_t kSortGroup = 32;
inline constexpr int kMergeQueues = 4;

/// Makes a sorted run of records from each group of 32 scores and indices.
void sort32(DType type, UbRef dst, UbRef scores, UbRef indices, std::int32_t repeats);

struct MergeArgs {
  DType type = DType::none;
  UbRef dst;
  UbRef queues[kMergeQueues];
  std::uint16_t lengths[kMergeQueues] = {};  // in records
  bool stop_when_exhausted = false;
  std::uint16_t valid_bits = 0;
  std::uint32_t repeats = 1;
};

/// Leaves what it took from each queue in `VectorResults::merged_counts`.
void merge_sort(const MergeArgs& args);
/// Waits for the vector pipe, and returns those four counts.
std::array<std::uint16_t, kMergeQueues> read_merged_counts(const char* api);

/// For the calls of older chips, most of them on region proposals.
[[noreturn]] void stop_at_older_call(const char* api);

}  // namespace ascsim::isa
