#include "tools/support/files.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace ascsim::tools {
namespace {

[[noreturn]] void fail(std::string_view action, const fs::path& path) {
  throw std::system_error(errno, std::generic_category(), fmt::format("cannot {} {}", action, path.string()));
}

}  // namespace

std::string read_file(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) fail("read", path);
  std::ostringstream text;
  text << file.rdbuf();
  return std::move(text).str();
}

std::string read_text(const fs::path& path) {
  std::string text = read_file(path);
  return text.erase(0, text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

void write_file(const fs::path& path, std::string_view text) {
  const auto write_to = [&](const fs::path& destination) {
    std::ofstream file(destination, std::ios::binary);
    file << text;
    file.close();
    if (!file) fail("write", path);
  };
  // A device or a pipe must not be replaced.
  if (fs::is_other(path)) return write_to(path);
  const ScratchFolder scratch(fs::absolute(path).parent_path());
  write_to(scratch / "new");
  fs::rename(scratch / "new", path);
}

fs::path shown(const fs::path& path) {
  const fs::path full = fs::absolute(path).lexically_normal();
  const fs::path relative = full.lexically_relative(fs::current_path());
  return *relative.begin() == ".." ? full : relative;
}

std::string file_stamp(const fs::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return {};
  return fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec);
}

ScratchFolder::ScratchFolder(const fs::path& parent) {
  std::error_code reported_below;
  fs::create_directories(parent, reported_below);
  std::string name = parent / ".ascsim-XXXXXX";
  if (!mkdtemp(name.data())) fail("write in", parent);
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace ascsim::tools
