// What a library's own build gives the compilers of an operator.
#pragma once

#include "tools/library/layout.h"

namespace ascsim::library {

struct Setting {
  std::string option;  // as the vendor's compiler spells it
  std::string place;
};

/// --cce-auto-sync and -D, from the library's JSON configuration and then the operator's CMake files. A later
/// one wins.
std::vector<Setting> kernel_settings(const Library& library, const fs::path& folder, const std::string& op,
                                     Arch arch);

/// The kernel's file, if the operator's CMake files name one.
std::optional<fs::path> named_kernel(const fs::path& folder, Arch arch);

/// The macros of the library's tiling targets, as NAME or NAME=VALUE.
Words host_defines(const Library& library, Arch arch);

/// The include folders that the operator's CMake files add.
Words added_includes(const fs::path& folder, Arch arch);

/// The operators that its CMake files say it depends on.
std::vector<fs::path> dependencies(const Library& library, const fs::path& folder, Arch arch);

}  // namespace ascsim::library
