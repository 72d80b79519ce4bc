// A race in the user's words.
#pragma once

#include <string>

#include "models/events/finding.h"
#include "sim/check/races/statements.h"

namespace ascsim::check {

/// The call that issued an instruction, as the user knows it.
inline const char* call_of(const Step& step) {
  if (step.library_call != nullptr) return step.library_call;
  return step.instruction->is_vector_function() ? "a vector function" : step.instruction->definition().api;
}

/// The message and the fix, without notes.
Finding describe_race(const Race& race, const UsedFlags& used, bool auto_sync);

/// `buffer` is the site that allocated the bytes, or 0.
std::string describe_access(const RaceEnd& end, Space space, std::uint32_t core, Site buffer);

}  // namespace ascsim::check
