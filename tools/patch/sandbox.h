// Runs the user's program once more without letting it change their files.
#pragma once

#include <functional>
#include <stdexcept>

#include "tools/support/files.h"

namespace ascsim::tools {

class NoSandbox : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Returns what `work` does, from a forked process. There, and in whatever it starts, only `folder` can be
/// changed. Writes elsewhere go to a layer that is thrown away or, where the system forbids the mounts for
/// that, fail. Throws NoSandbox if it can do neither.
int in_sandbox(const fs::path& folder, const std::function<int()>& work);

}  // namespace ascsim::tools
