// ascsim load: what the Python package needs of a source file or of an operator, as JSON.
#include <fmt/core.h>

#include <toml++/toml.h>
#include <algorithm>
#include <boost/json/serialize.hpp>
#include <boost/json/value_from.hpp>
#include <iostream>

#include "tools/cli/command_line.h"
#include "tools/library/host_sources.h"
#include "tools/op_build/declarations.h"
#include "tools/op_build/host_program.h"
#include "tools/op_build/operator_folder.h"

namespace ascsim::tools {
namespace {

namespace json = boost::json;

std::string full_name(const Entry& entry) { return entry.scope.substr(2) + entry.name; }

/// The user's own `main`, if there is one, never runs.
std::string with_source(const fs::path& source) {
  return fmt::format(
      "{}#include <ascsim/worker.h>\n#define main ascsim_unused_main\n#include \"{}\"\n#undef main\n",
      as_own_header(), source.string());
}

/// `kernels` and `structs` are C++, and a structure counts as a function that takes a pointer to one.
std::string worker_source(const fs::path& source, const Words& kernels, const Words& structs) {
  Words numbers = {"AscendC::Complex<float>* complex64"};
  for (const op::ElementType& type : op::element_types()) {
    if (type.family == op::ElementType::real && type.bytes() < sizeof(float) && type.packing() == 1)
      numbers.push_back(fmt::format("::{}* {}", type.cpp_name, type.name));
  }
  std::string text = with_source(source) + fmt::format("void ascsim_numbers({}) {{}}\n", op::listed(numbers));
  Words entries = {"&ascsim_numbers"};
  for (const std::string& kernel : kernels) entries.push_back("&" + kernel);
  for (const std::string& type : structs) {
    text += fmt::format("void ascsim_struct{}({} value) {{}}\n", entries.size(), type);
    entries.push_back(fmt::format("&ascsim_struct{}", entries.size()));
  }
  return text +
         fmt::format(
             "int main(int argc, char** argv) {{ return ::ascsim::worker::serve(argc, argv, {{{}}}); }}\n",
             op::listed(entries));
}

json::object load_source(CommandLine& line) {
  const fs::path source = fs::absolute(line.operands.front()).lexically_normal();
  if (!fs::is_regular_file(source))
    throw std::runtime_error(fmt::format("{}: no such file", source.string()));
  if (source.native().find_first_of("\"\n") != std::string::npos)
    throw std::runtime_error(
        fmt::format("the path {} has a quotation mark or a line break", source.string()));
  line.build.debug = true;  // the worker reads the kernels' signatures from that
  line.build.vendor_accepts = true;
  const auto given = [&](const char* option) {
    return line.values.count(option) != 0 ? line.values[option].as<Words>() : Words{};
  };

  Words kernels = given("kernel");
  json::array declared;
  if (kernels.empty() && given("struct").empty()) {
    const std::string text = translate(generated("probe.asc", with_source(source)), line.build).text;
    const std::vector<Entry> entries = Declarations(rewrite::Source(text)).entries;
    for (const Entry& entry : entries) {
      const bool overloaded = std::ranges::count(entries, full_name(entry), full_name) > 1;
      if (entry.template_parameters.empty() && !overloaded) kernels.push_back(full_name(entry));
      declared.push_back(json::object{{"name", full_name(entry)},
                                      {"template", json::value_from(entry.template_parameters)},
                                      {"parameters", json::value_from(entry.declarations)},
                                      {"names", json::value_from(entry.parameters)}});
    }
  }
  const Words inputs = {generated("worker.asc", worker_source(source, kernels, given("struct"))),
                        op_library()};
  return {{"program", build_program(inputs, line.build).string()},
          {"arch", name(*line.build.arch)},
          {"options", json::value_from(line.run.option_words)},
          {"built", json::value_from(kernels)},
          {"declared", declared}};
}

toml::table load_operator(CommandLine& line) {
  const fs::path path = line.operands.front();
  if (!fs::is_directory(path)) {
    op::read_description(path);
    return toml::parse(read_file(path));
  }
  if (!line.names_chip) line.build.arch = library::arch_of_operator(path);
  return toml::parse(outline_of_folder(path, line.build, line.run, line.op));
}

int load(const Command& command, const Words& arguments) {
  po::options_description own("Options of load");
  own.add_options()("kernel", po::value<Words>()->value_name("NAME"), "build this kernel, as in add<float>")(
      "struct", po::value<Words>()->value_name("TYPE"), "describe this structure");
  CommandLine line = parse_program_options(command, arguments, own);
  if (line.operands.size() != 1) throw std::runtime_error("load takes one source file, or one operator");
  if (is_description(line.operands.front()) || fs::is_directory(line.operands.front())) {
    std::cout << toml::json_formatter(load_operator(line)) << '\n';
  } else {
    std::cout << load_source(line) << '\n';
  }
  return kClean;
}

const bool kAdded = add_command({"load", "SOURCE | FOLDER | DESCRIPTION.toml  [options]",
                                 "Build for the Python package, which calls this itself.", load});

}  // namespace
}  // namespace ascsim::tools
