#include "models/isa/definition.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>

#include "models/isa/fault.h"

namespace ascsim::isa {
namespace {

std::deque<Definition>& registry() {
  static std::deque<Definition> all;
  return all;
}

}  // namespace

const Definition& define(const Definition& definition) { return registry().emplace_back(definition); }

std::vector<const Definition*> definitions() {
  std::vector<const Definition*> sorted;
  for (const Definition& definition : registry()) sorted.push_back(&definition);
  const auto key = [](const Definition* entry) {
    return std::pair<std::string_view, std::string_view>(entry->api, entry->mnemonic);
  };
  std::stable_sort(sorted.begin(), sorted.end(), [&](auto* a, auto* b) { return key(a) < key(b); });
  return sorted;
}

void stop_unsupported(const Definition& definition, Arch arch, DType type) {
  const TypeSet types = definition.types(arch);
  const Arch other = arch == Arch::dav_2201 ? Arch::dav_3510 : Arch::dav_2201;
  if (types.empty()) {
    stop(Kind::unsupported, fmt::format("{} does not exist in this form on {}", definition.api, name(arch)),
         fmt::format("build for {}, which has it", name(other)));
  }
  std::string accepted;
  for (std::size_t i = 1; i < std::size(kDTypes); ++i) {
    if (types.contains(static_cast<DType>(i)))
      accepted += (accepted.empty() ? "" : ", ") + std::string(kDTypes[i].name);
  }
  stop(Kind::unsupported, fmt::format("{} does not take {} on {}", definition.api, name(type), name(arch)),
       fmt::format("use one of: {}", accepted));
}

}  // namespace ascsim::isa
