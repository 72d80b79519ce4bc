// Which files and options make up the ICPU_RUN_KF tests of an operator, under its tests/ut/op_kernel.
#pragma once

#include <optional>

#include "tools/library/layout.h"

namespace ascsim::tools {

/// One program, as one AddOpTestCase describes it for one chip.
struct Suite {
  std::string name;
  Arch arch;
  std::string unit;  // the build's name for the chip
  Words options;
  Words tests;
  std::optional<fs::path> kernel;
  std::optional<fs::path> tiling_header;  // the tests' own, in place of the generated one
};

inline constexpr const char* kKernelTests = "tests/ut/op_kernel";

/// Those for `only`, or else for every architecture. Throws if there is none.
std::vector<Suite> suites_of(const fs::path& folder, std::optional<Arch> only);

}  // namespace ascsim::tools
