// Findings as SARIF 2.1.0, with which CI services annotate a pull request.
#include <fmt/core.h>

#include <cctype>
#include <filesystem>
#include <set>

#include "traces/writers/writers.h"

namespace ascsim::traces {
namespace {

/// A relative path stays relative, since services resolve it against the checkout.
std::string uri_of(const std::string& file) {
  const std::filesystem::path path = std::filesystem::path(file).lexically_normal();
  std::string uri = path.is_absolute() ? "file://" : "";
  for (const unsigned char c : path.string()) {
    const bool plain = c < 0x80 && (std::isalnum(c) != 0 ||
                                    std::string_view("/-._~").find(char(c)) != std::string_view::npos);
    uri += plain ? std::string(1, char(c)) : fmt::format("%{:02X}", c);
  }
  return uri;
}

void write_message(std::string_view text, JsonWriter& json) {
  json.key("message").object().field("text", text).end();
}

void write_place(const Location& location, JsonWriter& json) {
  json.key("physicalLocation").object();
  json.key("artifactLocation").object().field("uri", uri_of(location.file)).end();
  json.key("region").object().field("startLine", location.line).end().end();
}

enum class State : std::uint8_t { standing, ignored, known };

void write_result(const Report& report, const PlacedFinding& finding, State state, JsonWriter& json) {
  json.object().field("ruleId", name(finding.kind));
  json.field("level", finding.severity == Severity::advice ? "note" : name(finding.severity));
  std::string text = finding.message;
  if (!finding.fix.empty()) text += "\nFix: " + finding.fix;
  if (!finding.fix_code.empty()) text += "\n" + finding.fix_code;
  write_message(text, json);
  json.field("occurrenceCount", finding.count).key("locations").array();
  if (!finding.locations.empty()) {
    write_place(finding.locations.front(), json.object());
    json.end();
  }
  json.end().key("relatedLocations").array();
  int id = 0;
  for (const Note& note : finding.notes) {
    const Location line = report.line_of(note.site);
    json.object().field("id", ++id);
    if (line.line != 0) write_place(line, json);
    write_message(note.text, json);
    json.end();
  }
  json.end();
  if (state != State::standing) {
    json.key("suppressions").array().object();
    json.field("kind", state == State::known ? "external" : "inSource").end().end();
  }
  // SARIF wants this on every result of a run, or on none.
  if (report.options.has_baseline())
    json.field("baselineState", state == State::standing ? "new" : "unchanged");
  json.end();
}

void write_invocation(const Report& report, JsonWriter& json) {
  const Outcome& outcome = report.outcome;
  const bool ran_to_its_end = outcome.end.how == ProgramEnd::How::exited && !outcome.end.failed();
  json.key("invocations").array().object().field("executionSuccessful", ran_to_its_end);
  json.field("exitCode", outcome.exit_status)
      .field("exitCodeDescription", fmt::format("{}: {}", name(outcome.cause), report.verdict()));
  json.end().end();
}

}  // namespace

void write_sarif(const Report& report, OutputFile& out) {
  const Findings& findings = report.findings;
  const std::pair<State, const std::vector<PlacedFinding>&> groups[] = {{State::standing, findings.standing},
                                                                        {State::ignored, findings.ignored},
                                                                        {State::known, findings.known}};
  std::set<Kind> kinds;
  for (const auto& [state, group] : groups) {
    for (const Finding& finding : group) kinds.insert(finding.kind);
  }

  JsonWriter json(out, 4);
  json.object().field("$schema", "https://json.schemastore.org/sarif-2.1.0.json").field("version", "2.1.0");
  json.key("runs").array().object();
  json.key("tool").object().key("driver").object().field("name", "ascsim").key("rules").array();
  for (const Kind kind : kinds) json.object().field("id", name(kind)).end();
  json.end().end().end();
  write_invocation(report, json);
  json.key("results").array();
  for (const auto& [state, group] : groups) {
    for (const PlacedFinding& finding : group) write_result(report, finding, state, json);
  }
  json.end().end().end().end();
}

}  // namespace ascsim::traces
