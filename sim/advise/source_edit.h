// What `advise` asks `--patch` to change. The program writes these to a file and the command line reads it.
#pragma once

#include <string>
#include <vector>

namespace ascsim::advise {

/// Names the file. Without it, none is written.
inline constexpr const char* kEditsVariable = "ASCSIM_EDITS_FILE";

/// Names a file to which each launch adds a line: a hash of the bytes that it left in GM.
inline constexpr const char* kResultsVariable = "ASCSIM_RESULTS_FILE";

struct SourcePlace {
  std::string file;
  int line = 0;
  std::vector<std::string> words;  // that tell the statement from others on its line, most telling first
};

struct SourceEdit {
  enum class Action { insert_before, replace, insert_before_loop, insert_after_loop };

  Action action = Action::replace;
  std::vector<SourcePlace> frames;  // the place, then its callers
  std::vector<std::string> statements;
};

/// Edits that make sense only together.
struct Repair {
  bool for_race = false;
  std::vector<SourceEdit> edits;  // none: there is no simple repair
  std::string what;
  bool rests_on_our_reading = false;  // of the documentation, so it is not to be made
};

std::string to_json(const std::vector<Repair>& repairs);
std::vector<Repair> repairs_from_json(const std::string& text);

}  // namespace ascsim::advise
