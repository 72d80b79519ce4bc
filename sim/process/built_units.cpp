#include "sim/process/built_units.h"

namespace ascsim {
namespace {

std::vector<traces::BuiltUnit>& units() {
  static auto& all =
      *new std::vector<traces::BuiltUnit>;  // reports are written after static destructors have run
  return all;
}

}  // namespace

const std::vector<traces::BuiltUnit>& built_units() { return units(); }

std::string built_soc() {
  const std::string prefix = std::string("-D").append(kSocMacro);
  for (const traces::BuiltUnit& unit : units()) {
    for (const std::string& option : unit.options) {
      if (option.starts_with(prefix)) return option.substr(prefix.size());
    }
  }
  return "";
}

}  // namespace ascsim

void ascsim_built_unit(const char* const* words) {
  ascsim::units().push_back({words[0], words[1], words[2], {}});
  for (words += 3; *words != nullptr; ++words) ascsim::units().back().options.emplace_back(*words);
}
