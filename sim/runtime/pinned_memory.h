// Page-locked host memory, from aclrtMallocHost. Only copies of it are really asynchronous.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <optional>
#include <set>

#include "models/isa/region.h"

namespace ascsim::acl {

/// The pages that a copy may still be using are closed, so host code that does not wait for it faults.
class PinnedMemory {
 public:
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

 private:
  static inline std::atomic<bool> any_closed_ = false;

  std::map<std::uint64_t, std::uint64_t> ends_;  // by start
  std::set<std::uint64_t> closed_;               // the starts of allocations with closed pages
};

}  // namespace ascsim::acl
