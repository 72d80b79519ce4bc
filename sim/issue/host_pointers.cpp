#include "sim/issue/host_pointers.h"

#include <link.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <set>
#include <vector>

#include "ascsim/api/system.h"
#include "models/core/block_locals.h"
#include "models/isa/scalar.h"
#include "models/memory/address_space.h"
#include "sim/acl/pinned_memory.h"

namespace ascsim {
namespace {

/// Tiling data and tables of tensors are far smaller. Scanning the tensors themselves would only cost time.
constexpr std::size_t kLargestScanned = 16 << 10;
/// How far behind a pointer its data is taken to reach.
constexpr std::uintptr_t kReach = 256 << 20;
constexpr std::uintptr_t kUserSpaceEnd = 1ULL << 48;

/// A part of the program or of a library.
struct Segment {
  Range bytes;
  bool constant = false;
};

struct HostPointers {
  std::vector<Segment> segments;  // the first that holds an address counts
  std::set<std::uintptr_t> noted;
  Range stack;
  Range arguments;
};

HostPointers& state() {
  static auto* const pointers = new HostPointers;
  return *pointers;
}

bool is_mapped(std::uintptr_t address) {
  const std::uintptr_t page = sysconf(_SC_PAGESIZE);
  return msync(reinterpret_cast<void*>(address / page * page), 1, MS_ASYNC) == 0;
}

int add_segments(dl_phdr_info* module, std::size_t /*size*/, void* /*data*/) {
  for (const int type : {PT_GNU_RELRO, PT_LOAD}) {
    for (int index = 0; index < module->dlpi_phnum; ++index) {
      const auto& header = module->dlpi_phdr[index];
      const std::uintptr_t begin = module->dlpi_addr + header.p_vaddr;
      if (header.p_type == static_cast<unsigned>(type))
        state().segments.push_back({{begin, begin + header.p_memsz}, (header.p_flags & PF_W) == 0});
    }
  }
  return 0;
}

/// Null on the heap and on stacks.
const Segment* segment_of(std::uintptr_t address) {
  std::vector<Segment>& segments = state().segments;
  if (segments.empty()) dl_iterate_phdr(add_segments, nullptr);
  const auto found = std::ranges::find_if(segments, [&](const Segment& each) {
    return each.bytes.covers({address, address + 1});
  });
  return found == segments.end() ? nullptr : &*found;
}

/// What the library lets kernel code read in place. All else that it keeps, it must return by value.
bool is_our_own(const void* address) {
  const isa::CoreState* state = &isa::core();
  return (address >= state && address < state + 1) || address == &api::system_workspace() ||
         BlockLocals::holds(address);
}

Range own_stack() {
  pthread_attr_t attributes;
  void* lowest = nullptr;
  std::size_t bytes = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  pthread_attr_getstack(&attributes, &lowest, &bytes);
  pthread_attr_destroy(&attributes);
  return {reinterpret_cast<std::uintptr_t>(lowest), reinterpret_cast<std::uintptr_t>(lowest) + bytes};
}

}  // namespace

void note_host_pointers(const void* data, std::size_t bytes) {
  for (std::size_t at = 0; bytes <= kLargestScanned && at + sizeof(void*) <= bytes; at += sizeof(void*)) {
    std::uintptr_t word = 0;
    std::memcpy(&word, static_cast<const char*>(data) + at, sizeof word);
    const bool is_device = word >= isa::kUbWindow && word < isa::kWindowsEnd;
    if (word > UINT32_MAX && word < kUserSpaceEnd && !is_device && is_mapped(word))
      state().noted.insert(word);
  }
}

void note_launching_thread(const void* arguments, std::size_t bytes) {
  thread_local const Range stack = own_stack();
  const auto begin = reinterpret_cast<std::uintptr_t>(arguments);
  state().stack = {reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)), stack.end};
  state().arguments = {begin, begin + bytes};
  note_host_pointers(arguments, bytes);
}

bool is_host_memory(const void* address) {
  const HostPointers& known = state();
  const auto at = reinterpret_cast<std::uintptr_t>(address);
  if (known.arguments.covers({at, at + 1})) return false;
  if (known.stack.covers({at, at + 1}) || acl::PinnedMemory::instance().find(address)) return true;
  const auto after = known.noted.upper_bound(at);
  if (after == known.noted.begin() || at - *std::prev(after) >= kReach) return false;
  // Unset fields of a struct can hold any old pointer, so one that was noted is no proof yet.
  const std::uintptr_t pointer = *std::prev(after);
  const Segment* segment = segment_of(at);
  if (segment != nullptr && segment->constant) return pointer == at;
  return segment == segment_of(pointer) && !is_our_own(address);
}

}  // namespace ascsim
