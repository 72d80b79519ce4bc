#include "traces/files/output_folder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <iomanip>
#include <sstream>

#include "traces/files/output_file.h"
#include "traces/files/own_files.h"

namespace ascsim::traces {
namespace {

constexpr const char* kLockName = ".ascsim-lock";
constexpr const char* kListName = ".ascsim-tensors";

std::uint64_t checksum(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string piece(1 << 20, '\0');
  std::uint64_t sum = 0;
  while (file.read(piece.data(), std::ssize(piece)).gcount() > 0) {
    sum = sum * 0x9E3779B97F4A7C15ULL +
          std::hash<std::string_view>()({piece.data(), std::size_t(file.gcount())});
  }
  return sum;
}

/// The first release wrote "trace.json" as "trace.json.part123".
bool is_released_part(const fs::path& file) {
  const std::string extension = file.extension();
  const std::string name = file.stem();
  if (!extension.starts_with(".part") || extension.size() == 5 ||
      extension.find_first_not_of("0123456789", 5) != std::string::npos) {
    return false;
  }
  std::error_code unreadable;
  return begins_as_ours(name, head_of(file)) ||
         ((name.starts_with("report.") || name.starts_with("trace.")) &&
          fs::file_size(file, unreadable) == 0);
}

}  // namespace

OutputFolder::OutputFolder(const fs::path& path) : path_(path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) throw std::system_error(error, "cannot make the output folder " + path.string());
  lock();
  remove_parts(path_);
  remove_parts(path_ / "inputs");
  std::ifstream list(path_ / kListName);
  std::uint64_t sum = 0;
  for (std::string name; list >> sum >> std::quoted(name);) tensors_[name] = sum;
}

OutputFolder::~OutputFolder() {
  unlink((path_ / kLockName).c_str());
  flock(lock_, LOCK_UN);  // a forked child may still have the descriptor
  close(lock_);
}

void OutputFolder::lock() {
  for (;; close(lock_)) {
    lock_ = open((path_ / kLockName).c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0666);
    if (lock_ < 0)
      throw std::system_error(errno, std::generic_category(), "cannot write in " + path_.string());
    while (flock(lock_, LOCK_EX) != 0 && errno == EINTR) {
    }
    // Whoever had it before has removed the file.
    struct stat status {};
    if (fstat(lock_, &status) == 0 && status.st_nlink != 0) return;
  }
}

void OutputFolder::remove_parts(const fs::path& folder) const {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().filename().native().starts_with(OutputFile::kPartPrefix) || is_released_part(entry))
      fs::remove(entry, ignored);
  }
}

std::string OutputFolder::key_of(const fs::path& file) const {
  return fs::weakly_canonical(fs::absolute(file))
      .lexically_relative(fs::weakly_canonical(fs::absolute(path_)));
}

bool OutputFolder::owns(const fs::path& file) const {
  if (head_of(file).empty()) return false;
  const auto listed = tensors_.find(key_of(file));
  return listed != tensors_.end() ? listed->second == checksum(file) : looks_ours(file);
}

void OutputFolder::remove_if_ours(const fs::path& file) const {
  if (owns(file)) fs::remove(file);
}

void OutputFolder::claim(const fs::path& file) const {
  remove_if_ours(file);
  if (fs::exists(fs::symlink_status(file))) {
    throw std::runtime_error(
        fmt::format("will not replace {}, which ascsim did not write; move it, or write elsewhere",
                    file.lexically_normal().string()));
  }
}

void OutputFolder::list_tensor(const fs::path& file, const fs::path& content) {
  const std::string key = key_of(file);
  if (key.starts_with("../")) return;
  tensors_[key] = checksum(content);
  save_list();
}

void OutputFolder::remove_tensors(const std::vector<fs::path>& in_use) {
  if (tensors_.empty()) return;
  std::error_code ignored;
  const bool had_inputs =
      std::ranges::any_of(tensors_, [](const auto& entry) { return entry.first.starts_with("inputs/"); });
  const std::size_t gone = std::erase_if(tensors_, [&](const auto& entry) {
    const fs::path file = path_ / entry.first;
    if (std::ranges::any_of(in_use,
                            [&](const fs::path& used) { return fs::equivalent(file, used, ignored); }))
      return false;
    remove_if_ours(file);
    return !fs::exists(fs::symlink_status(file));
  });
  if (had_inputs) rmdir((path_ / "inputs").c_str());
  if (gone != 0) save_list();
}

void OutputFolder::save_list() const {
  if (tensors_.empty()) return void(fs::remove(path_ / kListName));
  std::ostringstream text;
  for (const auto& [name, sum] : tensors_) text << std::to_string(sum) << ' ' << std::quoted(name) << '\n';
  OutputFile file(path_ / kListName);
  file << text.str();
  file.commit();
}

}  // namespace ascsim::traces
