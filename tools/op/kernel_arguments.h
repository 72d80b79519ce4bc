// How the framework lays out what a kernel gets beside its tensors, for `ascsim op` and aclnn calls alike.
#pragma once

#include "tools/op/plan.h"

namespace ascsim::op {

using Addresses = std::vector<std::uint8_t*>;

/// For each output whose shape the kernel decides: its rank, and eight extents.
inline constexpr std::size_t kShapeWords = 9;

/// What ListTensorDesc reads.
std::vector<std::uint64_t> list_words(const Argument& list, const Addresses& addresses);

/// The kernel's structure may end in padding that the data lacks.
std::vector<std::uint8_t> padded_data(const Tiling& tiling);

/// A kernel that calls get_para_base finds the tiling data itself after the last argument.
void append_data(Addresses& arguments, const Tiling& tiling);

/// For an output that has an initial value.
Array initial_contents(const PlannedTensor& output);

/// Throws Refusal if the shape does not fit in `room`.
Shape shape_from_kernel(std::span<const std::uint64_t, kShapeWords> words, const std::string& output,
                        const Shape& room);

}  // namespace ascsim::op
