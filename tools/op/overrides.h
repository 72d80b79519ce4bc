// --set KEY=VALUE, applied to a description before it is read.
#pragma once

#include <toml++/toml.h>

#include <string>

namespace ascsim::op {

/// The entries that this makes have no line. Throws for a setting that names no entry.
void apply_override(toml::table& description, const std::string& setting);

}  // namespace ascsim::op
