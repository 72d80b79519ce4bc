// The address space of global memory (GM). It is host memory, so that kernels can dereference it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "models/isa/region.h"

namespace ascsim::isa {

/// One reservation with gaps between allocations: offsets are the same in every run, and an access a little
/// past the end hits no neighbour.
class GmSpace {
 public:
  static constexpr std::uint64_t kBytes = 128ULL << 30;
  static constexpr std::uint64_t kAlignment = 512;

  static GmSpace& instance();

  /// Null if there is no room.
  void* allocate(std::uint64_t bytes);
  /// False unless `address` is the start of a live allocation.
  bool release(const void* address);

  std::uint8_t* base() const { return base_; }
  bool contains(const void* address) const { return offset_of(address) < kBytes; }
  std::uint64_t offset_of(const void* address) const {
    return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(base_);
  }
  /// The live allocation that holds `offset`, or whose trailing gap does.
  std::optional<Range> allocation_near(std::uint64_t offset) const;

 private:
  GmSpace();

  std::uint8_t* base_;
  std::map<std::uint64_t, std::uint64_t> allocations_;  // begin to end
  std::uint64_t next_;
};

}  // namespace ascsim::isa
