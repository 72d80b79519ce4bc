#include "sim/acl/pinned_memory.h"

#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <boost/container/static_vector.hpp>
#include <fstream>
#include <utility>

#include "models/memory/address_space.h"
#include "sim/acl/state.h"
#include "sim/check/checker.h"

namespace ascsim::acl {
namespace {

std::uint64_t page_bytes() { return sysconf(_SC_PAGESIZE); }

Range pages_around(Range bytes) {
  return {bytes.begin / page_bytes() * page_bytes(), round_up(bytes.end, page_bytes())};
}

void protect(Range pages, int access) {
  if (pages.begin < pages.end) mprotect(reinterpret_cast<void*>(pages.begin), pages.size(), access);
}

#if defined(__x86_64__)
greg_t* registers(void* context) { return static_cast<ucontext_t*>(context)->uc_mcontext.gregs; }
Mode mode_of_fault(void* context) {
  return (registers(context)[REG_ERR] & 2) != 0 ? Mode::write : Mode::read;
}

void set_stepping(void* context, bool on) {
  constexpr greg_t kTrapFlag = 0x100;
  registers(context)[REG_EFL] = (registers(context)[REG_EFL] & ~kTrapFlag) | (on ? kTrapFlag : 0);
}

/// A debugger would stop a correct program at each such access.
bool can_step() {
  static const bool is_traced = [] {
    std::ifstream status("/proc/self/status");
    std::string word;
    while (status >> word && word != "TracerPid:") {
    }
    return status >> word && word != "0";
  }();
  return !is_traced;
}
#else
Mode mode_of_fault(void* /*context*/) { return Mode::write; }
void set_stepping(void* /*context*/, bool /*on*/) {}
bool can_step() { return false; }
#endif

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
      const Range whole{round_up(part.begin, page_bytes()), part.end == allocation.end
                                                                ? pages_around(part).end
                                                                : part.end / page_bytes() * page_bytes()};
      protect(can_step() ? pages_around(part) : whole, access);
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
  if (!any_closed_ || !can_step()) return false;
  const Lock lock;
  const auto at = reinterpret_cast<std::uintptr_t>(address);
  check::HostOrder& host = checker()->host();
  const Range byte{at, at + 1};
  if (!lock.outermost() || !instance().closed_around(at) || !host.in_use(byte, Mode::write).empty() ||
      (mode_of_fault(context) == Mode::write && !host.in_use(byte, Mode::read).empty()))
    return false;
  const Range page = pages_around(byte);
  if (std::ranges::count(stepping_through, page.begin) == 0) stepping_through.push_back(page.begin);
  protect(page, PROT_READ | PROT_WRITE);
  set_stepping(context, true);
  return true;
}

bool PinnedMemory::close_behind(void* context) {
  if (stepping_through.empty()) return false;
  const Lock lock;
  for (const std::uintptr_t page : std::exchange(stepping_through, {})) {
    if (instance().closed_around(page)) instance().close_what_is_in_use({page, page + 1});
  }
  set_stepping(context, false);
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
