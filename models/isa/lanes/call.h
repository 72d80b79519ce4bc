// One call of a lane kernel, kept for later.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ascsim::lanes {

/// How a kernel treats its operands: a rounding mode, or-ed with the bits that lanes.h names.
using Flags = std::uint8_t;

/// Operands that the operation lacks may be null. `dst` may equal a source of its own width, and may not
/// overlap one in any other way. Operands are aligned to their lanes.
using Kernel = void (*)(void* dst, const void* a, const void* b, const void* c, std::size_t lanes,
                        Flags flags);

struct Call {
  Kernel kernel = nullptr;
  void* dst = nullptr;
  const void* sources[3] = {};  // null stands for `scalar`
  std::uint64_t scalar = 0;
  std::uint32_t lanes = 0;
  Flags flags = 0;

  void operator()() const {
    const auto source = [this](int i) { return sources[i] != nullptr ? sources[i] : &scalar; };
    kernel(dst, source(0), source(1), source(2), lanes, flags);
  }
};

}  // namespace ascsim::lanes
