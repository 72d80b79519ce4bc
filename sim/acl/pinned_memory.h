// Page-locked host memory, from aclrtMallocHost. Only copies of it are really asynchronous.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <optional>
#include <set>

#include "models/machine/machine.h"
#include "models/support/region.h"

namespace ascsim::acl {

/// The pages that a copy may still be using are closed, so host code that does not wait for it faults.
/// An access to the rest of such a page is let through, one instruction at a time.
class PinnedMemory {
 public:
  /// While it lives, the system can reach these bytes of the host's. Their early use is reported.
  class Loan {
   public:
    Loan(const void* buffer, std::size_t bytes, Mode mode);
    ~Loan();
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;

   private:
    Range bytes_;
  };

  static PinnedMemory& instance();
  static bool any_closed() { return any_closed_; }

  /// Zeros, which keep a program that reads what it never wrote the same from run to run. Null if it fails.
  void* allocate(std::uint64_t bytes);
  void release(Range allocation);
  /// The allocation that holds `address`.
  std::optional<Range> find(const void* address) const;

  /// Around our own use of `bytes`, which lie in one allocation.
  void open(Range bytes) const;
  void close_what_is_in_use(Range bytes);
  /// Call it when the host has waited for something.
  void reopen();
  /// For a fault. False if the address is not in a closed allocation.
  bool open_at(const void* address, bool report);
  /// For a fault, with the context that its handler got. False unless no copy stands in this access's way.
  static bool let_through(const void* address, void* context);
  /// For the trap that follows. False if it has another cause.
  static bool close_behind(void* context);

 private:
  /// The allocation that has bytes on the page of `address`, if it has closed pages.
  std::optional<Range> closed_around(std::uintptr_t address) const;

  static inline std::atomic<bool> any_closed_ = false;
  // Bounds on all allocations, which spare other buffers the lock.
  static inline std::atomic<std::uintptr_t> lowest_ = UINTPTR_MAX;
  static inline std::atomic<std::uintptr_t> highest_ = 0;

  std::map<std::uint64_t, std::uint64_t> ends_;  // by start
  std::set<std::uint64_t> closed_;               // the starts of allocations with closed pages
};

}  // namespace ascsim::acl
