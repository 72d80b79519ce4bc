// The accesses that one pipe has made in one mode, oldest first.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>
#include <vector>

#include "models/support/region.h"
#include "models/support/seen_bytes.h"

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

  /// For scalar loops: grows one of the last few entries if it has the same key and the bytes touch.
  template <class KeyOf>
  [[gnu::always_inline]] void add_or_extend(const Entry& entry, KeyOf key_of) {
    const Range added{entry.region.offset, entry.region.offset + entry.region.bytes};
    if (added.size() == 0 || (seen_ && seen_->mark(added, entry.stamp, key_of(entry)))) return;
    const auto oldest = entries_.rbegin() + std::min<std::ptrdiff_t>(entries_.size(), 4);
    for (auto known = entries_.rbegin(); known != oldest && known->stamp == entry.stamp; ++known) {
      const Range bytes{known->region.offset, known->region.offset + known->region.bytes};
      if (bytes.begin > added.end || added.begin > bytes.end || key_of(*known) != key_of(entry)) continue;
      known->region.offset = std::min(bytes.begin, added.begin);
      known->region.bytes = std::max(bytes.end, added.end) - known->region.offset;
      return note(added, entry.stamp);
    }
    add(entry);
    if (!seen_ && entries_.size() > kScattered) seen_ = std::make_unique<SeenBytes>();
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
    seen_.reset();
    room_ = kSmall;
    newest_ = 0;
    hull_ = kNowhere;
  }

 private:
  static constexpr std::size_t kSmall = 24;
  static constexpr std::size_t kScattered = 2 * kSmall;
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
    } else {
      kept = keep_newest_by_hash();
    }
    entries_.erase(entries_.begin(), entries_.begin() + kept);
    room_ = std::max(kSmall, 2 * entries_.size()) - entries_.size();
  }

  /// Moves them to the end, and returns where they begin.
  std::size_t keep_newest_by_hash() {
    std::size_t kept = entries_.size();
    std::vector<std::uint32_t> table(std::bit_ceil(2 * kept));  // 0, or one more than an entry's index
    const int shift = std::countl_zero(table.size() - 1);
    for (std::size_t i = entries_.size(); i-- > 0;) {
      const Region& region = entries_[i].region;
      constexpr std::uint64_t kMixer = 0x9E37'79B9'7F4A'7C15;
      std::size_t at = (region.hull().end * kMixer + region.offset) * kMixer >> shift;
      while (table[at] != 0 && entries_[table[at] - 1].region != region) at = (at + 1) & (table.size() - 1);
      if (table[at] != 0) continue;
      table[at] = static_cast<std::uint32_t>(kept);
      entries_[--kept] = entries_[i];
    }
    return kept;
  }

  std::uint64_t newest_ = 0;
  Range hull_ = kNowhere;  // of all entries
  std::vector<Entry> entries_;
  std::unique_ptr<SeenBytes> seen_;  // once scalar accesses are scattered
  std::size_t room_ = kSmall;        // for entries, until the next compaction
};

}  // namespace ascsim::isa
