#include "ascsim/api/tensor_list.h"

#include <fmt/core.h>

#include <algorithm>

#include "models/isa/bounds.h"
#include "models/isa/constraint.h"
#include "models/isa/instruction.h"

namespace ascsim::api {
namespace {

using isa::Breach, isa::constrain, isa::Constraint;

const Constraint& kDescribesList = constrain(
    {.calls = "ListTensorDesc", .rule = "A length or shapeSize that is given agrees with the list"});
const Constraint& kShapeSpace = constrain({.calls = "ListTensorDesc::GetDesc",
                                           .rule = "SetShapeAddr has given the TensorDesc room for the shape",
                                           .breach = Breach::stop});

/// An entry is a header and a shape, which takes a word even for rank 0. The walk takes no simulated time.
std::uint64_t after_entry(const std::uint64_t* words, std::uint64_t at) {
  return at + 1 + std::max<std::uint64_t>(words[at] & UINT32_MAX, 1);
}

}  // namespace

std::uint64_t TensorList::word(std::uint64_t index) const {
  return load_element<std::uint64_t>(isa::GmRef{words_}, index);
}

void TensorList::open(void* data, std::uint32_t length, std::uint32_t count) {
  words_ = static_cast<std::uint64_t*>(data);
  first_pointer_ = word(0) / sizeof(std::uint64_t);
  isa::check_gm({"ListTensorDesc", "the list", Mode::read}, words_, {0, first_pointer_ * sizeof *words_}, 1);
  size_ = 0;
  for (std::uint64_t at = 1; at < first_pointer_; at = after_entry(words_, at)) ++size_;

  if (count != UINT32_MAX && count != size_) {
    breach(kDescribesList,
           fmt::format("ListTensorDesc: shapeSize is {}, but the list has {} tensors", count, size_));
  }
  const std::uint64_t needed = (first_pointer_ + size_) * sizeof(std::uint64_t);
  if (length != UINT32_MAX && length < needed) {
    breach(kDescribesList,
           fmt::format("ListTensorDesc: length is {}, but the list takes {} bytes", length, needed));
  }
}

void* TensorList::data(std::uint32_t index) const {
  isa::require_range("ListTensorDesc", "index", index, 0, std::int64_t{size_} - 1);
  return reinterpret_cast<void*>(word(first_pointer_ + index));
}

void TensorList::describe(std::uint32_t index, Entry& entry) const {
  entry.data = data(index);
  std::uint64_t first = 1;
  for (std::uint32_t before = 0; before < index; ++before) first = after_entry(words_, first);
  const std::uint64_t header = word(first);
  entry.rank = header & UINT32_MAX;
  entry.index = header >> 32;
  if (entry.shape == nullptr) {
    breach(kShapeSpace, "GetDesc has nowhere to put the shape", "call SetShapeAddr on the TensorDesc first");
  }
  for (std::uint64_t axis = 0; axis < entry.rank; ++axis) entry.shape[axis] = word(first + 1 + axis);
}

std::uint64_t TensorList::extent(const Entry& entry, std::uint32_t axis) {
  isa::require_range("TensorDesc::GetShape", "offset", axis, 0, static_cast<std::int64_t>(entry.rank) - 1);
  return entry.shape[axis];
}

}  // namespace ascsim::api
