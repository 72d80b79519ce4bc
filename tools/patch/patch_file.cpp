#include "tools/patch/patch_file.h"

#include <fmt/core.h>

#include <fstream>

#include "tools/driver/cache.h"

namespace ascsim::tools {
namespace {

constexpr std::string_view kOpening = "Written by ascsim advise, for `patch -p1`. Checksum: ";

std::string signed_text(const std::string& diff) {
  return fmt::format("{}{}\n{}", kOpening, hash_of({diff}), diff);
}

bool is_ours(const fs::path& file) {
  std::string opening(kOpening.size(), '\0');
  std::ifstream(file, std::ios::binary).read(opening.data(), std::ssize(opening));
  if (opening != kOpening) return false;
  const std::string text = read_file(file);
  return text == signed_text(text.substr(text.find('\n') + 1));
}

}  // namespace

void clear_patch_file(const fs::path& file) {
  if (!fs::is_regular_file(file) || fs::is_empty(file)) return;
  if (!is_ours(file)) {
    throw std::runtime_error(fmt::format(
        "{} is not a patch as ascsim wrote it, so --patch leaves it alone: remove it, or give another name",
        file.string()));
  }
  fs::remove(fs::canonical(file));
}

void write_patch_file(const fs::path& file, const std::string& diff) {
  clear_patch_file(file);
  if (!fs::exists(fs::symlink_status(file))) return write_file(file, signed_text(diff));
  // The user's link, pipe or empty file stays what it is.
  if (!(std::ofstream(file, std::ios::binary | std::ios::app) << signed_text(diff) << std::flush))
    throw std::system_error(errno, std::generic_category(), "cannot write " + file.string());
}

}  // namespace ascsim::tools
