// Renaming as timing sees it: how many physical registers are free, cycle by cycle.
#pragma once

#include <algorithm>
#include <cstdint>

#include "models/machine/chip_spec.h"
#include "models/vf/pool.h"

namespace ascsim {

class PhysicalRegisters {
 public:
  explicit PhysicalRegisters(const VfSpec& spec)
      : vectors_(spec.physical_vector_registers),
        masks_(spec.physical_mask_registers),
        release_cycles_(spec.release_cycles) {}

  void tick(std::uint32_t cycle) {
    now_ = cycle;
    vectors_.tick(cycle);
    masks_.tick(cycle);
  }
  bool have(int vectors, int masks) const {
    return (vectors == 0 || vectors_.free >= vectors) && (masks == 0 || masks_.free >= masks);
  }
  void take(int vectors, int masks) {
    vectors_.free -= vectors;
    masks_.free -= masks;
  }
  /// Nothing reads them after `last_read`.
  void release(int vectors, int masks, std::uint32_t last_read) {
    const std::uint32_t cycle = std::clamp(last_read + release_cycles_, now_ + 1, now_ + Pool::kHorizon - 1);
    vectors_.give_back(cycle, vectors);
    masks_.give_back(cycle, masks);
  }

 private:
  Pool vectors_;
  Pool masks_;
  std::uint32_t release_cycles_;
  std::uint32_t now_ = 0;
};

}  // namespace ascsim
