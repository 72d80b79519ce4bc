// Checks the values that a high-level call is given against the range for which it is documented.
#pragma once

#include "sim/library/compose/compose.h"

namespace ascsim::compose {

struct InputRange {
  const Constraint& rule;
  bool (*holds)(float value);
};

/// The values are known only when V reaches the call, so this issues an instruction that reads `tile`, of
/// `uint8_t`, `half` or `float`. It passes over NaN, and over lanes that come from unwritten bytes.
void check_values(const InputRange& range, const char* api, const char* operand, const Tile& tile);

}  // namespace ascsim::compose
