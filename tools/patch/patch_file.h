// The file that `--patch` names. Its first line tells that ascsim wrote it, and that nobody has changed it.
#pragma once

#include "tools/support/files.h"

namespace ascsim::tools {

/// Removes the patch of an earlier run, which must not pass for this run's. Throws if the file holds anything
/// else. A pipe, a device and an empty file are left to be written into.
void clear_patch_file(const fs::path& file);

/// Throws as `clear_patch_file` does: the program may have made such a file meanwhile.
void write_patch_file(const fs::path& file, const std::string& diff);

}  // namespace ascsim::tools
