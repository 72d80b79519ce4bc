// How an API call reports that it was used wrongly. The finding names the user's line.
#pragma once

#include <cstdint>
#include <string_view>

namespace ascsim {

enum class Severity : std::uint8_t { error, warning, advice };

enum class Kind : std::uint8_t {
  race,
  deadlock,
  flag_misuse,
  queue_misuse,
  out_of_bounds,
  misaligned,
  uninitialized,
  bad_argument,
  overlap,
  unsupported,
  non_portable,
  limit,
  crash,
  stale_state,
  non_finite,
  host_misuse,
  mismatch,
  failure,
  redundant_sync,
  too_strong_sync,
};

/// Ends the run with an error, for a call that has no defined way to go on.
[[noreturn]] void stop(Kind kind, std::string_view message, std::string_view fix = {});
/// Records an error; the kernel goes on.
void error(Kind kind, std::string_view message, std::string_view fix = {});
void warn(Kind kind, std::string_view message, std::string_view fix = {});

}  // namespace ascsim
