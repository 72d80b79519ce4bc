#include "sim/runtime/pinned_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <utility>

#include "models/isa/address_space.h"
#include "sim/check/checker.h"
#include "sim/runtime/acl_state.h"

namespace ascsim::acl {
namespace {

std::uint64_t page_bytes() { return sysconf(_SC_PAGESIZE); }

Range pages_around(Range bytes) {
  return {bytes.begin / page_bytes() * page_bytes(), round_up(bytes.end, page_bytes())};
}

void protect(Range pages, int access) {
  if (pages.begin < pages.end) mprotect(reinterpret_cast<void*>(pages.begin), pages.size(), access);
}

}  // namespace

PinnedMemory& PinnedMemory::instance() {
  static auto* const memory = new PinnedMemory;  // outlives the user's static objects, which may free some
  return *memory;
}

void* PinnedMemory::allocate(std::uint64_t bytes) {
  // With a spare page, a small overrun does no more harm than it would on the heap.
  std::uint8_t* const address = isa::map_zeros(0, bytes + page_bytes());
  const auto begin = reinterpret_cast<std::uintptr_t>(address);
  if (address != nullptr) ends_[begin] = begin + bytes;
  return address;
}

void PinnedMemory::release(Range allocation) {
  munmap(reinterpret_cast<void*>(allocation.begin), allocation.size() + page_bytes());
  ends_.erase(allocation.begin);
  closed_.erase(allocation.begin);
}

std::optional<Range> PinnedMemory::find(const void* address) const {
  const auto at = reinterpret_cast<std::uintptr_t>(address);
  auto after = ends_.upper_bound(at);
  if (after == ends_.begin() || at >= (--after)->second) return std::nullopt;
  return Range{after->first, after->second};
}

void PinnedMemory::open(Range bytes) const {
  if (!closed_.empty()) protect(pages_around(bytes), PROT_READ | PROT_WRITE);
}

void PinnedMemory::close_what_is_in_use(Range bytes) {
  if (checker() == nullptr) return;
  const Range allocation = *find(reinterpret_cast<void*>(bytes.begin));
  for (const auto& [mode, access] : {std::pair(Mode::read, PROT_READ), {Mode::write, PROT_NONE}}) {
    for (const Range part : checker()->host().in_use(pages_around(bytes), mode)) {
      // The rest of a page that is partly in use is the host's, even to pass to the system.
      const std::uint64_t end = part.end == allocation.end ? part.end + page_bytes() - 1 : part.end;
      protect({round_up(part.begin, page_bytes()), end / page_bytes() * page_bytes()}, access);
      closed_.insert(allocation.begin);
      any_closed_ = true;
    }
  }
}

void PinnedMemory::reopen() {
  for (const std::uint64_t begin : std::exchange(closed_, {})) {
    const Range allocation{begin, ends_.at(begin)};
    protect(pages_around(allocation), PROT_READ | PROT_WRITE);
    close_what_is_in_use(allocation);
  }
  any_closed_ = !closed_.empty();
}

bool PinnedMemory::open_at(const void* address, bool report) {
  const auto at = reinterpret_cast<std::uintptr_t>(address);
  const std::optional<Range> allocation = find(reinterpret_cast<void*>(at / page_bytes() * page_bytes()));
  if (!allocation || closed_.erase(allocation->begin) == 0) return false;
  protect(pages_around(*allocation), PROT_READ | PROT_WRITE);
  if (report) checker()->host().host_access({at, 1}, Mode::write, "host code uses", unwound_site());
  return true;
}

}  // namespace ascsim::acl
