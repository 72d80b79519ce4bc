// The address space of global memory (GM). It is host memory, so that kernels can dereference it.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "models/events/environment.h"
#include "models/memory/address_space.h"
#include "models/support/region.h"

namespace ascsim::isa {

/// The model knows a byte by its offset, which is the same in every run. On the host, each allocation lies in
/// another copy of the range of offsets, so an index that overshoots by gigabytes still hits no neighbour.
class GmSpace {
 public:
  static constexpr std::uint64_t kBytes = 128ULL << 30;
  static constexpr std::uint64_t kAlignment = 512;
  /// Owns the memory that host code and every device may use.
  static constexpr int kShared = -1;
  /// NaN in every floating-point type, so that no arithmetic hides it.
  static constexpr int kPoison = 0xFF;

  struct Allocation {
    Range offsets;
    std::uint8_t* address = nullptr;
    int device = kShared;
    std::uint32_t padding = 0;  // bytes after its end that the allocator added, and that hold garbage
    bool open = true;      // a device's memory is closed until the ACL call or kernel in progress uses it
    bool guarded = false;  // its pages can be made to fault for host code
    bool exposed = true;   // they do not now

    Range with_padding() const { return {offsets.begin, offsets.end + padding}; }
    std::uint8_t* at(std::uint64_t offset) const { return address + (offset - offsets.begin); }
    /// Negative before its start.
    std::int64_t distance_to(const void* other) const {
      return static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(other) -
                                       reinterpret_cast<std::uintptr_t>(address));
    }
  };

  GmSpace();
  ~GmSpace();
  GmSpace(const GmSpace&) = delete;
  GmSpace& operator=(const GmSpace&) = delete;

  static GmSpace& current() { return Environment::current != nullptr ? *Environment::current->gm : early(); }
  /// For a new chip. A program may allocate before it has one, and its first chip then takes that memory
  /// over.
  static std::unique_ptr<GmSpace> make();

  /// Zeros, or null if there is no room.
  void* allocate(std::uint64_t bytes, int device = kShared, std::uint32_t padding = 0);
  /// False unless `address` is the start of a live allocation.
  bool release(const void* address);
  /// For a library's scratch space, which a history may lead through until the launch has ended.
  void release_after_launch(const void* address);
  void end_launch();

  static bool contains(const void* address) {
    return reinterpret_cast<std::uintptr_t>(address) - kGmWindow < kWindowsEnd - kGmWindow;
  }
  static std::uint64_t offset_of(const void* address) {
    return reinterpret_cast<std::uintptr_t>(address) % kBytes;
  }

  /// The live allocation that holds `offset`, or whose trailing gap does.
  const Allocation* allocation_near(std::uint64_t offset) const;
  /// The live allocation that holds `address`.
  const Allocation* allocation_at(const void* address) const;
  /// The live allocation that a stray address most likely came from, if any is within reach of an index.
  const Allocation* nearest(const void* address) const;
  /// Whether it lies in one of the allocations that were freed last.
  bool was_freed(const void* address) const;
  const std::map<std::uint64_t, Allocation>& allocations() const { return allocations_; }

  /// Makes bytes outside the allocations readable and writable, so that a faulty kernel can go on.
  bool back(const void* address, std::uint64_t bytes);
  /// A copy of constant host bytes, made once.
  std::uint8_t* copy_of(const void* constants, std::uint64_t bytes);

  void open(const Allocation& allocation);
  /// Returns where its bytes are for now, which need not be its address.
  std::uint8_t* open_for_copy(const Allocation& allocation);
  /// Lets every thread touch it, until the next `close_all`.
  void expose(const Allocation& allocation);
  /// From here on, host code that touches a device's memory faults.
  void close_all();
  /// Whether the calling thread is inside the runtime.
  void admit(bool inside) const;

  /// A bit for each device whose memory the running kernel may use.
  std::uint32_t reachable_devices = ~0U;

 private:
  static GmSpace& early();
  bool is_anothers(std::uintptr_t place, std::uint64_t span) const;

  std::optional<std::uint64_t> find_room(std::uint64_t span) const;

  void guard(Allocation& allocation, bool on) const;

  /// Memory protection keys switch at no cost. Where the processor has none, this is -1 and pages are
  /// protected.
  const int key_;
  std::map<std::uint64_t, Allocation> allocations_;  // by offset
  std::map<const void*, const Allocation*> by_address_;
  std::vector<std::uint64_t> opened_;
  std::vector<const void*> retired_;
  std::uint64_t retired_bytes_ = 0;
  std::set<std::uintptr_t> backed_;
  std::map<const void*, std::uint8_t*> copies_;
  std::deque<Range> freed_;  // host addresses
  std::uint64_t next_;
  std::uint64_t copy_ = 0;
};

}  // namespace ascsim::isa
