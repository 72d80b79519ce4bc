// What a .npy file has before its elements.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace ascsim::traces {

inline constexpr std::string_view kNpySignature = "\x93NUMPY";

/// `code` is NumPy's, such as "f4". The elements are to follow in row-major order.
std::string npy_preamble(std::string_view code, std::span<const std::int64_t> shape);

}  // namespace ascsim::traces
