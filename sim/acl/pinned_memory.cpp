#include "sim/acl/pinned_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <boost/container/static_vector.hpp>
#include <utility>

#include "models/memory/address_space.h"
#include "models/support/debugger.h"
#include "sim/acl/single_step.h"
#include "sim/acl/state.h"
#include "sim/check/checker.h"
#include "sim/session/simulation.h"

namespace ascsim::acl {
namespace {

std::uint64_t page_bytes() { return sysconf(_SC_PAGESIZE); }

Range pages_around(Range bytes) {
  return {bytes.begin / page_bytes() * page_bytes(), round_up(bytes.end, page_bytes())};
}

void protect(Range pages, int access) {
  if (pages.begin < pages.end) mprotect(reinterpret_cast<void*>(pages.begin), pages.size(), access);
}

/// A debugger would stop a correct program at each access to the host's part of such a page.
Range pages_to_close(Range part, Range allocation) {
  const Range pages = pages_around(part);
  if (!under_debugger()) return pages;
  const Range own{round_up(part.begin, page_bytes()),
                  part.end == allocation.end ? pages.end : part.end / page_bytes() * page_bytes()};
  if (own != pages) {
    Simulation::current()->findings().add(
        {.kind = Kind::limit,
         .severity = Severity::advice,
         .message = "an asynchronous copy shares a page with other data, and a debugger keeps ascsim from "
                    "watching that page",
         .fix = "run once without the debugger, to see whether the host uses the copy's bytes too early"});
  }
  return own;
}

/// The pages that are open for this thread's next instruction. A gather can reach one for each lane.
thread_local boost::container::static_vector<std::uintptr_t, 32> stepping_through;

}  // namespace

PinnedMemory::Loan::Loan(const void* buffer, std::size_t bytes, Mode mode) {
  const auto at = reinterpret_cast<std::uintptr_t>(buffer);
  if (!any_closed_ || bytes == 0 || at < lowest_ || at >= highest_) return;
  const Lock lock;
  const std::optional<Range> allocation = instance().closed_around(at);
  if (!allocation || at >= allocation->end) return;
  bytes_ = {at, at + std::min<std::uint64_t>(bytes, allocation->end - at)};
  instance().open(bytes_);
  if (lock.outermost())
    checker()->host().host_access({at, bytes_.size()}, mode, "host code uses", unwound_site());
}

PinnedMemory::Loan::~Loan() {
  if (bytes_.size() == 0) return;
  const int error = errno;
  const Lock lock;
  if (instance().closed_around(bytes_.begin)) instance().close_what_is_in_use(bytes_);
  errno = error;
}

PinnedMemory& PinnedMemory::instance() {
  static auto* const memory = new PinnedMemory;  // outlives the user's static objects, which may free some
  return *memory;
}

void* PinnedMemory::allocate(std::uint64_t bytes) {
  // With a spare page, a small overrun does no more harm than it would on the heap.
  std::uint8_t* const address = isa::map_zeros(0, bytes + page_bytes());
  const auto begin = reinterpret_cast<std::uintptr_t>(address);
  if (address == nullptr) return nullptr;
  ends_[begin] = begin + bytes;
  lowest_ = ends_.begin()->first;
  highest_ = ends_.rbegin()->second;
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
      protect(pages_to_close(part, allocation), access);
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

std::optional<Range> PinnedMemory::closed_around(std::uintptr_t address) const {
  const std::optional<Range> allocation =
      find(reinterpret_cast<void*>(address / page_bytes() * page_bytes()));
  return allocation && closed_.contains(allocation->begin) ? allocation : std::nullopt;
}

bool PinnedMemory::let_through(const void* address, void* context) {
  if (!any_closed_ || under_debugger()) return false;
  if (!stepping_through.empty()) end_step(context);  // it has faulted again, on another page
  const Lock lock;
  const auto at = reinterpret_cast<std::uintptr_t>(address);
  check::HostOrder& host = checker()->host();
  const Range byte{at, at + 1};
  if (!lock.outermost() || !instance().closed_around(at) || !host.in_use(byte, Mode::write).empty() ||
      (fault_is_write(context) && !host.in_use(byte, Mode::read).empty()) || !begin_step(context))
    return false;
  const Range page = pages_around(byte);
  if (std::ranges::count(stepping_through, page.begin) == 0) stepping_through.push_back(page.begin);
  protect(page, PROT_READ | PROT_WRITE);
  return true;
}

bool PinnedMemory::close_behind(void* context) {
  if (stepping_through.empty()) return false;
  const Lock lock;
  for (const std::uintptr_t page : std::exchange(stepping_through, {})) {
    if (instance().closed_around(page)) instance().close_what_is_in_use({page, page + 1});
  }
  end_step(context);
  return true;
}

bool PinnedMemory::open_at(const void* address, bool report) {
  const auto at = reinterpret_cast<std::uintptr_t>(address);
  const std::optional<Range> allocation = closed_around(at);
  if (!allocation) return false;
  closed_.erase(allocation->begin);
  protect(pages_around(*allocation), PROT_READ | PROT_WRITE);
  if (report) checker()->host().host_access({at, 1}, Mode::write, "host code uses", unwound_site());
  return true;
}

}  // namespace ascsim::acl
