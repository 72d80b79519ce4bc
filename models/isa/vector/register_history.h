// Which calls last wrote the special registers, for the calls that make sense only after a certain other one.
#pragma once

#include <cstdint>

#include "models/isa/issuer.h"

namespace ascsim::isa {

struct RegisterHistory {
  enum class Scale : std::uint8_t { unset, half, factor, table };
  Scale scale = Scale::unset;
  std::uint64_t scale_bits = 0;    // InitSocState may have replaced them since
  std::uint16_t signed_lanes = 0;  // the signMode of each of the 16 factors

  enum class Comparison : std::uint8_t { unset, compared, loaded };
  Comparison comparison = Comparison::unset;

  DType sum = DType::none;  // none unless the last ReduceSum took a count

  struct Extreme {
    DType type = DType::none;
    bool contiguous = false;
    bool counter_mode = false;
  };
  Extreme extreme;

  bool merge_stops_early = false;
  bool packed = false;  // GatherMask has left its count
  std::uint32_t nddma_flushes = 0;
};

inline RegisterHistory& register_history() { return block_local<RegisterHistory>(); }

}  // namespace ascsim::isa
