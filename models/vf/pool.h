// Entries of the VF pipeline that are taken now and given back at a known later cycle.
#pragma once

#include <array>
#include <cstdint>
#include <utility>

namespace ascsim {

class Pool {
 public:
  /// Longer than any latency that a chip file can give.
  static constexpr std::uint32_t kHorizon = 512;

  explicit Pool(std::uint32_t size) : free(static_cast<std::int32_t>(size)) {}
  void give_back(std::uint32_t cycle, std::uint32_t count) { due_[cycle % kHorizon] += count; }
  void tick(std::uint32_t cycle) { free += std::exchange(due_[cycle % kHorizon], 0); }

  std::int32_t free;

 private:
  std::array<std::uint16_t, kHorizon> due_{};
};

}  // namespace ascsim
