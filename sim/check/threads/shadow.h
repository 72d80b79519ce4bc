// The last accesses of SIMT threads to each word of a memory. Its size follows the bytes touched, and not the
// number of threads.
#pragma once

#include <array>
#include <bit>
#include <deque>
#include <span>
#include <vector>

#include "models/machine/machine.h"
#include "models/simt/thread.h"
#include "models/support/region.h"

namespace ascsim::check {

/// One access. A phase is the time between two barriers of one SIMT function, and 0 stands for no access.
struct ThreadMark {
  static constexpr std::uint32_t kMostPhases = (1 << 26) - 1;
  static constexpr std::uint32_t kMostFences = 63;
  static constexpr std::uint32_t kMostSites = (1 << 20) - 1;

  std::uint64_t phase : 26 = 0;
  std::uint64_t thread : 11 = 0;
  std::uint64_t fences : 6 = 0;  // that the thread had passed in this phase
  std::uint64_t site : 20 = 0;
  std::uint64_t settled : 1 = 0;  // GM's history has it too
};

/// A `flag` is a write that closely follows a fence. Others may read it afresh, or atomically, at any time.
enum class Plane : std::uint8_t { write, flag, read, fresh_read, atomic };
inline constexpr Plane kPlanes[] = {Plane::write, Plane::flag, Plane::read, Plane::fresh_read, Plane::atomic};

constexpr Mode mode_of(Plane plane) {
  return plane <= Plane::flag ? Mode::write : plane == Plane::atomic ? Mode::atomic : Mode::read;
}

constexpr bool only_reads(Plane plane) { return plane == Plane::read || plane == Plane::fresh_read; }
constexpr bool stores(Plane plane) { return plane == Plane::write || plane == Plane::flag; }
constexpr bool conflict(Plane a, Plane b) {
  if (only_reads(a) && only_reads(b)) return false;
  return a == Plane::write || b == Plane::write || a == Plane::read || b == Plane::read ||
         (stores(a) && stores(b));
}

class Shadow {
 public:
  static constexpr std::uint64_t kPageBytes = 4096;

  /// A cell keeps its last write, and two accesses of each other plane, by different threads: whoever
  /// conflicts with those later is not both.
  struct Page {
    std::uint64_t begin = 0;
    std::uint8_t bits = 0;  // of a cell's size
    bool unsettled = false;
    std::array<std::array<ThreadMark*, 2>, std::size(kPlanes)> planes{};  // null until they are used
    ThreadMark* line_writers = nullptr;

    std::size_t cells() const { return kPageBytes >> bits; }
    ThreadMark* marks(Plane plane, int slot) const { return planes[static_cast<int>(plane)][slot]; }
  };

  Shadow() = default;
  ~Shadow() { clear(); }
  Shadow(const Shadow&) = delete;
  Shadow& operator=(const Shadow&) = delete;

  /// For bytes within one page. Its cells are as large as its accesses allow.
  [[gnu::always_inline]] Page& page_for(Range bytes) {
    const int bits = std::countr_zero(bytes.begin | bytes.end | 16);
    Page* const page = find(bytes.begin / kPageBytes);
    return page != nullptr && page->bits <= bits ? *page : fit(bytes.begin / kPageBytes, bits);
  }
  Page* find(std::uint64_t number) const { return number < by_number_.size() ? by_number_[number] : nullptr; }
  void prefetch(std::uint64_t number) const { __builtin_prefetch(find(number)); }
  const std::deque<Page>& pages() const { return pages_; }

  ThreadMark* marks_of(Page& page, Plane plane, int slot) {
    ThreadMark*& marks = page.planes[static_cast<int>(plane)][slot];
    return marks != nullptr ? marks : marks = new_marks(page.cells());
  }
  /// They last until `clear`.
  ThreadMark* new_marks(std::size_t count);
  void clear();

 private:
  Page& fit(std::uint64_t number, int bits);

  std::vector<Page*> by_number_;
  std::deque<Page> pages_;
  std::vector<std::span<ThreadMark>> chunks_;
  std::span<ThreadMark> free_;
};

}  // namespace ascsim::check
