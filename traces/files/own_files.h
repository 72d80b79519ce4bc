// Tells ascsim's files from a user's of the same name, by how they begin.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace ascsim::traces {

inline constexpr std::string_view kLogHeading = "# ascsim sweep:";
inline constexpr std::string_view kOperatorLogHeading = "# ascsim op --all:";

/// The first few KiB. Empty for anything but a plain file: a link, a pipe and a folder are never ours.
std::string head_of(const std::filesystem::path& file);

/// Whether `head` is how ascsim, in any release, begins a file called `name`.
bool begins_as_ours(std::string_view name, std::string_view head);

inline bool looks_ours(const std::filesystem::path& file) {
  return begins_as_ours(file.filename().native(), head_of(file));
}

}  // namespace ascsim::traces
