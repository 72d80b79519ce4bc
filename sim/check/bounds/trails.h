// Which blocks have used a pointer whose buffer is not known, and so must be replayed with tags.
#pragma once

#include <bit>
#include <cstdint>
#include <map>
#include <optional>
#include <unordered_set>

#include "models/events/finding.h"

namespace ascsim::check {

inline std::uint64_t fold(std::uint64_t digest, std::uint64_t value) {
  const std::uint64_t mixed = (std::rotl(digest, 29) + value + 1) * 0x9E3779B97F4A7C15ULL;
  return mixed ^ mixed >> 32;
}

/// What one block has done through pointers. Its digests are sums, since threads may take turns in any order.
struct Trail {
  std::uint64_t offsets = 0;
  /// With their sites. Tags may change those, where the compiler has made copies of a call.
  std::uint64_t accesses = 0;
  std::optional<Site> doubt;  // the first access whose buffer is not known

  void add(Site site, std::uint64_t offset) {
    offsets += fold(0, offset);
    accesses += fold(site, offset);
  }
};

/// Blocks with equal trails need only one replay, also in later launches.
class Trails {
 public:
  struct Doubts {
    std::map<std::uint32_t, Trail> by_block;
    bool blocks_meet = false;  // so that none can run without the others
  };

  void begin_launch() { doubts_ = {}; }
  void note_meeting() { doubts_.blocks_meet = true; }
  void end_block(std::uint32_t block, const Trail& trail);
  /// Of the last launch.
  const Doubts& doubts() const { return doubts_; }

 private:
  Doubts doubts_;
  std::unordered_set<std::uint64_t> seen_;
};

}  // namespace ascsim::check
