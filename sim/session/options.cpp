#include "sim/session/options.h"

#include <fmt/core.h>

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <limits>
#include <stdexcept>

namespace ascsim {
namespace {

namespace po = boost::program_options;

template <class Number>
Number number(const std::string& text, Number least, Number most = std::numeric_limits<Number>::max()) {
  Number value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || value < least || value > most) {
    throw std::invalid_argument(fmt::format("a whole number from {} to {}", least, most));
  }
  return value;
}

traces::TraceLevel trace_level(const std::string& text) {
  if (text == "none") return traces::TraceLevel::none;
  if (text == "pipe") return traces::TraceLevel::pipe;
  if (text == "vf") return traces::TraceLevel::vf;
  throw std::invalid_argument("none, pipe or vf");
}

Caches caches(const std::string& text) {
  if (text == "kept") return Caches::kept;
  if (text == "cold") return Caches::cold;
  if (text == "warm") return Caches::warm;
  throw std::invalid_argument("kept, cold or warm");
}

/// "7", "2-5" or "100-".
traces::Interval interval(const std::string& text) try {
  const std::size_t dash = text.find('-');
  const auto first = number<std::uint64_t>(text.substr(0, dash), 0);
  if (dash == std::string::npos) return {first, first};
  return dash + 1 == text.size() ? traces::Interval{first}
                                 : traces::Interval{first, number(text.substr(dash + 1), first)};
} catch (const std::invalid_argument&) {
  throw std::invalid_argument("a number or a rising range, such as 7, 2-5 or 100-");
}

/// "y:37" or "add.asc:12".
template <class Number>
std::pair<std::string, Number> name_and_number(const std::string& text, const char* form) try {
  const std::size_t colon = text.rfind(':');
  if (colon == 0 || colon == std::string::npos) throw std::invalid_argument("");
  return {text.substr(0, colon), number<Number>(text.substr(colon + 1), 0)};
} catch (const std::invalid_argument&) {
  throw std::invalid_argument(form);
}

struct Option {
  const char* name;
  const char* value_name;  // null for a switch
  const char* help;
  /// Throws std::invalid_argument with what the value should be.
  void (*set)(RunOptions& options, const std::string& value);
};

using Text = const std::string&;

constexpr Option kOptions[] = {
    {"soc", "NAME", "the chip, such as Ascend910B1 (default: one for each architecture)",
     [](RunOptions& o, Text value) { o.soc = value; }},
    {"chip", "FILE.toml", "change the chip's sizes and latencies",
     [](RunOptions& o, Text value) { o.chip_file = value; }},
    {"caches", "STATE",
     "what each launch finds in the caches: kept (default: what earlier ones left), cold or warm",
     [](RunOptions& o, Text value) { o.model.caches = caches(value); }},
    {"timing-only", nullptr, "time the cube cores without computing their results",
     [](RunOptions& o, Text) { o.model.timing_only = o.output.timing_only = true; }},
    {"out", "DIR", "where the reports go (default: ascsim-out)",
     [](RunOptions& o, Text value) { o.output.folder = value; }},
    {"trace", "LEVEL", "none, pipe (default), or vf to add register instructions",
     [](RunOptions& o, Text value) { o.output.trace = trace_level(value); }},
    {"trace-limit", "N", "stop the trace after N events (default: 100000)",
     [](RunOptions& o, Text value) {
       o.output.trace_limit = number<std::uint64_t>(value, 1, traces::OutputOptions::kMaxTraceLimit);
     }},
    {"trace-launches", "A-B", "trace only these launches, counted from 0",
     [](RunOptions& o, Text value) { o.output.trace_launches = interval(value); }},
    {"trace-cores", "A-B", "trace only these cores",
     [](RunOptions& o, Text value) { o.output.trace_cores = interval(value); }},
    {"trace-cycles", "A-B", "trace only these cycles of each launch",
     [](RunOptions& o, Text value) { o.output.trace_cycles = interval(value); }},
    {"timeline", nullptr, "draw the pipes in the terminal",
     [](RunOptions& o, Text) { o.output.timeline = true; }},
    {"csv", nullptr, "also write the vendor profiler's tables",
     [](RunOptions& o, Text) { o.output.csv = true; }},
    {"vcd", nullptr, "also write the trace as waveforms", [](RunOptions& o, Text) { o.output.vcd = true; }},
    {"sarif", nullptr, "also write the findings as SARIF",
     [](RunOptions& o, Text) { o.output.sarif = true; }},
    {"no-check", nullptr, "skip the checks; results and cycles stay the same",
     [](RunOptions& o, Text) { o.check = false; }},
    {"advise", nullptr, "judge every synchronisation site, as `ascsim advise` does",
     [](RunOptions& o, Text) { o.advise = true; }},
    {"why", "NAME:INDEX", "print the history of that element of a kernel's parameter or an operator's output",
     [](RunOptions& o, Text value) {
       const auto [name, index] =
           name_and_number<std::uint64_t>(value, "a name and a flat index, such as y:37");
       o.why.push_back({name, index});
     }},
    {"watch", "FILE:LINE", "save the operands and results of that line's instructions as .npy files",
     [](RunOptions& o, Text value) {
       const auto [file, line] = name_and_number<int>(value, "a file and a line, such as add.asc:12");
       o.watch.lines.push_back({std::filesystem::path(file).lexically_normal(), line});
     }},
    {"watch-blocks", "A-B", "watch these blocks (default: 0)",
     [](RunOptions& o, Text value) { o.watch.blocks = interval(value); }},
    {"watch-trips", "A-B", "watch these executions of the line in each block (default: 0-7)",
     [](RunOptions& o, Text value) { o.watch.trips = interval(value); }},
    {"strict", nullptr, "treat warnings as errors", [](RunOptions& o, Text) { o.output.strict = true; }},
    {"baseline", "FILE", "count only the findings that FILE does not list",
     [](RunOptions& o, Text value) { o.output.baseline = value; }},
    {"write-baseline", "FILE", "list this program's findings in FILE, and count none of them",
     [](RunOptions& o, Text value) { o.output.write_baseline = value; }},
    {"max-cycles", "N", "stop a launch after N cycles",
     [](RunOptions& o, Text value) { o.model.max_cycles = number<Cycles>(value, 1); }},
    {"max-idle-seconds", "N",
     "stop a kernel that issues no instruction and writes nothing for N seconds (default: 10)",
     [](RunOptions& o, Text value) { o.max_idle_seconds = number<std::uint32_t>(value, 1); }},
    {"jitter", "SEED", "vary the latencies at random; the same seed gives the same run",
     [](RunOptions& o, Text value) { o.model.jitter = number<std::uint64_t>(value, 0); }},
    {"threads", "N",
     "move data on at most N host threads (default: one for each processor); results stay the same",
     [](RunOptions& o, Text value) { o.model.threads = number<std::uint32_t>(value, 1); }},
    {"self-check", nullptr, "take none of the simulator's short cuts, and check what it remembers; slow",
     [](RunOptions& o, Text) { o.model.self_check = true; }},
};

}  // namespace

const po::options_description& run_option_list() {
  static const po::options_description list = [] {
    po::options_description options("Run options (a built program reads these from ASCSIM_OPTIONS)", 110, 70);
    for (const Option& option : kOptions) {
      if (option.value_name) {
        options.add_options()(option.name, po::value<std::string>()->value_name(option.value_name),
                              option.help);
      } else {
        options.add_options()(option.name, option.help);
      }
    }
    return options;
  }();
  return list;
}

RunOptions parse_run_options(const std::vector<std::string>& words) {
  const auto style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  const auto parsed = po::command_line_parser(words).options(run_option_list()).style(style).run();
  RunOptions options;
  for (const po::option& given : parsed.options) {
    const std::string value = given.value.empty() ? "" : given.value.front();
    if (given.string_key.empty()) throw std::runtime_error(fmt::format("'{}' is not an option", value));
    for (const Option& option : kOptions) {
      if (given.string_key != option.name) continue;
      try {
        if (option.value_name && value.empty()) throw std::invalid_argument("a value");
        option.set(options, value);
      } catch (const std::invalid_argument& wanted) {
        throw std::runtime_error(fmt::format("--{} takes {}, not '{}'", option.name, wanted.what(), value));
      }
    }
  }
  options.model.audit = options.check;
  if (options.advise && !options.check)
    throw std::runtime_error("advice needs the checks: leave out --no-check");
  if (!options.output.write_baseline.empty() && !options.check)
    throw std::runtime_error("--write-baseline needs the checks: leave out --no-check");
  return options;
}

std::string output_folder_in(const std::vector<std::string>& words) {
  constexpr std::string_view kJoined = "--out=";
  std::string folder = traces::OutputOptions().folder;
  for (auto word = words.begin(); word != words.end() && *word != "--"; ++word) {
    if (word->starts_with(kJoined)) folder = word->substr(kJoined.size());
    if (*word == "--out") folder = word + 1 != words.end() ? word[1] : "";
  }
  return folder;
}

ChipSpec chip_of(const RunOptions& options, Arch arch) {
  const std::string soc = options.soc.empty() ? default_soc(arch) : options.soc;
  return options.chip_file.empty() ? load_soc(soc)
                                   : load_chip_file(options.chip_file, soc, !options.soc.empty());
}

std::vector<std::string> environment_option_words() {
  const char* text = std::getenv("ASCSIM_OPTIONS");
  return text ? po::split_unix(text, " \t\n") : std::vector<std::string>{};
}

std::string join_option_words(const std::vector<std::string>& words) {
  std::string text;
  for (const std::string& word : words) {
    text += text.empty() ? "\"" : " \"";
    for (const char c : word) {
      if (c == '"' || c == '\'' || c == '\\') text += '\\';
      text += c;
    }
    text += '"';
  }
  return text;
}

RunOptions options_from_environment() {
  try {
    return parse_run_options(environment_option_words());
  } catch (const std::exception& error) {
    throw std::runtime_error(fmt::format("ASCSIM_OPTIONS: {}", error.what()));
  }
}

}  // namespace ascsim
