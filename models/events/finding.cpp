#include "models/events/finding.h"

#include <utility>

#include "models/events/environment.h"
#include "models/isa/issuer.h"

namespace ascsim {
namespace {

void report_call(Kind kind, Severity severity, std::string_view message, std::string_view fix,
                 bool fatal = false) {
  report({.kind = kind,
          .severity = severity,
          .site = current_site(),
          .message = std::string(message),
          .fix = std::string(fix),
          .fatal = fatal});
}

}  // namespace

const char* name(Kind kind) {
  constexpr const char* kNames[] = {"race",          "deadlock",    "flag-misuse",    "queue-misuse",
                                    "out-of-bounds", "misaligned",  "uninitialized",  "bad-argument",
                                    "overlap",       "unsupported", "non-portable",   "limit",
                                    "crash",         "stale-state", "non-finite",     "host-misuse",
                                    "mismatch",      "failure",     "redundant-sync", "too-strong-sync"};
  return kNames[static_cast<int>(kind)];
}

const char* name(Severity severity) {
  constexpr const char* kNames[] = {"error", "warning", "advice"};
  return kNames[static_cast<int>(severity)];
}

std::optional<std::size_t> FindingLog::repeat(Kind kind, Severity severity, Site site,
                                              std::uint64_t variant) {
  for (std::size_t place = 0; place < findings_.size(); ++place) {
    Finding& known = findings_[place];
    if (known.site != site || known.kind != kind || known.severity != severity || variants_[place] != variant)
      continue;
    ++known.count;
    return place;
  }
  return std::nullopt;
}

std::size_t FindingLog::add(Finding finding, std::uint64_t variant) {
  if (const auto place = repeat(finding.kind, finding.severity, finding.site, variant)) return *place;
  finding.launch = launch_;
  findings_.push_back(std::move(finding));
  variants_.push_back(variant);
  return findings_.size() - 1;
}

void report(Finding finding) {
  if (isa::Issuer::running == nullptr || !isa::Issuer::running->dropping)
    Environment::current->report(std::move(finding));
}

void stop(Kind kind, std::string_view message, std::string_view fix) {
  report_call(kind, Severity::error, message, fix, true);
  if (isa::Issuer::running != nullptr) isa::Issuer::running->abandon();
  Environment::current->stop_host();
  __builtin_unreachable();
}

void error(Kind kind, std::string_view message, std::string_view fix) {
  report_call(kind, Severity::error, message, fix);
}
void warn(Kind kind, std::string_view message, std::string_view fix) {
  report_call(kind, Severity::warning, message, fix);
}

}  // namespace ascsim
