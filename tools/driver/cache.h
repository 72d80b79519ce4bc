// The compile cache. An entry is a folder named after a hash of all that went into it, and appears whole.
#pragma once

#include <chrono>
#include <functional>
#include <optional>

#include "tools/support/files.h"
#include "tools/support/process.h"

namespace ascsim::tools {

std::string hash_of(const Words& parts);

/// ASCSIM_CACHE_DIR, or else `ascsim` in the user's cache folder.
fs::path cache_folder();

/// Holds folders of links, which lay a user's headers out as their build would install them.
inline fs::path links_folder() { return cache_folder() / "links"; }

/// Entries of one kind. When there are too many, those unused for longest go.
class Shelf {
 public:
  Shelf(fs::path folder, std::size_t capacity) : folder_(std::move(folder)), capacity_(capacity) {}

  std::optional<fs::path> find(const std::string& key) const;
  /// If the entry is missing, `make` fills an empty folder; other runs that want it wait meanwhile.
  fs::path find_or_make(const std::string& key, const std::function<void(const fs::path&)>& make) const;

 private:
  fs::path folder_;
  std::size_t capacity_;
};

/// Remembers which entry a command gave and which files it read, so that a repeat needs no preprocessor.
class Shortcut {
 public:
  struct Outcome {
    std::string key;
    Words files;
  };

  /// `include_folders` are where a new header could hide one that was read.
  Shortcut(const Words& command, Words include_folders);

  /// Nothing if any of the files has changed, or a header of the same name has appeared.
  std::optional<Outcome> recall() const;

  /// Call this before the files are read, and `remember` after. An edit in between leaves no shortcut.
  void begin();
  void remember(const Outcome& outcome) const;

 private:
  /// Nothing if the files alone do not decide the outcome.
  std::optional<std::string> fingerprint(const Words& files) const;

  fs::path file_;
  Words include_folders_;
  std::chrono::system_clock::time_point begun_;
};

}  // namespace ascsim::tools
