// Which lines of GM the scalar unit has cached. It holds no data: it only decides how long an access takes.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <utility>

#include "models/machine/machine.h"

namespace ascsim {

class DataCache {
 public:
  /// Loads the line, and returns whether it was there already.
  bool touch(std::uint64_t offset) {
    const std::uint64_t line = offset / kCacheLineBytes;
    std::array<std::uint64_t, kWays>& set = sets_[line % sets_.size()];
    std::uint64_t moving = line;
    for (std::uint64_t& way : set) {
      std::swap(way, moving);
      if (moving == line) return true;
    }
    return false;
  }

  void drop(std::optional<std::uint64_t> offset) {
    if (!offset) {
      sets_ = {};
      return;
    }
    const std::uint64_t line = *offset / kCacheLineBytes;
    for (std::uint64_t& way : sets_[line % sets_.size()]) {
      if (way == line) way = 0;
    }
  }

 private:
  // 32 KiB is documented for dav-2201; the ways are assumed. Line 0 is never allocated, so it means empty.
  static constexpr std::size_t kWays = 4;
  std::array<std::array<std::uint64_t, kWays>, 32 * 1024 / kCacheLineBytes / kWays> sets_{};
};

}  // namespace ascsim
