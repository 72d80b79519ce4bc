// Where an operator library keeps things. It is all read from the folders, and from no list of libraries.
#pragma once

#include <map>
#include <optional>

#include "tools/library/cmake_file.h"

namespace ascsim::library {

/// The folder whose op_host or op_kernel holds `file`.
std::optional<fs::path> operator_folder_of(const fs::path& file);

/// The folders at or below `root` that have an op_host or an op_kernel, in order.
std::vector<fs::path> operator_folders_in(const fs::path& root);

/// The library around one operator. A lone operator has only the folders beside it.
class Library {
 public:
  /// `opbase` is the user's checkout of hicann/opbase; if empty, one beside the library is looked for.
  Library(const fs::path& operator_folder, const fs::path& opbase);

  /// Empty for a lone operator.
  const fs::path& root() const { return root_; }
  /// Empty if there is none.
  const fs::path& opbase() const { return opbase_; }
  /// Every operator's folder, the nearest first.
  const std::vector<fs::path>& operators() const { return operators_; }
  /// The folders, such as `common`, whose `inc` or `include` the operators share.
  const std::vector<fs::path>& shared_folders() const { return shared_; }

  /// The nearest operator whose folder is `name`, or ends in that path.
  std::optional<fs::path> operator_named(const std::string& name) const;

  /// These come after an operator's own folders, and before ascsim's stand-ins.
  Words host_includes() const;
  Words kernel_includes() const;

 private:
  void find_opbase();
  Words shared_includes(std::initializer_list<const char*> parts) const;
  Words opbase_includes() const;

  fs::path own_;
  fs::path root_;
  fs::path opbase_;
  std::vector<fs::path> operators_;
  std::vector<fs::path> shared_;
};

}  // namespace ascsim::library
