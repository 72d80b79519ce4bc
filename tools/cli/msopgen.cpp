// The vendor's project generator, with its command line.
#include <fmt/core.h>

#include <boost/algorithm/string.hpp>
#include <boost/program_options/parsers.hpp>

#include "tools/cli/command_line.h"
#include "tools/driver/installation.h"
#include "tools/package/prototype.h"

namespace ascsim::tools {
namespace {

constexpr const char* kPresets = R"({{
  "version": 1,
  "configurePresets": [
    {{
      "name": "default",
      "generator": "Unix Makefiles",
      "binaryDir": "${{sourceDir}}/build_out",
      "cacheVariables": {{
        "ASCEND_COMPUTE_UNIT": {{"type": "STRING", "value": "{}"}},
        "vendor_name": {{"type": "STRING", "value": "customize"}}
      }}
    }}
  ]
}}
)";

/// "ai_core-Ascend910B1,ai_core-ascend950" gives the series ascend910b and ascend950.
Words units_of(const std::string& cores) {
  Words units;
  boost::split(units, boost::to_lower_copy(cores), boost::is_any_of(","));
  for (std::string& unit : units) {
    if (!unit.starts_with("ai_core-") && !unit.starts_with("vector_core-"))
      throw std::runtime_error(
          fmt::format("-c takes ai_core-CHIP, such as ai_core-Ascend910B1, not '{}'", unit));
    unit.erase(0, unit.find('-') + 1);
    for (const char* series :
         {"ascend910b", "ascend910_93", "ascend910_95", "ascend950", "ascend310b", "ascend310p"}) {
      if (unit.starts_with(series)) unit = series;
    }
  }
  return units;
}

po::variables_map read_options(const Command& command, Words words) {
  const auto text = [](const char* name) { return po::value<std::string>()->value_name(name); };
  po::options_description list("Options", 110);
  auto add = list.add_options();
  add("input,i", text("FILE")->required(), "the JSON prototype");
  add("compute_unit,c", text("ai_core-CHIP")->required(), "several have commas between them");
  add("output", text("FOLDER")->default_value("."), "also -out");
  add("operator", text("NAME")->default_value("", "all"), "also -op: one of the file's operators");
  add("mode,m", po::value<bool>()->value_name("0|1")->default_value(false), "1 adds to an existing project");
  add("language", text("cpp")->default_value("cpp"), "also -lan");
  add("framework,f", text("NAME"), "has no effect, since ascsim has no graph mode");
  if (!words.empty() && words.front() == "gen") {
    words.erase(words.begin());
  } else if (words.empty() || !words.front().starts_with('-')) {
    throw std::runtime_error("of msopgen's commands, ascsim has only gen");
  }
  const std::map<std::string, std::string> spelt_out = {
      {"-out", "--output"}, {"-op", "--operator"}, {"-lan", "--language"}};
  for (std::string& word : words) {
    if (spelt_out.contains(word)) word = spelt_out.at(word);
  }
  const CommandLine line = parse_plain_command(command, words, list);
  if (!line.operands.empty())
    throw std::runtime_error(fmt::format("msopgen gen takes only options, not '{}'", line.operands.front()));
  return line.values;
}

int msopgen(const Command& command, const Words& arguments) {
  const po::variables_map options = read_options(command, arguments);
  const auto option = [&](const char* name) { return options[name].as<std::string>(); };
  if (option("language") != "cpp") throw std::runtime_error("-lan: ascsim runs only cpp, which is Ascend C");
  const fs::path project = option("output");
  const Words units = units_of(option("compute_unit"));
  std::map<fs::path, std::string> files = sources_for(option("input"), option("operator"), units);

  const bool adds = options["mode"].as<bool>();
  if (adds && !fs::is_directory(project / "op_host"))
    throw std::runtime_error(fmt::format("-m 1 adds to a project, and {} holds none", project.string()));
  if (!adds) {
    const fs::path common = home_folder() / "share/cmake/ASC/project";
    for (const auto& entry : fs::recursive_directory_iterator(common)) {
      if (entry.is_regular_file()) files[entry.path().lexically_relative(common)] = read_file(entry.path());
    }
    files["CMakePresets.json"] = fmt::format(kPresets, boost::join(units, ";"));
  }
  for (const auto& [path, text] : files) {
    if (fs::exists(project / path) && read_file(project / path) != text)
      throw std::runtime_error(
          fmt::format("{} exists, and msopgen replaces nothing", (project / path).string()));
  }
  for (const auto& [path, text] : files) {
    write_file(project / path, text);
    if (path == "build.sh") fs::permissions(project / path, fs::perms::owner_exec, fs::perm_options::add);
    fmt::print("{}\n", (project / path).lexically_normal().string());
  }
  return kClean;
}

const bool kAdded = add_command({"msopgen", "gen -i PROTOTYPE.json -c ai_core-CHIP [-out FOLDER]",
                                 "Start an operator project, as the vendor's msopgen does.", msopgen});

}  // namespace
}  // namespace ascsim::tools
