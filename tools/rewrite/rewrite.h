// Turns preprocessed Ascend C into C++, line for line. ascsim/launch.h has what the result calls.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace ascsim::rewrite {

using Lines = std::set<std::pair<std::string, unsigned>>;  // file and line

struct Attribute {
  std::string text;
  bool precedes_mutable = false;  // in a lambda; each compiler takes it in one place only

  std::string with_mutable() const { return precedes_mutable ? text + " mutable" : "mutable " + text; }
};

/// The cores that a text is for. One does for both unless it asks which kind it is on.
enum class Side : std::uint8_t { both, vector, cube };

struct Options {
  bool auto_sync = true;
  /// Put on every device function, and on what it may call.
  Attribute device_attribute;
  /// Which parameter of each kernel is the workspace, counted from 1 at the last; 0: none.
  unsigned workspace_from_end = 0;
  /// Where narrow operands of `?:` are to be taken as floats.
  Lines mixed_conditionals{};
  /// Functions that may be defined twice: for the host, and for the device.
  std::set<std::string> twins{};
  bool vf_fusion = true;
  Side side = Side::both;
  /// What the two texts of a file know each other by.
  std::uint64_t file = 0;
  /// The kernels that have cube work in the text for cube cores, though this one may not show it.
  std::set<std::string> cube_kernels{};
};

/// A `__global__` function that is defined outside any namespace and is not a template.
struct Kernel {
  std::string name;
  bool extern_c = false;
  std::string parameters;            // as declared
  std::vector<std::string> classes;  // the program's own, that they name
};

struct Result {
  std::string text;
  std::vector<std::string> files;  // all that the preprocessor read
  std::vector<Kernel> kernels;
  bool calls_library = false;  // its device code needs ascsim/device_library.h
  /// The names of the inline functions, or of their classes, that became device code without a keyword.
  std::set<std::string> inline_helpers;
  std::set<std::string> cube_kernels;  // those that may start cube cores
  bool tests_core_type = false;
};

/// Whether text that was preprocessed as plain C++ includes the API, or has a keyword or a launch.
bool is_ascend_c(std::string_view preprocessed);

bool have_same_tokens(std::string_view first, std::string_view second);

/// Throws SourceError for what ascsim cannot run. Plain syntax errors are left for the compiler.
Result rewrite(std::string_view preprocessed, const Options& options);

}  // namespace ascsim::rewrite
