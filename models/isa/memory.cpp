#include "models/isa/memory.h"

#include <fmt/core.h>

namespace ascsim::isa {

std::uint8_t* Memory::stray(Mode mode, std::uint64_t offset, std::uint32_t bytes) {
  if (fault.empty()) {
    fault = fmt::format("{} {} bytes at offset {:#x}, outside the {} KiB of UB",
                        mode == Mode::read ? "reads" : "writes", bytes, offset, ub_bytes / 1024);
  }
  static std::vector<std::uint8_t> scratch;
  scratch.assign(bytes, undefined_byte);
  return scratch.data();
}

std::uint8_t* Memory::touch(Mode mode, std::uint64_t offset, std::uint32_t bytes, std::uint32_t op) {
  if (offset > ub_bytes || bytes > ub_bytes - offset) return stray(mode, offset, bytes);
  Touch* last = touched.empty() ? nullptr : &touched.back();
  if (last != nullptr && last->op == op && last->mode == mode && last->offset + last->bytes == offset) {
    last->bytes += bytes;
  } else if (bytes > 0) {
    touched.emplace_back() = {static_cast<std::uint32_t>(offset), bytes, op, mode};
  }
  return ub + offset;
}

}  // namespace ascsim::isa
