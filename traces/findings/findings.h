// Findings in terms of the user's lines: folded, silenced where asked, and ready to show.
#pragma once

#include <string>
#include <vector>

#include "models/events/finding.h"

namespace ascsim::traces {

/// Its texts have no `{line:N}` left.
struct PlacedFinding : Finding {
  std::vector<Location> locations{};  // the offending call, the notes, then their callers
};

struct Findings {
  std::vector<PlacedFinding> standing;  // errors first, but a cause before its consequences
  std::vector<PlacedFinding> ignored;
  std::vector<PlacedFinding> known;  // to a baseline

  /// For --strict.
  void make_warnings_errors();
  std::size_t count(Severity severity) const;
  /// "2 errors, 1 warning (1 ignored)", "no findings", "1 new error (2 known)".
  std::string tally() const;
};

/// No comment can silence a finding that stopped the run.
Findings place_findings(const std::vector<Finding>& findings, SourceMap& sources, bool strict = false);

/// Replaces each `{line:N}` with the line of site N.
std::string with_lines(std::string text, SourceMap& sources);
/// Empty if the file cannot be read.
std::string source_text(const Location& location, SourceMap& sources);
/// "add.asc:14".
std::string file_and_line(const Location& location);
/// The same without the file's folders.
std::string short_place(const Location& location);

}  // namespace ascsim::traces
