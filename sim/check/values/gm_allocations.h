// The program's GM allocations: which line made each, and which of its bytes nothing has written yet.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "models/events/finding.h"
#include "sim/check/values/range_map.h"

namespace ascsim::check {

class GmAllocations {
 public:
  /// All of it starts unwritten, and so does the padding after it.
  void add(Range bytes, Site site, std::uint32_t padding = 0);
  void remove(Range bytes);
  /// That of the allocation which holds `offset`, if there is one.
  Range padding_of(std::uint64_t offset) const;

  void write(const Region& bytes) {
    if (unwritten_.overlaps(bytes.hull())) note_write(bytes);
  }
  void forget(Range bytes);
  /// The bytes at `to` become as written or unwritten as those of `from`.
  void copy(std::uint64_t to, Range from);

  /// A quick first test.
  bool may_be_unwritten(Range bytes) const { return unwritten_.overlaps(bytes); }
  std::vector<Range> unwritten(const Region& bytes);

  /// "bytes [0, 64) of a GM allocation of 256 bytes". Adds a note of its line to `finding`, if that is known.
  std::string describe(Range bytes, Finding& finding) const;

 private:
  struct Allocation {
    Range bytes;
    Site site = 0;
  };

  void note_write(const Region& bytes);
  void apply_writes();

  std::map<std::uint64_t, Allocation> by_end_;  // of the padding
  RangeMap<bool> unwritten_;
  std::vector<Region> writes_;  // strided ones wait here, since most outputs are never read by a kernel
};

}  // namespace ascsim::check
