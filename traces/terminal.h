// Standard output and standard error, which may be closed, or held by another thread.
#pragma once

#include <string_view>

namespace ascsim::traces {

/// Writes to standard error. It takes no lock and never throws.
void say(std::string_view text);

/// Sends on what the program has printed, unless another thread keeps standard output to itself.
void flush_program_output();

/// Points standard output and standard error at /dev/null if their reader has gone, as `head` does.
/// Returns whether either had. Safe in a signal handler.
bool drop_closed_outputs();

}  // namespace ascsim::traces
