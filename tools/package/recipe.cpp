#include "tools/package/recipe.h"

#include <algorithm>
#include <boost/algorithm/string.hpp>

#include "tools/library/cmake_file.h"

namespace ascsim::tools {
namespace {

std::optional<Arch> arch_of(const std::string& unit) {
  for (const Arch arch : {Arch::dav_2201, Arch::dav_3510}) {
    if (library::is_unit_of(unit, arch)) return arch;
  }
  return std::nullopt;
}

Words split(const std::string& text, const char* separator) {
  Words parts;
  if (!text.empty()) boost::split(parts, text, boost::is_any_of(separator));
  return parts;
}

}  // namespace

std::vector<Arch> architectures_of(const Words& units) {
  std::vector<Arch> all;
  for (const std::string& unit : units) {
    const std::optional<Arch> arch = arch_of(unit);
    if (arch && std::ranges::count(all, *arch) == 0) all.push_back(*arch);
  }
  return all.empty() ? std::vector{Arch::dav_2201} : all;
}

Recipe::Recipe(const fs::path& path) {
  for (const std::string& line : split(read_file(path), "\n")) {
    const Words fields = split(line, "\t");
    if (fields.empty()) continue;
    const std::string& kind = fields.front();
    if (kind == "units") {
      units = split(fields.at(1), ",");
    } else if (kind == "host") {
      host_library = fields.at(1);
    } else if (kind == "base") {
      libraries_.push_back({fields.at(1)});
    } else {
      KernelLibrary& library = libraries_.at(libraries_.size() - 1);
      (kind == "source" ? library.sources : library.options)
          .push_back({fields.at(1), split(fields.at(2), ","), {fields.begin() + 3, fields.end()}});
    }
  }
}

std::vector<Words> Recipe::select(const std::vector<Rule>& rules, const std::string& op, Arch arch) const {
  const bool stands_in =
      std::ranges::none_of(units, [](const auto& unit) { return arch_of(unit).has_value(); });
  const auto suits = [&](const std::string& unit) {
    return stands_in ? !arch_of(unit) : arch_of(unit) == arch;
  };
  std::vector<Words> values;
  for (const std::string& subject : {std::string(), op}) {
    for (const Rule& rule : rules) {
      if (rule.op == subject && (rule.units.empty() || std::ranges::any_of(rule.units, suits)))
        values.push_back(rule.values);
    }
  }
  return values;
}

std::optional<KernelSource> Recipe::kernel(const std::string& op, const std::string& stem, Arch arch) const {
  for (const KernelLibrary& library : libraries_) {
    std::vector<Words> places = {{stem, ""}, {"", ""}};
    std::ranges::copy(select(library.sources, op, arch), back_inserter(places));
    for (auto place = places.rbegin(); place != places.rend(); ++place) {
      const std::string& name = place->at(1);
      const fs::path file = library.base / place->at(0) / (name.empty() ? stem + ".cpp" : name);
      if (name.empty() && !fs::exists(file)) continue;
      KernelSource source{file.lexically_normal()};
      for (const Words& option : select(library.options, op, arch)) source.options += option;
      return source;
    }
  }
  return std::nullopt;
}

}  // namespace ascsim::tools
