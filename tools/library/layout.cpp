#include "tools/library/layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "tools/driver/cache.h"
#include "tools/driver/installation.h"

namespace ascsim::library {
namespace {

using namespace tools;
using Links = std::map<fs::path, fs::path>;

bool is_folder(const fs::path& path) {
  std::error_code unreadable;
  return fs::is_directory(path, unreadable);
}

std::set<fs::path> folders_in(const fs::path& parent) {
  std::set<fs::path> folders;
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(parent, unreadable)) {
    if (entry.is_directory(unreadable) && !entry.path().filename().native().starts_with('.'))
      folders.insert(entry);
  }
  return folders;
}

bool is_operator(const fs::path& folder) {
  return is_folder(folder / "op_host") || is_folder(folder / "op_kernel");
}

/// A library's `common/inc` has an op_host too.
bool holds_headers(const fs::path& folder) {
  return folder.filename() == "inc" || folder.filename() == "include";
}

std::optional<fs::path> header_folder(const fs::path& shared) {
  for (const char* name : {"inc", "include"}) {
    if (is_folder(shared / name)) return shared / name;
  }
  return std::nullopt;
}

void collect_operators(const fs::path& folder, std::vector<fs::path>& found) {
  static const std::set<std::string> kNoOperators = {"tests",       "docs", "scripts", "cmake",
                                                     "third_party", "stub", "build",   "build_out"};
  const bool is_one = is_operator(folder);
  if (is_one) found.push_back(folder);
  for (const fs::path& inner : folders_in(folder)) {
    const std::string name = inner.filename();
    const bool is_part = is_one && (name.starts_with("op_") || name == "examples");
    if (!is_part && !kNoOperators.contains(name) && !holds_headers(inner) && !fs::is_symlink(inner))
      collect_operators(inner, found);
  }
}

/// The outermost folder of the checkout that has shared headers, or else that has a CMakeLists.txt.
fs::path root_above(const fs::path& own) {
  fs::path with_headers;
  fs::path with_build;
  int gaps = 0;
  for (fs::path folder = own; folder.has_relative_path() && !fs::exists(folder / ".git");) {
    folder = folder.parent_path();
    const bool builds = fs::exists(folder / "CMakeLists.txt");
    if (header_folder(folder / "common") && (builds || with_headers.empty())) with_headers = folder;
    if (builds && gaps < 2) with_build = folder;
    gaps += builds ? 0 : 1;
  }
  return with_headers.empty() ? with_build : with_headers;
}

/// A folder in the cache that holds the links, and the empty folders "-/-/-" to climb out of.
fs::path folder_of_links(const Links& links) {
  Words identity;
  for (const auto& [name, target] : links) identity += {name, target};
  return tools::Shelf(tools::links_folder(), 200)
      .find_or_make(tools::hash_of(identity), [&](const fs::path& folder) {
        fs::create_directories(folder / "-/-/-");
        for (const auto& [name, target] : links) {
          fs::create_directories((folder / name).parent_path());
          fs::create_symlink(target, folder / name);
        }
      });
}

bool is_opbase(const fs::path& folder) { return is_folder(folder / "pkg_inc/op_common/atvoss"); }

}  // namespace

std::optional<fs::path> operator_folder_of(const fs::path& file) {
  for (fs::path folder = fs::absolute(file).lexically_normal(); folder.has_relative_path();
       folder = folder.parent_path()) {
    if (folder.filename() == "op_host" || folder.filename() == "op_kernel") return folder.parent_path();
  }
  return std::nullopt;
}

std::vector<fs::path> operator_folders_in(const fs::path& root) {
  std::vector<fs::path> found;
  collect_operators(root, found);
  return found;
}

Library::Library(const fs::path& operator_folder, const fs::path& opbase)
    : own_(fs::canonical(operator_folder)), root_(root_above(own_)) {
  if (root_.empty()) {
    std::ranges::copy_if(folders_in(own_.parent_path()), std::back_inserter(operators_), is_operator);
  } else {
    operators_ = operator_folders_in(root_);
    for (fs::path folder = own_; folder != root_;) {
      folder = folder.parent_path();
      for (const fs::path& inner : folders_in(folder)) {
        if (header_folder(inner) && (inner.filename() == "common" || !is_operator(inner)))
          shared_.push_back(inner);
      }
    }
  }
  std::ranges::stable_sort(operators_, {}, [&](const fs::path& other) {
    const fs::path way = other.lexically_relative(own_);
    return std::distance(way.begin(), way.end());
  });
  if (opbase.empty()) {
    find_opbase();
  } else if (is_opbase(opbase)) {
    opbase_ = fs::canonical(opbase);
  } else {
    throw std::runtime_error(
        fmt::format("{} is no checkout of opbase: it has no pkg_inc/op_common/atvoss", opbase.string()));
  }
}

void Library::find_opbase() {
  // A library's own build clones it into third_party. The library may be a folder inside its checkout.
  const fs::path top = root_.empty() ? own_ : root_;
  for (const fs::path& parent : {top / "third_party", top.parent_path(), top.parent_path().parent_path()}) {
    for (const fs::path& folder : folders_in(parent)) {
      if (opbase_.empty() && is_opbase(folder)) opbase_ = folder;
    }
  }
}

std::optional<fs::path> Library::operator_named(const std::string& name) const {
  const auto found = std::ranges::find_if(
      operators_, [&](const fs::path& folder) { return folder.native().ends_with('/' + name); });
  return found != operators_.end() ? std::optional(*found) : std::nullopt;
}

Words Library::shared_includes(std::initializer_list<const char*> parts) const {
  if (root_.empty()) return {};
  Words folders = {shown(root_)};
  for (const fs::path& shared : shared_) folders.push_back(shown(*header_folder(shared)));
  for (const char* part : parts) {
    for (const fs::path& shared : shared_) {
      if (is_folder(*header_folder(shared) / part)) folders.push_back(shown(*header_folder(shared) / part));
    }
  }
  return folders;
}

/// The templates, and whichever other headers ascsim has no stand-in for. The rest need the whole toolkit.
Words Library::opbase_includes() const {
  if (opbase_.empty()) return {};
  Links gaps;
  const fs::path headers = opbase_ / "include";
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(headers / "op_common", missing)) {
    const fs::path name = entry.path().lexically_relative(headers / "op_common");
    if (!entry.is_regular_file() || fs::exists(tools::home_folder() / "forwarding" / name)) continue;
    gaps[name] = gaps["op_common" / name] = entry;
  }
  return {shown(opbase_ / "pkg_inc"), shown(opbase_ / "pkg_inc/op_common"), folder_of_links(gaps)};
}

Words Library::host_includes() const { return shared_includes({"op_host", "op_api"}) + opbase_includes(); }

/// A library installs each op_kernel under its operator's name, side by side, and its kernels include their
/// neighbours as "../name/file.h". This lays the neighbours out so.
Words Library::kernel_includes() const {
  Links installed = {{"kernel_operator.h", tools::home_folder() / "include/kernel_operator.h"}};
  for (const fs::path& folder : operators_) {
    if (is_folder(folder / "op_kernel")) installed.emplace(folder.filename(), folder / "op_kernel");
  }
  for (const fs::path& shared : shared_) {
    for (const char* part : {"op_kernel", "kernel"}) {
      const fs::path folder = *header_folder(shared) / part;
      if (is_folder(folder)) installed.insert({{"inc", folder}, {"common", folder}});
    }
  }
  const fs::path links = folder_of_links(installed);
  return Words{links / "-", links / "-/-", links / "-/-/-"} + shared_includes({"kernel"}) + opbase_includes();
}

}  // namespace ascsim::library
