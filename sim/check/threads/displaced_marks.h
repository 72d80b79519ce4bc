// The accesses for which a cell of a shadow had no room. Two marks are enough while threads are ordered all
// together, but fences and flags can order just those two.
#pragma once

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <unordered_map>
#include <vector>

#include "sim/check/threads/shadow.h"

namespace ascsim::check {

class DisplacedMarks {
 public:
  bool empty() const { return granules_.empty(); }
  void clear() { *this = {}; }

  /// For the bytes of one cell.
  void add(const Shadow* shadow, Range bytes, Plane plane, ThreadMark mark) {
    if (count_ == kMostMarks) return;
    ++count_;
    granules_[{shadow, bytes.begin / kGranuleBytes}][static_cast<int>(plane)].push_back(
        {mark, bits_of(bytes.begin / kGranuleBytes, bytes)});
  }

  /// Calls `visit(mark, plane)` for those that conflict with an access. A plain write then stands for them.
  template <class Visit>
  void for_each(const Shadow* shadow, Range bytes, Plane later, Visit&& visit) {
    for (std::uint64_t number = bytes.begin / kGranuleBytes; number * kGranuleBytes < bytes.end; ++number) {
      const auto granule = granules_.find({shadow, number});
      if (granule == granules_.end()) continue;
      const std::uint16_t touched = bits_of(number, bytes);
      for (const Plane plane : kPlanes) {
        if (!conflict(plane, later)) continue;
        std::vector<Entry>& entries = granule->second[static_cast<int>(plane)];
        const bool replaces = later == Plane::write;
        // Otherwise each of a million reads of a counter would look at a million atomics.
        const std::size_t looks = replaces ? entries.size() : std::min(entries.size(), kMostLooks);
        for (Entry& entry : std::span(entries).first(looks)) {
          if ((entry.bytes & touched) != 0) visit(entry.mark, plane);
          if (replaces) entry.bytes &= ~touched;
        }
        if (replaces) count_ -= std::erase_if(entries, [](const Entry& entry) { return entry.bytes == 0; });
      }
    }
  }

 private:
  static constexpr std::uint64_t kGranuleBytes = 16;  // the largest cell
  static constexpr std::size_t kMostMarks = 1 << 20;
  static constexpr std::size_t kMostLooks = 64;

  struct Entry {
    ThreadMark mark;
    std::uint16_t bytes;  // a bit for each
  };
  using Key = std::pair<const Shadow*, std::uint64_t>;

  static std::uint16_t bits_of(std::uint64_t granule, Range bytes) {
    const std::uint64_t first = granule * kGranuleBytes;
    const auto below = [&](std::uint64_t at) {
      return (1U << (std::clamp(at, first, first + kGranuleBytes) - first)) - 1;
    };
    return static_cast<std::uint16_t>(below(bytes.end) & ~below(bytes.begin));
  }

  std::unordered_map<Key, std::array<std::vector<Entry>, std::size(kPlanes)>, boost::hash<Key>> granules_;
  std::size_t count_ = 0;
};

}  // namespace ascsim::check
