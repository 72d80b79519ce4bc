// What a project's CMake files say about a package. NpuOp.cmake writes it as lines of fields between tabs.
#pragma once

#include <optional>

#include "models/machine/machine.h"
#include "tools/support/files.h"
#include "tools/support/process.h"

namespace ascsim::tools {

/// The architectures of the compute units, such as ascend910b, that ascsim models. If there is none, dav-2201
/// stands in.
std::vector<Arch> architectures_of(const Words& units);

struct KernelSource {
  fs::path file;
  Words options;
};

class Recipe {
 public:
  explicit Recipe(const fs::path& path);

  /// Nothing if there is no such file. `stem` is its name unless the project gives another.
  std::optional<KernelSource> kernel(const std::string& op, const std::string& stem, Arch arch) const;

  Words units;
  fs::path host_library;

 private:
  struct Rule {
    std::string op;  // empty: all
    Words units;     // likewise
    Words values;    // an option, or a folder and a file
  };
  struct KernelLibrary {
    fs::path base;
    std::vector<Rule> sources;
    std::vector<Rule> options;
  };

  /// The values of those that apply, the operator's own last.
  std::vector<Words> select(const std::vector<Rule>& rules, const std::string& op, Arch arch) const;

  std::vector<KernelLibrary> libraries_;
};

}  // namespace ascsim::tools
