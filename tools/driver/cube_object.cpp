#include "tools/driver/cube_object.h"

#include <algorithm>
#include <map>
#include <sstream>

#include "tools/driver/cache.h"
#include "tools/driver/installation.h"
#include "tools/driver/own_copies.h"

namespace ascsim::tools {
namespace {

/// See `at_start` in ascsim/launch.h.
constexpr const char* kScript = R"(SECTIONS {
  /DISCARD/ : { *(.init_array*) *(.fini_array*) *(.ctors*) *(.dtors*) }
  .init_array.00200 : { KEEP(*(.data*._ZN6ascsim3api8at_start*)) }
})";

}  // namespace

bool tests_kind_of_core(const Words& files) {
  return std::ranges::any_of(files, [](const std::string& file) {
    if (file.starts_with("/usr/") || file.starts_with(home_folder().string())) return false;
    const std::string text = read_file(file);
    return text.find("_CUBE__") != std::string::npos || text.find("_VEC__") != std::string::npos;
  });
}

void add_cube_object(const fs::path& object, const fs::path& cube) {
  const ScratchFolder scratch;
  const auto run = [&](const char* tool, const Words& arguments) {
    return output_of(Words{find_program(tool)} + arguments, scratch / "log");
  };
  // Each with its type and its size.
  const auto symbols_of = [&](const fs::path& file) {
    std::map<std::string, std::string> symbols;
    std::istringstream lines(run("nm", {"-P", "--defined-only", "--extern-only", file}));
    for (std::string symbol, type, address, size;
         lines >> symbol >> type >> address && std::getline(lines, size);)
      symbols[symbol] = type + size;
    return symbols;
  };
  write_file(scratch / "script", kScript);
  // Without its groups, the linker cannot swap an inline function for the vector cores' copy.
  run("ld", {"-r", "--force-group-allocation", "-T", scratch / "script", cube, "-o", scratch / "whole.o"});
  // Some symbols cannot be made local, so all get names that no other object has. Only the program's own
  // variables are shared by both kinds of core.
  const std::map<std::string, std::string> of_vector = symbols_of(object);
  const std::string suffix = ".cube_" + hash_of({read_file(cube)});
  std::string renamings;
  Words edits{"--redefine-syms", scratch / "renamings", scratch / "whole.o"};
  for (const auto& [symbol, kind] : symbols_of(scratch / "whole.o")) {
    if ((kind[0] == 'B' || kind[0] == 'D') && of_vector.contains(symbol) && of_vector.at(symbol) == kind) {
      edits.push_back("--weaken-symbol=" + symbol);
    } else {
      renamings += symbol + ' ' + symbol + suffix + '\n';
    }
  }
  write_file(scratch / "renamings", renamings);
  run("objcopy", edits);
  run("ld", {"-r", object, scratch / "whole.o", "-o", scratch / "both.o"});
  fs::copy_file(scratch / "both.o", object, fs::copy_options::overwrite_existing);
}

}  // namespace ascsim::tools
