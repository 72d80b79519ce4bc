// The documented constraints that only some of the element-wise functions have.
#pragma once

#include "ascsim/api/math.h"
#include "sim/library/compose/input_range.h"

namespace ascsim::api {

/// Checks the algorithm that the call's config names, and the sizes of its sources.
void check_own_rules(const compose::Rules& call, const MathArgs& args);
/// Null if the function takes any value.
const compose::InputRange* input_range(const MathArgs& args);
bool forbids_scratch_overlap(Math function);

}  // namespace ascsim::api
