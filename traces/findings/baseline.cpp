#include "traces/findings/baseline.h"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>

#include "traces/files/output_file.h"
#include "traces/files/output_folder.h"
#include "traces/text.h"

namespace ascsim::traces {
namespace {

constexpr char kMark[] = "ascsim_baseline";
constexpr int kFormat = 1;

constexpr std::pair<const char*, std::string KnownFinding::*> kTexts[] = {
    {"operator", &KnownFinding::op},       {"program", &KnownFinding::program},
    {"arch", &KnownFinding::arch},         {"file", &KnownFinding::file},
    {"function", &KnownFinding::function}, {"kind", &KnownFinding::kind},
    {"severity", &KnownFinding::severity}, {"code", &KnownFinding::code}};

[[noreturn]] void refuse(const toml::source_region& where, std::string_view why) {
  throw std::runtime_error(
      fmt::format("{}:{}: bad baseline: {}", where.path ? *where.path : "", where.begin.line, why));
}

std::string text_of(const toml::node& node, std::string_view key) {
  if (!node.is_string()) refuse(node.source(), fmt::format("{} takes text in quotes", key));
  return node.as_string()->get();
}

void add_entry(const toml::table& table, Baseline& baseline) {
  KnownFinding entry;
  std::uint32_t count = 1;
  for (const auto& [name, node] : table) {
    const std::string_view key = name.str();
    const auto* text = std::ranges::find_if(kTexts, [&](const auto& each) { return key == each.first; });
    if (text != std::end(kTexts)) {
      entry.*text->second = text_of(node, key);
    } else if (key == "count") {
      count = node.is_integer() ? node.value_or(0U) : 0;
      if (count == 0) refuse(node.source(), "count takes a whole number from 1 on");
    } else if (key == "against") {
      if (!node.is_array()) refuse(node.source(), "against takes a list");
      for (const toml::node& access : *node.as_array()) entry.against.insert(text_of(access, key));
    } else {
      refuse(node.source(), fmt::format("unknown key {}", key));
    }
  }
  if (entry.kind.empty() || entry.severity.empty() || entry.code.empty())
    refuse(table.source(), "a finding needs kind, severity and code");
  baseline[entry] = std::max(baseline[entry], count);
}

toml::table parse(const fs::path& file) try {
  // The command and the program each read it, so a pipe would not do.
  if (std::error_code missing; fs::exists(file, missing) && !fs::is_regular_file(file))
    throw std::runtime_error(fmt::format("the baseline {} is not a regular file", file.string()));
  if (!std::ifstream(file)) {
    throw std::runtime_error(
        fmt::format("cannot read the baseline {}: {}", file.string(), std::strerror(errno)));
  }
  return toml::parse_file(file.string());
} catch (const toml::parse_error& problem) {
  refuse(problem.source(), problem.description());
}

/// What a file that is about to be replaced holds. An empty one has nothing to lose.
Baseline load_to_replace(const fs::path& file) try {
  std::error_code missing;
  if (!fs::exists(file, missing) || fs::file_size(file, missing) == 0) return {};
  return load_baseline(file);
} catch (const std::exception& problem) {
  throw std::runtime_error(fmt::format("{} will not be overwritten: {}", file.string(), problem.what()));
}

std::string quoted(const std::string& text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value(valid_utf8(text)), toml::format_flags::allow_unicode_strings);
  return out.str();
}

void write(const fs::path& file, const Baseline& baseline) {
  OutputFile out(file);
  out << "# The findings that ascsim --baseline does not count. Delete an entry to make it count again.\n";
  out << kMark << " = " << kFormat << '\n';
  for (const auto& [entry, count] : baseline) {
    out << "\n[[finding]]\n";
    for (const auto& [key, member] : kTexts) {
      if (!(entry.*member).empty()) out << key << " = " << traces::quoted(entry.*member) << '\n';
    }
    if (!entry.against.empty()) {
      out << "against = [\n";
      for (const std::string& access : entry.against) out << "  " << traces::quoted(access) << ",\n";
      out << "]\n";
    }
    if (count != 1) out << "count = " << count << '\n';
  }
  out.commit();
}

/// Calls `change` on what the file holds, and writes the result, while no other process may.
template <class Change>
void rewrite(const fs::path& given, Change change) {
  const fs::path file = fs::weakly_canonical(fs::absolute(given));  // a link stays a link
  const OutputFolder turn(file.parent_path());
  Baseline baseline = load_to_replace(given);
  change(baseline);
  write(file, baseline);
}

}  // namespace

Baseline load_baseline(const fs::path& file) {
  const toml::table table = parse(file);
  const toml::node* format = table.get(kMark);
  if (format == nullptr) {
    throw std::runtime_error(
        fmt::format("{} is not a baseline: it lacks the line '{} = {}' that --write-baseline writes",
                    file.string(), kMark, kFormat));
  }
  if (format->value_exact<std::int64_t>() != kFormat)
    refuse(format->source(), fmt::format("this ascsim reads only format {}", kFormat));
  Baseline baseline;
  for (const auto& [key, node] : table) {
    if (&node == format) continue;
    if (key != "finding" || !node.is_array_of_tables())
      refuse(node.source(), fmt::format("{} is not a [[finding]]", key.str()));
    for (const toml::node& entry : *node.as_array()) add_entry(*entry.as_table(), baseline);
  }
  return baseline;
}

void merge_baseline(Baseline& into, const Baseline& other) {
  for (const auto& [entry, count] : other) into[entry] = std::max(into[entry], count);
}

void save_baseline(const fs::path& file, const Baseline& baseline) {
  rewrite(file, [&](Baseline& held) { held = baseline; });
}

void update_baseline(const fs::path& file, const KnownFinding& run, const Baseline& entries) {
  rewrite(file, [&](Baseline& held) {
    std::erase_if(held, [&](const auto& each) {
      return each.first.op == run.op && each.first.program == run.program && each.first.arch == run.arch;
    });
    merge_baseline(held, entries);
  });
}

Baseline open_baseline(const OutputOptions& options) {
  if (!options.write_baseline.empty()) load_to_replace(options.write_baseline);
  return options.baseline.empty() ? Baseline{} : load_baseline(options.baseline);
}

}  // namespace ascsim::traces
