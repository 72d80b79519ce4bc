// The options that take effect while a program runs. `ascsim run` passes them in ASCSIM_OPTIONS.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "models/isa/machine.h"
#include "traces/output_options.h"

namespace ascsim {

struct RunOptions {
  std::string soc;        // empty: the default of the architecture
  std::string chip_file;  // empty: none
  bool check = true;
  Cycles max_cycles = 20'000'000'000;
  /// How long a kernel may run without calling ascsim or touching UB or GM.
  std::uint32_t max_idle_seconds = 10;
  std::optional<std::uint64_t> jitter;
  traces::OutputOptions output;
};

/// Reads ASCSIM_OPTIONS. Throws std::exception with a message for the user.
RunOptions options_from_environment();

}  // namespace ascsim
