#include "tools/driver/own_copies.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "tools/driver/cache.h"
#include "tools/support/process.h"

namespace ascsim::tools {
namespace {

bool is_of_the_library(std::string_view symbol) {
  if (!symbol.starts_with("_Z")) return false;
  symbol.remove_prefix(std::min(symbol.size(), symbol.find_first_not_of("_ZNKRO")));
  return symbol.starts_with("St") || symbol.starts_with("9__gnu_cxx");
}

}  // namespace

void keep_own_copies(const fs::path& object, const rewrite::Result& unit, const std::string& tag) {
  if (!unit.calls_library && unit.inline_helpers.empty()) return;
  const ScratchFolder scratch;
  std::istringstream symbols(
      output_of({find_program("nm"), "-P", "--defined-only", object}, scratch / "symbols"));
  std::string renamings;
  for (std::string symbol, type, rest; symbols >> symbol >> type && std::getline(symbols, rest);) {
    const bool is_helper = std::ranges::any_of(unit.inline_helpers, [&](const std::string& name) {
      return symbol == name || symbol.find(std::to_string(name.size()) + name) != std::string::npos;
    });
    // Type n names the group that holds a constructor's variants. A vtable leads to functions.
    const bool is_code =
        type == "W" || type == "n" || (type == "V" && is_helper && symbol.starts_with("_ZTV"));
    if (is_code && (is_helper || (unit.calls_library && is_of_the_library(symbol))))
      renamings += fmt::format("{0} {0}.device_{1}\n", symbol, tag);
  }
  write_file(scratch / "renamings", renamings);
  output_of({find_program("objcopy"), "--redefine-syms", scratch / "renamings", object}, scratch / "log");
}

}  // namespace ascsim::tools
