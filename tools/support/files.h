// Files that other runs may be reading at the same time.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace ascsim::tools {

namespace fs = std::filesystem;

/// These throw with the path and the reason.
std::string read_file(const fs::path& path);
/// Without its byte-order mark.
std::string read_text(const fs::path& path);
/// Replaces the file whole, and makes its folder.
void write_file(const fs::path& path, std::string_view text);

/// As the user would type it: from the current folder if it is inside, and otherwise in full.
fs::path shown(const fs::path& path);

/// A text that changes whenever the file does. Empty if there is no such file.
std::string file_stamp(const fs::path& path);

/// A new folder inside `parent`, removed with its contents.
class ScratchFolder {
 public:
  explicit ScratchFolder(const fs::path& parent = fs::temp_directory_path());
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const fs::path& path() const { return path_; }
  fs::path operator/(const fs::path& name) const { return path_ / name; }

 private:
  fs::path path_;
};

}  // namespace ascsim::tools
