// The linker keeps one copy of an inline function or template, and another file's may be host code, whose
// accesses go unseen. So an object gives its device copies names of their own.
#pragma once

#include "tools/rewrite/rewrite.h"
#include "tools/support/files.h"
#include "tools/support/process.h"

namespace ascsim::tools {

/// `object` was compiled from `unit`. No other object may have the same `tag`.
void keep_own_copies(const fs::path& object, const rewrite::Result& unit, const std::string& tag);

}  // namespace ascsim::tools
