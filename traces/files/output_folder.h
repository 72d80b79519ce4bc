// A folder that runs write to, and that may also hold the user's own files.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace ascsim::traces {

namespace fs = std::filesystem;

/// While one lives, no other run changes the folder. Everything throws with a message for the user.
class OutputFolder {
 public:
  /// Makes the folder, waits for its turn, and removes what killed runs left half written.
  explicit OutputFolder(const fs::path& path);
  ~OutputFolder();
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;

  /// Makes way for `file`: removes it if ascsim wrote it, and throws if someone else did.
  void claim(const fs::path& file) const;
  /// Removes `file` if ascsim wrote it.
  void remove_if_ours(const fs::path& file) const;

  /// Tensors have names of the user's choosing, so the folder lists those that runs have saved in it.
  /// `content` is about to become `file`.
  void list_tensor(const fs::path& file, const fs::path& content);
  /// Spares those that have changed since, and `in_use`.
  void remove_tensors(const std::vector<fs::path>& in_use);

 private:
  void lock();
  void remove_parts(const fs::path& folder) const;
  bool owns(const fs::path& file) const;
  std::string key_of(const fs::path& file) const;
  void save_list() const;

  fs::path path_;
  int lock_ = -1;
  std::map<std::string, std::uint64_t> tensors_;  // checksums, by path within the folder
};

}  // namespace ascsim::traces
