// Parameter structs take their arguments at full width, to notice those that the chip's fields cannot hold.
#pragma once

#include <cstdint>

#include "ascsim/runtime.h"
#include "models/isa/fault.h"

namespace ascsim::api {

void report_truncated(const char* field, std::int64_t value, std::int64_t kept, Severity severity);

/// A stride may belong to a repeat that never runs, so its loss is only a warning.
template <class Field>
ASCSIM_API constexpr Field narrow(const char* field, std::int64_t value,
                                  Severity severity = Severity::warning) {
  const auto kept = static_cast<Field>(value);
  if (kept != value) report_truncated(field, value, kept, severity);
  return kept;
}

}  // namespace ascsim::api
