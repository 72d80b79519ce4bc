// The accesses that the history of GM keeps, and which of them conflict.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include "models/events/site.h"
#include "models/support/region.h"
#include "sim/check/order/clock.h"

namespace ascsim::check {

enum class GmUse : std::uint8_t {
  read,
  uncached_read,
  write,
  uncached_write,
  atomic,
  write_back,  // of a whole data-cache line, which puts back the bytes that the core did not change
};

inline constexpr int kGmUses = static_cast<int>(GmUse::write_back) + 1;

constexpr bool only_reads(GmUse use) { return use == GmUse::read || use == GmUse::uncached_read; }

constexpr bool conflict(GmUse a, GmUse b) {
  const auto shared = [](GmUse use) {
    return use == GmUse::uncached_read || use == GmUse::uncached_write || use == GmUse::atomic;
  };
  const auto changes = [](GmUse use) { return !only_reads(use) && use != GmUse::write_back; };
  if (shared(a) && shared(b)) return false;
  return changes(a) || changes(b) || (!only_reads(a) && !only_reads(b));
}

constexpr unsigned bit_of(GmUse use) { return 1U << static_cast<int>(use); }

/// The bits of the uses that conflict with `use`.
inline unsigned conflicting(GmUse use) {
  static constexpr auto kTable = [] {
    std::array<std::uint8_t, kGmUses> table{};
    for (int a = 0; a < kGmUses; ++a) {
      for (int b = 0; b < kGmUses; ++b)
        table[a] |= conflict(static_cast<GmUse>(a), static_cast<GmUse>(b)) ? 1U << b : 0;
    }
    return table;
  }();
  return kTable[static_cast<int>(use)];
}

struct GmAuthor {
  std::uint32_t block = 0;
  Site site = 0;
  Pipe pipe = Pipe::s;
  GmUse use = GmUse::read;

  auto operator<=>(const GmAuthor&) const = default;
};

/// `count` accesses of `bytes` bytes at rising addresses within a page.
struct GmSeries {
  GmAuthor author;
  std::uint32_t stamp_step = 0;
  Stamp stamp = 0;
  std::uint16_t begin = 0;
  std::uint16_t bytes = 0;
  std::uint16_t stride = 0;
  std::uint16_t count = 1;

  Range element(std::uint32_t i) const {
    return {begin + std::uint64_t{i} * stride, begin + std::uint64_t{i} * stride + bytes};
  }
  std::uint64_t end() const { return element(count - 1).end; }
  Stamp stamp_of(std::uint32_t i) const { return stamp + Stamp{i} * stamp_step; }

  /// The last element that shares a byte with `part`.
  std::optional<std::uint32_t> last_in(Range part) const {
    if (begin >= part.end || end() <= part.begin) return std::nullopt;
    const std::uint32_t last =
        count == 1 ? 0 : std::min<std::uint32_t>(count - 1, (part.end - 1 - begin) / stride);
    return element(last).end > part.begin ? std::optional(last) : std::nullopt;
  }
};

/// What has finished before an access of `block`.
struct GmPast {
  const Clock& clock;
  std::uint32_t block;
  std::optional<Pipe> in_order;  // its own pipe, if that finishes each access before the next

  bool holds(const GmAuthor& author, Stamp stamp) const {
    if (author.block == block && (author.pipe == in_order || stamp <= clock.own[author.pipe])) return true;
    return clock.others && stamp <= clock.of_blocks().at(author.block)[author.pipe];
  }
};

}  // namespace ascsim::check
