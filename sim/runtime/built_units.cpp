#include "sim/runtime/built_units.h"

namespace ascsim {
namespace {

std::vector<traces::BuiltUnit>& units() {
  static auto& all =
      *new std::vector<traces::BuiltUnit>;  // reports are written after static destructors have run
  return all;
}

}  // namespace

const std::vector<traces::BuiltUnit>& built_units() { return units(); }

}  // namespace ascsim

void ascsim_built_unit(const char* const* words) {
  ascsim::units().push_back({words[0], words[1], words[2], {}});
  for (words += 3; *words != nullptr; ++words) ascsim::units().back().options.emplace_back(*words);
}
