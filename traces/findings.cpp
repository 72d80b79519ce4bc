#include "traces/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <sstream>

#include "traces/text.h"

namespace ascsim::traces {
namespace {

std::vector<Site> sites_of(const Finding& finding) {
  std::vector<Site> sites{finding.site};
  for (const Note& note : finding.notes) sites.push_back(note.site);
  return sites;
}

std::vector<Location> locations_of(const Finding& finding, SourceMap& sources) {
  std::vector<Location> all;
  for (const bool callers : {false, true}) {
    for (const Site site : sites_of(finding)) {
      const std::vector<Location>& frames = sources.locate(site);
      for (std::size_t i = callers ? 1 : 0; i < frames.size() && (callers || i == 0); ++i) {
        const auto same = [&](const Location& known) { return known.same_line(frames[i]); };
        if (std::none_of(all.begin(), all.end(), same)) all.push_back(frames[i]);
      }
    }
  }
  return all;
}

/// Whether `line` has a comment such as `// ascsim: ignore(race, overlap)` that lists `kind`.
bool ignores(const std::string& line, Kind kind) {
  const std::size_t comment = std::min(line.find("//"), line.find("/*"));
  if (comment == std::string::npos) return false;
  std::string text = line.substr(comment);
  std::erase_if(text, [](char c) { return c == ' ' || c == '\t'; });
  constexpr std::string_view kOpening = "ascsim:ignore(";
  for (std::size_t at = text.find(kOpening); at != std::string::npos; at = text.find(kOpening, at)) {
    at += kOpening.size();
    std::istringstream list(text.substr(at, text.find(')', at) - at));
    for (std::string listed; std::getline(list, listed, ',');) {
      if (listed == name(kind)) return true;
    }
  }
  return false;
}

/// The compiler copies calls, by unrolling or in templates, so several sites can be one line to the user.
std::vector<PlacedFinding> fold(const std::vector<Finding>& findings, SourceMap& sources) {
  std::vector<PlacedFinding> folded;
  std::map<std::string, std::size_t> place_of;
  std::map<std::tuple<Kind, Severity, std::vector<Site>>, int> seen_at_sites;
  for (const Finding& finding : findings) {
    PlacedFinding placed{finding, locations_of(finding, sources)};
    // Findings that the log kept apart at the very same sites are different faults.
    const int variant = seen_at_sites[{finding.kind, finding.severity, sites_of(finding)}]++;
    std::string key = fmt::format("{} {} {}", name(finding.kind), name(finding.severity), variant);
    for (const Location& location : placed.locations) key += '\n' + file_and_line(location);
    if (placed.locations.empty()) key += finding.message;

    const auto [known, is_new] = place_of.try_emplace(key, folded.size());
    if (is_new) {
      folded.push_back(std::move(placed));
      continue;
    }
    PlacedFinding& first = folded[known->second];
    first.count += finding.count;
    if (finding.cycles_saved) first.cycles_saved = first.cycles_saved.value_or(0) + *finding.cycles_saved;
  }
  return folded;
}

}  // namespace

std::size_t Findings::count(Severity severity) const {
  return std::count_if(standing.begin(), standing.end(),
                       [&](const Finding& f) { return f.severity == severity; });
}

std::string Findings::tally() const {
  std::string text;
  const auto add = [&](Severity severity, const char* one, const char* many) {
    if (count(severity) != 0) text += (text.empty() ? "" : ", ") + counted(count(severity), one, many);
  };
  add(Severity::error, "error", "errors");
  add(Severity::warning, "warning", "warnings");
  add(Severity::advice, "piece of advice", "pieces of advice");
  if (text.empty()) text = "no findings";
  return ignored.empty() ? text : fmt::format("{} ({} ignored)", text, ignored.size());
}

Findings place_findings(const std::vector<Finding>& findings, SourceMap& sources, bool strict) {
  std::vector<PlacedFinding> folded = fold(findings, sources);

  Findings result;
  for (PlacedFinding& finding : folded) {
    for (std::string* text : {&finding.message, &finding.fix, &finding.fix_code})
      *text = with_lines(*text, sources);
    for (Note& note : finding.notes) note.text = with_lines(note.text, sources);
    const auto silences = [&](const Location& at) { return ignores(source_text(at, sources), finding.kind); };
    const bool ignored =
        !finding.fatal && std::any_of(finding.locations.begin(), finding.locations.end(), silences);
    if (strict && finding.severity == Severity::warning) finding.severity = Severity::error;
    (ignored ? result.ignored : result.standing).push_back(std::move(finding));
  }
  std::stable_sort(result.standing.begin(), result.standing.end(),
                   [](const Finding& a, const Finding& b) { return a.severity < b.severity; });
  return result;
}

std::string with_lines(std::string text, SourceMap& sources) {
  constexpr std::string_view kOpening = "{line:";
  for (std::size_t at = text.find(kOpening); at != std::string::npos; at = text.find(kOpening, at + 1)) {
    Site site = 0;
    const auto [end, error] = std::from_chars(&text[at + kOpening.size()], &text[text.size()], site);
    if (error != std::errc() || *end != '}') continue;
    const std::vector<Location>& frames = sources.locate(site);
    text.replace(at, end + 1 - &text[at], frames.empty() ? "?" : std::to_string(frames.front().line));
  }
  return text;
}

std::string source_text(const Location& location, SourceMap& sources) {
  const std::vector<std::string>& lines = sources.lines(location.file);
  const auto place = static_cast<std::size_t>(location.line) - 1;
  return place < lines.size() ? lines[place] : "";
}

std::string file_and_line(const Location& location) {
  return fmt::format("{}:{}", location.file, location.line);
}

std::string short_place(const Location& location) {
  return file_and_line(location).substr(location.file.rfind('/') + 1);
}

}  // namespace ascsim::traces
