// The accesses that one pipe has made in one mode, oldest first.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <tuple>
#include <vector>

#include "models/support/region.h"

namespace ascsim::isa {

/// `Entry` has a `region` and a `stamp` that never falls. Synchronisation always covers a prefix of a
/// pipe's work, so a search stops at the first entry that is covered, and of equal regions only the newest
/// matters.
template <class Entry>
class AccessLog {
 public:
  void add(const Entry& entry) { emplace(entry.region.hull(), entry.stamp, entry); }

  /// As `add`, for an entry that is built in place from `parts`.
  template <class... Parts>
  [[gnu::always_inline]] void emplace(Range hull, std::uint64_t stamp, const Parts&... parts) {
    if (room_ == 0) compact();
    --room_;
    note(hull, stamp);
    entries_.emplace_back(parts...);
  }

  /// For scalar loops: grows one of the last few entries if `joins` accepts it and the bytes touch.
  template <class Joins>
  void add_or_extend(const Entry& entry, Joins&& joins) {
    const Range added = entry.region.hull();
    if (added.size() == 0) return;
    std::uint32_t* const place =
        places_.empty() ? nullptr : &places_[(added.begin >> std::countr_zero(added.size())) % kPlaces];
    if (place != nullptr && *place < entries_.size()) {
      Entry& known = entries_[*place];
      if (known.stamp == entry.stamp && known.region.hull().covers(added) && joins(known)) return;
    }
    const auto oldest = entries_.rbegin() + std::min<std::ptrdiff_t>(entries_.size(), 4);
    for (auto known = entries_.rbegin(); known != oldest && known->stamp == entry.stamp; ++known) {
      const Range bytes = known->region.hull();
      if (bytes.begin > added.end || added.begin > bytes.end || !joins(*known)) continue;
      known->region.offset = std::min(bytes.begin, added.begin);
      known->region.bytes = std::max(bytes.end, added.end) - known->region.offset;
      if (place != nullptr) *place = static_cast<std::uint32_t>(entries_.rend() - known - 1);
      return note(added, entry.stamp);
    }
    add(entry);
    if (place != nullptr) {
      *place = static_cast<std::uint32_t>(entries_.size() - 1);
    } else if (entries_.size() > kScattered) {
      places_.resize(kPlaces, UINT32_MAX);
    }
  }

  /// A quick first test, which looks at no entry.
  bool may_conflict(Range hull, std::uint64_t covered) const {
    return newest_ > covered && hull_.overlaps(hull);
  }

  /// A second test, which leaves out the gaps within regions.
  bool hulls_conflict(Range hull, std::uint64_t covered) const {
    for (auto entry = entries_.rbegin(); entry != entries_.rend() && entry->stamp > covered; ++entry) {
      if (entry->region.offset < hull.end && hull.begin < entry->region.hull().end) return true;
    }
    return false;
  }

  /// Visits, newest first and while `visit` returns true, the entries after `covered` that share a byte
  /// with `region`.
  template <class Visit>
  void for_each_conflict(const Region& region, std::uint64_t covered, Visit&& visit) const {
    const Range hull = region.hull();
    if (!may_conflict(hull, covered)) return;
    for (auto entry = entries_.rbegin(); entry != entries_.rend() && entry->stamp > covered; ++entry) {
      if (entry->region.offset >= hull.end || entry->region.hull().end <= hull.begin) continue;
      const auto common = common_bytes(entry->region, region);
      if (common && !visit(*entry, *common)) return;
    }
  }

  void clear() {
    entries_.clear();
    room_ = kSmall;
    newest_ = 0;
    hull_ = kNowhere;
  }

 private:
  static constexpr std::size_t kSmall = 24;
  static constexpr std::size_t kScattered = 2 * kSmall;
  static constexpr std::size_t kPlaces = 1 << 16;
  static constexpr Range kNowhere{UINT64_MAX, 0};

  void note(Range bytes, std::uint64_t stamp) {
    newest_ = stamp;
    hull_ = {std::min(hull_.begin, bytes.begin), std::max(hull_.end, bytes.end)};
  }

  [[gnu::noinline]] void compact() {
    // Kernels reuse a few buffers, so look for equals directly until that stops being cheap.
    std::size_t kept = entries_.size();
    if (entries_.size() <= 4 * kSmall) {
      for (std::size_t i = entries_.size(); i-- > 0;) {
        const auto same = [&](const Entry& newer) { return newer.region == entries_[i].region; };
        if (std::none_of(entries_.begin() + kept, entries_.end(), same)) entries_[--kept] = entries_[i];
      }
      entries_.erase(entries_.begin(), entries_.begin() + kept);
    } else {
      const auto key = [](const Entry& entry) {
        const Region& r = entry.region;
        return std::tuple(r.offset, r.bytes, r.rows, r.row_stride, r.planes, r.plane_stride, ~entry.stamp);
      };
      std::sort(entries_.begin(), entries_.end(),
                [&](const Entry& a, const Entry& b) { return key(a) < key(b); });
      const auto equal = [](const Entry& a, const Entry& b) { return a.region == b.region; };
      entries_.erase(std::unique(entries_.begin(), entries_.end(), equal), entries_.end());
      std::sort(entries_.begin(), entries_.end(),
                [](const Entry& a, const Entry& b) { return a.stamp < b.stamp; });
    }
    // Entries have moved, so scattered accesses will be entered once more.
    room_ = std::max(kSmall, (places_.empty() ? 2 : 3) * entries_.size()) - entries_.size();
  }

  std::uint64_t newest_ = 0;
  Range hull_ = kNowhere;  // of all entries
  std::vector<Entry> entries_;
  // Once scalar accesses are scattered: by element, the entry that may cover it already.
  std::vector<std::uint32_t> places_;
  std::size_t room_ = kSmall;  // for entries, until the next compaction
};

}  // namespace ascsim::isa
