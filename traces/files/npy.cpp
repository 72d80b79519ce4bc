#include "traces/files/npy.h"

#include <fmt/format.h>

namespace ascsim::traces {

std::string npy_preamble(std::string_view code, std::span<const std::int64_t> shape) {
  constexpr std::size_t kAlignment = 64;
  std::string dictionary = fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({}{})}}", code,
                                       fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  const std::size_t lead = kNpySignature.size() + 4;
  dictionary.resize((lead + dictionary.size()) / kAlignment * kAlignment + kAlignment - lead, ' ');
  dictionary.back() = '\n';
  return fmt::format("{}\1{:c}{:c}{:c}{}", kNpySignature, '\0', static_cast<char>(dictionary.size()),
                     static_cast<char>(dictionary.size() >> 8), dictionary);
}

}  // namespace ascsim::traces
