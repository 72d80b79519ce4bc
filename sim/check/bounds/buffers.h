// The buffers that a block has allocated.
#pragma once

#include <vector>

#include "models/events/observer.h"

namespace ascsim::check {

class Buffers {
 public:
  struct Buffer {
    Range bytes;
    Site site = 0;
  };

  explicit Buffers(std::uint32_t cores) : cores_(cores), for_cube_(cores) {}

  void begin_block(Place place) {
    cores_[place.core].clear();
    for_cube_[place.core].clear();
  }
  void declare(Place place, Range bytes, Site site);
  /// `bytes` count as in a UbRef.
  void declare_for_cube(Place place, Range bytes, Site site);
  /// Those in UB.
  const std::vector<Buffer>& all(Place place) const { return cores_[place.core]; }
  /// The one in UB that holds this byte; empty if there is none.
  Range around(Place place, std::uint64_t offset) const;
  /// The call that allocated this byte, or 0.
  Site site_of(Place place, std::uint64_t offset, Space space = Space::ub) const;

 private:
  std::vector<std::vector<Buffer>> cores_;
  std::vector<std::vector<Buffer>> for_cube_;
};

}  // namespace ascsim::check
