#include "tools/op/kernel_arguments.h"

#include <fmt/core.h>

#include <algorithm>

#include "models/machine/machine.h"

namespace ascsim::op {

std::vector<std::uint64_t> list_words(const Argument& list, const Addresses& addresses) {
  std::vector<std::uint64_t> words(1);
  std::uint64_t index = 0;
  for (const PlannedTensor& tensor : list.tensors) {
    words.push_back(index++ << 32 | tensor.shape.size());
    words.insert(words.end(), tensor.shape.begin(), tensor.shape.end());
    if (tensor.shape.empty()) words.push_back(UINT32_MAX);
  }
  words[0] = words.size() * sizeof words[0];
  for (std::uint8_t* address : addresses) words.push_back(reinterpret_cast<std::uintptr_t>(address));
  return words;
}

std::vector<std::uint8_t> padded_data(const Tiling& tiling) {
  std::vector<std::uint8_t> data = tiling.data;
  data.resize(round_up(std::max<std::size_t>(data.size(), 1), kBlockBytes));
  return data;
}

void append_data(Addresses& arguments, const Tiling& tiling) {
  const std::vector<std::uint8_t> data = padded_data(tiling);
  const std::size_t count = arguments.size();
  arguments.resize(count + data.size() / sizeof(void*));
  std::ranges::copy(data, reinterpret_cast<std::uint8_t*>(arguments.data() + count));
}

Array initial_contents(const PlannedTensor& output) {
  Array array(*output.type, output.shape);
  for (std::size_t part = 0; part < array.part_count(); ++part) array.set(part, *output.initial_value);
  return array;
}

Shape shape_from_kernel(std::span<const std::uint64_t, kShapeWords> words, const std::string& output,
                        const Shape& room) {
  Shape shape(&words[1], &words[1] + std::min<std::size_t>(words[0] & 0xff, kShapeWords - 1));
  if (std::ranges::any_of(shape, [](std::int64_t extent) { return extent < 0; }) ||
      element_count(shape) > element_count(room)) {
    throw Refusal(fmt::format("the kernel gives '{}' the shape {}, but it has room for {}", output,
                              to_text(shape), to_text(room)));
  }
  return shape;
}

}  // namespace ascsim::op
