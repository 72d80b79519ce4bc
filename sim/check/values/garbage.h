// What a rehearsal puts in place of bytes that a result must not depend on.
#pragma once

#include <array>
#include <cstdint>

namespace ascsim::check {

/// Real UB holds a large negative number in every type. The first of these is a large positive one, and
/// the second is NaN, which a multiplication by zero does not clear.
inline constexpr std::array<std::uint8_t, 2> kGarbage = {0x7B, 0xFF};

}  // namespace ascsim::check
