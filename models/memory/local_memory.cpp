#include "models/memory/local_memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "models/memory/address_space.h"

namespace ascsim {
namespace {

/// A memory starts on a multiple of 4 GiB, so that a kernel which narrows an address to 32 bits gets its
/// offset. With more between two, no 32-bit index leads from one to the other.
constexpr std::uint64_t kSpacing = 1ULL << 36;

/// Of the process's address space. Every place below it is taken.
std::uintptr_t lowest_free = isa::kUbWindow + kSpacing;

std::uint8_t* map_in_window(std::uint64_t bytes) {
  for (; lowest_free < isa::kGmWindow; lowest_free += kSpacing) {
    if (std::uint8_t* mapped = isa::map_zeros(lowest_free, bytes)) {
      lowest_free += kSpacing;
      return mapped;
    }
    if (errno != EEXIST) break;
  }
  throw std::system_error(errno, std::generic_category(), "cannot map the UB of another core");
}

}  // namespace

LocalMemory::LocalMemory(const sc_core::sc_module_name& name, Space space, std::uint32_t bytes)
    : sc_module(name), space_(space), size_(bytes) {}

std::span<std::uint8_t> LocalMemory::bytes() {
  if (!bytes_.empty()) return bytes_;
  std::uint8_t* const mapped = space_ == Space::ub ? map_in_window(size_) : isa::map_zeros(0, size_);
  if (mapped == nullptr)
    throw std::system_error(errno, std::generic_category(), "cannot map the memories of a cube core");
  return bytes_ = {mapped, size_};
}

LocalMemory::~LocalMemory() {
  if (!bytes_.empty()) munmap(bytes_.data(), bytes_.size());
  if (bytes_.empty() || space_ != Space::ub) return;
  lowest_free = std::min(lowest_free, reinterpret_cast<std::uintptr_t>(bytes_.data()));
}

void LocalMemory::refresh(std::uint64_t written_end) {
  if (!std::exchange(used_, true)) {
    madvise(bytes().data(), size_, MADV_POPULATE_WRITE);  // quicker than a fault for each page
    written_end = bytes_.size();
  }
  std::fill_n(bytes_.data(), std::min(written_end, bytes_.size()), kFreshByte);
}

}  // namespace ascsim
