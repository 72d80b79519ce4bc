#include "traces/findings/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "traces/findings/silencing.h"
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

/// Whether `finding` can be what made two accesses race: it broke the flags, or sent one of them astray.
bool may_cause_race(const Finding& finding, const Race& race) {
  if (finding.fatal) return false;
  const auto writes_there = [&](const RaceEnd& end) {
    return end.site == finding.site && end.mode != Mode::read;
  };
  return finding.kind == Kind::flag_misuse || finding.kind == Kind::queue_misuse ||
         finding.kind == Kind::stale_state || writes_there(race.first) || writes_there(race.second);
}

/// For two findings of which `cause` stands later: races are reported when their launch ends, and warnings
/// after errors.
bool may_cause(const Finding& cause, const Finding& other) {
  if (cause.severity == Severity::advice || other.race) return false;
  const bool spoils_data = cause.race || cause.kind == Kind::uninitialized || cause.kind == Kind::stale_state;
  if (other.kind == Kind::mismatch || other.kind == Kind::failure) return spoils_data;
  if (cause.race)
    return cause.launch == other.launch && other.kind != Kind::host_misuse &&
           !may_cause_race(other, *cause.race);
  // Garbage in an index, a count or a condition.
  const bool bad_index = other.kind == Kind::out_of_bounds && other.site != cause.site &&
                         cause.kind == Kind::uninitialized && cause.message.starts_with("scalar code");
  return spoils_data && (other.fatal || bad_index) && cause.launch <= other.launch;
}

void put_in_order(std::vector<PlacedFinding>& findings) {
  std::ranges::stable_sort(findings, {}, &Finding::severity);
  for (auto cause = findings.begin(); cause != findings.end(); ++cause) {
    const auto consequence =
        std::find_if(findings.begin(), cause, [&](const Finding& other) { return may_cause(*cause, other); });
    std::rotate(consequence, cause, cause + 1);
  }
}

}  // namespace

void Findings::make_warnings_errors() {
  for (auto* list : {&standing, &ignored, &known}) {
    for (Finding& finding : *list) {
      if (finding.severity == Severity::warning) finding.severity = Severity::error;
    }
  }
  put_in_order(standing);
}

std::size_t Findings::count(Severity severity) const {
  return std::count_if(standing.begin(), standing.end(),
                       [&](const Finding& f) { return f.severity == severity; });
}

std::string Findings::tally() const {
  std::string text;
  const auto add = [&](Severity severity, const std::string& one, const std::string& many) {
    if (count(severity) != 0) text += (text.empty() ? "" : ", ") + counted(count(severity), one, many);
  };
  const std::string age = known.empty() ? "" : "new ";
  add(Severity::error, age + "error", age + "errors");
  add(Severity::warning, age + "warning", age + "warnings");
  add(Severity::advice, "piece of advice", "pieces of advice");
  if (text.empty()) text = fmt::format("no {}findings", age);
  std::string aside = known.empty() ? "" : fmt::format("{} known", known.size());
  if (!ignored.empty()) aside += fmt::format("{}{} ignored", aside.empty() ? "" : ", ", ignored.size());
  return aside.empty() ? text : fmt::format("{} ({})", text, aside);
}

Findings place_findings(const std::vector<Finding>& findings, SourceMap& sources, bool strict) {
  std::vector<PlacedFinding> folded = fold(findings, sources);

  Findings result;
  for (PlacedFinding& finding : folded) {
    for (std::string* text : {&finding.message, &finding.fix, &finding.fix_code})
      *text = with_lines(*text, sources);
    for (Note& note : finding.notes) note.text = with_lines(note.text, sources);
    const auto silences = [&](Site site) { return is_silenced(finding.kind, site, sources); };
    const bool ignored = !finding.fatal && std::ranges::any_of(sites_of(finding), silences);
    (ignored ? result.ignored : result.standing).push_back(std::move(finding));
  }
  strict ? result.make_warnings_errors() : put_in_order(result.standing);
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
