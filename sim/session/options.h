// The options that take effect while a program runs. `ascsim run` passes them in ASCSIM_OPTIONS.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/events/site.h"
#include "models/machine/chip_spec.h"
#include "models/model_options.h"
#include "traces/output_options.h"

namespace boost::program_options {
class options_description;
}

namespace ascsim {

struct ElementName {
  std::string name;
  std::uint64_t index = 0;
};

struct WatchOptions {
  std::vector<Location> lines;
  traces::Interval blocks{0, 0};
  traces::Interval trips{0, 7};
};

struct RunOptions {
  std::string soc;        // empty: the default of the architecture
  std::string chip_file;  // empty: none
  bool check = true;
  bool advise = false;
  /// How long a kernel may run without issuing an instruction or writing to UB or GM.
  std::uint32_t max_idle_seconds = 10;
  std::vector<ElementName> why;
  WatchOptions watch;
  ModelOptions model;
  traces::OutputOptions output;
};

/// The one list of these options, for ASCSIM_OPTIONS and for the command line alike.
const boost::program_options::options_description& run_option_list();

/// Of two words that set one option, the later counts. Throws std::exception with a message for the user.
RunOptions parse_run_options(const std::vector<std::string>& words);

/// What --out says, however wrong the other words are.
std::string output_folder_in(const std::vector<std::string>& words);

/// The chip that the options name, or else the default of `arch`. Throws ChipError.
ChipSpec chip_of(const RunOptions& options, Arch arch);

/// The words of ASCSIM_OPTIONS, and the value that would give `words`.
std::vector<std::string> environment_option_words();
std::string join_option_words(const std::vector<std::string>& words);

/// Reads ASCSIM_OPTIONS. Throws std::exception with a message for the user.
RunOptions options_from_environment();

}  // namespace ascsim
