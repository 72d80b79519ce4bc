#include "models/isa/gm_space.h"

#include <sys/mman.h>

#include <cerrno>
#include <iterator>
#include <system_error>

#include "models/isa/machine.h"

namespace ascsim::isa {
namespace {

/// A multiple of every page size, so that pages can be handed back.
constexpr std::uint64_t kGap = 64 * 1024;
constexpr std::uint64_t kHugePageBytes = 2 << 20;

}  // namespace

GmSpace& GmSpace::instance() {
  static auto* const space = new GmSpace;  // outlives the user's static objects, which may free GM
  return *space;
}

GmSpace::GmSpace() : next_(kGap) {
  void* base =
      mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (base == MAP_FAILED) {
    throw std::system_error(errno, std::generic_category(),
                            "cannot reserve address space for GM (see ulimit -v)");
  }
  base_ = static_cast<std::uint8_t*>(base);
}

void* GmSpace::allocate(std::uint64_t bytes) {
  if (bytes >= kBytes) return nullptr;
  const std::uint64_t span = round_up(bytes, kGap) + kGap;
  // Freed ranges are reused last, so that a stale pointer is seen as one.
  std::uint64_t begin = next_;
  if (begin + span > kBytes) begin = kGap;
  for (auto next = allocations_.lower_bound(begin); next != allocations_.end(); ++next) {
    if (begin + span <= next->first) break;
    begin = round_up(next->second, kGap) + kGap;
  }
  if (begin + span > kBytes) return nullptr;
  allocations_.emplace(begin, begin + bytes);
  next_ = begin + span;
  // Fewer page faults and TLB misses. Small allocations would only waste memory on them.
  if (bytes >= kHugePageBytes) madvise(base_ + begin, round_up(bytes, kGap), MADV_HUGEPAGE);
  return base_ + begin;
}

bool GmSpace::release(const void* address) {
  const auto found = allocations_.find(offset_of(address));
  if (found == allocations_.end()) return false;
  madvise(base_ + found->first, round_up(found->second - found->first, kGap), MADV_DONTNEED);
  allocations_.erase(found);
  return true;
}

std::optional<Range> GmSpace::allocation_near(std::uint64_t offset) const {
  const auto after = allocations_.upper_bound(offset);
  if (after == allocations_.begin()) return std::nullopt;
  const auto& [begin, end] = *std::prev(after);
  if (offset >= round_up(end, kGap) + kGap / 2) return std::nullopt;
  return Range{begin, end};
}

}  // namespace ascsim::isa
