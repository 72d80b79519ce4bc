// The findings that a project knows of and lives with, and the file that lists them.
#pragma once

#include <compare>
#include <filesystem>
#include <map>
#include <set>
#include <string>

#include "traces/output_options.h"

namespace ascsim::traces {

/// A finding, by what stays the same when lines move. Nothing here holds a line number or a size.
struct KnownFinding {
  std::string op;       // the operator that was run, or else
  std::string program;  // the name of the program's first source file
  std::string arch;
  std::string file;  // from the root of its checkout; outside one, the name alone
  std::string function;
  std::string kind;
  std::string severity;           // as it is without --strict
  std::string code;               // the line, then those of its callers
  std::set<std::string> against;  // the same for each access of a race

  auto operator<=>(const KnownFinding&) const = default;
};

/// With the number of findings that look like each.
using Baseline = std::map<KnownFinding, std::uint32_t>;

// These throw std::exception with a message for the user.

Baseline load_baseline(const std::filesystem::path& file);
/// Gives `into` the entries of `other`. One that both have gets the larger count.
void merge_baseline(Baseline& into, const Baseline& other);
/// Replaces the whole file, or makes it. Refuses if it holds anything but a baseline.
void save_baseline(const std::filesystem::path& file, const Baseline& baseline);
/// Replaces only the entries with the `op`, `program` and `arch` of `run`. Many processes may do so at once.
void update_baseline(const std::filesystem::path& file, const KnownFinding& run, const Baseline& entries);

/// Returns what --baseline names, if anything, and checks the file that --write-baseline would replace.
Baseline open_baseline(const OutputOptions& options);

}  // namespace ascsim::traces
