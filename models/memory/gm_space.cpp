#include "models/memory/gm_space.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <iterator>
#include <utility>

#include "models/machine/machine.h"

#include "models/support/debugger.h"

namespace ascsim::isa {
namespace {

/// A multiple of every page size, so that pages can be handed back.
constexpr std::uint64_t kGap = 64 * 1024;
constexpr std::uint64_t kHugePageBytes = 2 << 20;
/// The first and the last copy stay empty, for addresses that stray into them.
constexpr std::uint64_t kCopies = (kWindowsEnd - kGmWindow) / GmSpace::kBytes - 2;
/// Linux limits the number of mappings. Allocations beyond these lie side by side, and so share one.
constexpr std::size_t kMostApart = 16384;
constexpr std::size_t kFreedRemembered = 1024;

std::uint64_t span_of(std::uint64_t bytes) { return round_up(bytes, kGap) + kGap; }

/// A process has only fifteen keys.
int protection_key() {
  static const int key = pkey_alloc(0, PKEY_DISABLE_ACCESS);
  return key;
}

/// Without a key, a large allocation is closed by moving it to the next copy of the offsets. That is quicker
/// than protecting each page, and copies can use it there. But a debugger could not show it.
std::uint8_t* mapping_of(const GmSpace::Allocation& allocation) {
  const bool has_moved = !allocation.exposed && allocation.offsets.size() > 2 * kGap &&
                         protection_key() < 0 && !under_debugger();
  return allocation.address + (has_moved ? GmSpace::kBytes : 0);
}

/// They share the process's addresses. Never destroyed, since the user's static objects may free GM.
std::vector<const GmSpace*>& all_spaces() {
  static auto* const spaces = new std::vector<const GmSpace*>;
  return *spaces;
}

GmSpace* without_chip = nullptr;

}  // namespace

GmSpace::GmSpace() : key_(protection_key()), next_(kGap) { all_spaces().push_back(this); }

GmSpace::~GmSpace() {
  for (const auto& [offset, allocation] : allocations_)
    munmap(mapping_of(allocation), span_of(allocation.offsets.size()));
  for (const std::uintptr_t place : backed_) {
    if (!is_anothers(place, kGap)) munmap(reinterpret_cast<void*>(place), kGap);
  }
  std::erase(all_spaces(), this);
}

GmSpace& GmSpace::early() {
  if (without_chip == nullptr) without_chip = new GmSpace;
  return *without_chip;
}

std::unique_ptr<GmSpace> GmSpace::make() {
  early();
  return std::unique_ptr<GmSpace>(std::exchange(without_chip, nullptr));
}

bool GmSpace::is_anothers(std::uintptr_t place, std::uint64_t span) const {
  return std::ranges::any_of(all_spaces(), [&](const GmSpace* other) {
    const auto after = other->by_address_.lower_bound(reinterpret_cast<void*>(place + span));
    if (other == this || after == other->by_address_.begin()) return false;
    const Allocation& before = *std::prev(after)->second;
    return reinterpret_cast<std::uintptr_t>(before.address) + span_of(before.offsets.size()) > place;
  });
}

void GmSpace::admit(bool inside) const {
  if (key_ >= 0) pkey_set(key_, inside ? 0 : PKEY_DISABLE_ACCESS);
}

void GmSpace::guard(Allocation& allocation, bool on) const {
  std::uint8_t* const mapping = mapping_of(allocation);
  if (!allocation.guarded || std::exchange(allocation.exposed, !on) == !on) return;
  const std::uint64_t span = span_of(allocation.offsets.size());
  if (mapping != mapping_of(allocation)) {
    if (mremap(mapping, span, span, MREMAP_MAYMOVE | MREMAP_FIXED, mapping_of(allocation)) == MAP_FAILED)
      allocation.exposed = on;
    return;
  }
  const int access = on && key_ < 0 ? PROT_NONE : PROT_READ | PROT_WRITE;
  pkey_mprotect(mapping, span, access, on || key_ < 0 ? key_ : 0);
}

std::optional<std::uint64_t> GmSpace::find_room(std::uint64_t span) const {
  // Freed ranges are reused last, so that a stale pointer is seen as one.
  std::uint64_t begin = next_ + span > kBytes ? kGap : next_;
  for (auto next = allocations_.lower_bound(begin); next != allocations_.end(); ++next) {
    if (begin + span <= next->first) break;
    begin = next->first + span_of(next->second.offsets.size());
  }
  return begin + span <= kBytes ? std::optional(begin) : std::nullopt;
}

void* GmSpace::allocate(std::uint64_t bytes, int device, std::uint32_t padding) {
  const std::optional<std::uint64_t> begin = bytes < kBytes ? find_room(span_of(bytes)) : std::nullopt;
  if (!begin) return nullptr;
  const bool apart = allocations_.size() < kMostApart;
  if (apart) copy_ = copy_ % kCopies + 1;
  // A closed allocation may lie in the copy after its own.
  const auto is_near_anothers = [&](std::uint64_t copy) {
    return std::ranges::any_of(std::array{copy - 1, copy, copy + 1}, [&](std::uint64_t each) {
      return is_anothers(kGmWindow + each * kBytes + *begin, span_of(bytes));
    });
  };
  for (std::uint64_t tried = 0; is_near_anothers(copy_); ++tried) {
    if (tried == kCopies) return nullptr;
    copy_ = copy_ % kCopies + 1;
  }
  const std::uintptr_t place = kGmWindow + copy_ * kBytes + *begin;
  munmap(reinterpret_cast<void*>(place), span_of(bytes));  // what `back` may have left there
  std::uint8_t* const address = map_zeros(place, span_of(bytes));
  if (address == nullptr) return nullptr;
  // Fewer page faults and TLB misses. Small allocations would only waste memory on them.
  if (bytes >= kHugePageBytes) madvise(address, span_of(bytes), MADV_HUGEPAGE);
  next_ = *begin + span_of(bytes);
  Allocation& added = allocations_[*begin] = {{*begin, *begin + bytes}, address, device, padding};
  std::fill_n(address + bytes, padding, kPoison);
  added.guarded = apart && device != kShared;
  by_address_[address] = &added;
  if (device != kShared) opened_.push_back(*begin);
  return address;
}

bool GmSpace::release(const void* address) {
  const auto found = by_address_.find(address);
  if (found == by_address_.end()) return false;
  const Allocation allocation = *found->second;
  munmap(mapping_of(allocation), span_of(allocation.offsets.size()));
  by_address_.erase(found);
  allocations_.erase(allocation.offsets.begin);
  if (freed_.size() == kFreedRemembered) freed_.pop_front();
  const auto begin = reinterpret_cast<std::uintptr_t>(address);
  freed_.push_back({begin, begin + allocation.offsets.size()});
  return true;
}

void GmSpace::release_after_launch(const void* address) {
  constexpr std::uint64_t kMostRetiredBytes = 256 << 20;
  retired_bytes_ += by_address_.at(address)->offsets.size();
  if (retired_bytes_ <= kMostRetiredBytes) return retired_.push_back(address);
  release(address);
}

void GmSpace::end_launch() {
  for (const void* const address : std::exchange(retired_, {})) release(address);
  retired_bytes_ = 0;
}

const GmSpace::Allocation* GmSpace::allocation_near(std::uint64_t offset) const {
  const auto after = allocations_.upper_bound(offset);
  if (after == allocations_.begin()) return nullptr;
  const Allocation& allocation = std::prev(after)->second;
  return offset < round_up(allocation.offsets.end, kGap) + kGap ? &allocation : nullptr;
}

const GmSpace::Allocation* GmSpace::allocation_at(const void* address) const {
  const std::uint64_t offset = offset_of(address);
  const Allocation* near = allocation_near(offset);
  return near != nullptr && offset < near->offsets.end && near->at(offset) == address ? near : nullptr;
}

const GmSpace::Allocation* GmSpace::nearest(const void* address) const {
  const Allocation* best = nullptr;
  auto least = static_cast<std::int64_t>(kBytes / 2);
  const auto consider = [&](const Allocation* allocation) {
    const std::int64_t distance = allocation->distance_to(address);
    const std::int64_t gap =
        distance < 0 ? -distance : distance - static_cast<std::int64_t>(allocation->offsets.size());
    if (gap >= least) return;
    least = gap;
    best = allocation;
  };
  const auto after = by_address_.upper_bound(address);
  if (after != by_address_.begin()) consider(std::prev(after)->second);
  if (after != by_address_.end()) consider(after->second);
  return best;
}

bool GmSpace::was_freed(const void* address) const {
  const auto at = reinterpret_cast<std::uintptr_t>(address);
  return std::ranges::any_of(freed_, [&](Range freed) { return freed.covers({at, at + 1}); });
}

bool GmSpace::back(const void* address, std::uint64_t bytes) {
  const auto begin = reinterpret_cast<std::uintptr_t>(address);
  for (std::uintptr_t at = begin / kGap * kGap; at < begin + bytes; at += kGap) {
    if (map_zeros(at, kGap) != nullptr) {
      backed_.insert(at);
    } else if (errno != EEXIST) {
      return false;
    }
  }
  return true;
}

std::uint8_t* GmSpace::copy_of(const void* constants, std::uint64_t bytes) {
  std::uint8_t*& copy = copies_[constants];
  if (copy == nullptr) copy = static_cast<std::uint8_t*>(std::memcpy(allocate(bytes), constants, bytes));
  return copy;
}

void GmSpace::open(const Allocation& allocation) {
  Allocation& own = allocations_.at(allocation.offsets.begin);
  if (key_ < 0) guard(own, false);
  if (!std::exchange(own.open, true)) opened_.push_back(own.offsets.begin);
}

std::uint8_t* GmSpace::open_for_copy(const Allocation& allocation) {
  if (mapping_of(allocation) == allocation.address) open(allocation);
  return mapping_of(allocation);
}

void GmSpace::expose(const Allocation& allocation) {
  open(allocation);
  guard(allocations_.at(allocation.offsets.begin), false);
}

void GmSpace::close_all() {
  for (const std::uint64_t begin : opened_) {
    const auto found = allocations_.find(begin);
    if (found == allocations_.end() || found->second.device == kShared) continue;
    Allocation& allocation = found->second;
    allocation.open = false;
    guard(allocation, true);
  }
  opened_.clear();
}

}  // namespace ascsim::isa
