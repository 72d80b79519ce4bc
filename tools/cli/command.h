// The subcommands of `ascsim`. Each has a file in this folder that ends in its entry:
//   const bool kAdded = add_command({"name", "OPERANDS", "what it does", function});
#pragma once

#include <string>

#include "tools/driver/run.h"

namespace ascsim::tools {

struct Command {
  const char* name;
  const char* operands;
  const char* summary;
  /// Returns the exit status. Any exception is printed, and gives kBadUsage.
  int (*main)(const Command& command, const Words& arguments);

  /// The head of the command's --help.
  std::string usage() const;
};

bool add_command(const Command& command);

/// Thrown in answer to --help.
struct Help {
  std::string text;
};

}  // namespace ascsim::tools
