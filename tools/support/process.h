// Running other programs.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace ascsim::tools {

using Words = std::vector<std::string>;

inline Words& operator+=(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}
inline Words operator+(Words words, const Words& more) { return words += more; }

struct Process {
  Words words;                                     // the program, then its arguments
  std::map<std::string, std::string> environment;  // added to ours
  std::filesystem::path folder;                    // empty: ours
  std::filesystem::path log;                       // takes both outputs; empty: they share ours
  std::string log_heading{};
  /// Signals that would end us go to the process instead, and we wait on. For one process at a time.
  bool forward_signals = false;
};

struct Ending {
  int status = 0;
  int signal = 0;     // if one killed it
  int forwarded = 0;  // the last signal that was meant for us

  bool ok() const { return status == 0 && signal == 0; }
};

/// Waits for the process, which never outlives ascsim.
Ending execute(const Process& process);

/// For a utility that must succeed: throws with its output if it fails.
std::string output_of(const Words& words, const std::filesystem::path& log);

bool is_on_path(const std::string& name);

/// Looks on PATH unless `name` holds a slash. Throws if there is no such program.
std::filesystem::path find_program(const std::string& name);

}  // namespace ascsim::tools
