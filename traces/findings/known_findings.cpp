#include "traces/findings/known_findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <sstream>
#include <utility>

#include "traces/text.h"

namespace ascsim::traces {
namespace {

namespace fs = std::filesystem;

bool may_be_known(const Finding& finding) {
  return finding.severity != Severity::advice && finding.kind != Kind::limit && finding.kind != Kind::failure;
}

/// Without its comment, and with single spaces.
std::string code_of(const Location& location, SourceMap& sources) {
  const std::string line = source_text(location, sources);
  std::istringstream words(line.substr(0, line.find("//")));
  std::string code;
  for (std::string word; words >> word;) code += (code.empty() ? "" : " ") + word;
  return code.empty() ? fmt::format("line {}", location.line) : code;
}

std::string chain_of(Site site, SourceMap& sources) {
  const std::vector<Location> frames = sources.locate(site);
  std::string chain;
  for (const Location& frame : frames) chain += (chain.empty() ? "" : " <- ") + code_of(frame, sources);
  return chain;
}

/// A source file, as a baseline names it wherever the checkout lies.
class SourceFile {
 public:
  explicit SourceFile(const std::string& given) : path_(fs::absolute(given).lexically_normal()) {
    std::error_code unreadable;
    if (!fs::exists(path_, unreadable)) return;
    for (fs::path folder = path_.parent_path(); folder.has_relative_path(); folder = folder.parent_path()) {
      if (!fs::exists(folder / ".git", unreadable)) continue;
      in_checkout_ = valid_utf8(path_.lexically_relative(folder).string());
      break;
    }
  }

  std::string name() const {
    return in_checkout_.empty() ? valid_utf8(path_.filename().string()) : in_checkout_;
  }
  /// Either of the two may come from a copy of the checkout without its history.
  bool is(const std::string& listed) const {
    const bool whole_paths = !in_checkout_.empty() && listed.find('/') != std::string::npos;
    return whole_paths ? listed == in_checkout_ : valid_utf8(path_.string()).ends_with('/' + listed);
  }

 private:
  fs::path path_;
  std::string in_checkout_;
};

KnownFinding entry_of(const Finding& finding, KnownFinding entry, SourceMap& sources) {
  entry.kind = name(finding.kind);
  entry.severity = name(finding.severity);
  const std::vector<Location> frames = sources.locate(finding.site);
  if (frames.empty()) {
    entry.code = valid_utf8(finding.message);
    std::erase_if(entry.code, [](unsigned char c) { return std::isdigit(c) != 0; });
    return entry;
  }
  entry.file = SourceFile(frames.front().file).name();
  entry.function = frames.front().function.substr(0, frames.front().function.find('<'));
  entry.code = chain_of(finding.site, sources);
  // One finding stands for all the races that one fix removes, so a new one can join a known one.
  for (const Note& note : finding.notes) {
    if (finding.race && note.site != finding.site) entry.against.insert(chain_of(note.site, sources));
  }
  entry.against.erase("");
  return entry;
}

/// So that a formatter changes nothing.
std::string without_spaces(std::string code) {
  std::erase(code, ' ');
  return code;
}

/// The program and the architecture do not matter, and a race may have lost some of its accesses.
bool covers(const KnownFinding& listed, const KnownFinding& found, const std::string& file) {
  const auto same_code = [](const std::string& a, const std::string& b) {
    return without_spaces(a) == without_spaces(b);
  };
  const auto is_listed = [&](const std::string& access) {
    return std::ranges::any_of(listed.against,
                               [&](const std::string& each) { return same_code(each, access); });
  };
  return listed.kind == found.kind && listed.severity == found.severity &&
         listed.function == found.function && same_code(listed.code, found.code) &&
         std::ranges::all_of(found.against, is_listed) &&
         (file.empty() ? listed.file.empty() : SourceFile(file).is(listed.file));
}

}  // namespace

Baseline baseline_of(const Findings& findings, const KnownFinding& run, SourceMap& sources) {
  Baseline baseline;
  for (const Finding& finding : findings.standing) {
    if (may_be_known(finding)) ++baseline[entry_of(finding, run, sources)];
  }
  return baseline;
}

void set_known_aside(Findings& findings, const Baseline& baseline, const KnownFinding& run,
                     SourceMap& sources) {
  // A fault that several programs or architectures show is still one fault.
  Baseline left;
  for (const auto& [entry, count] : baseline) {
    if (entry.op != run.op) continue;
    KnownFinding anywhere = entry;
    anywhere.program = anywhere.arch = "";
    left[anywhere] = std::max(left[anywhere], count);
  }
  for (PlacedFinding& finding : std::exchange(findings.standing, {})) {
    const KnownFinding found = entry_of(finding, run, sources);
    const std::string file = found.file.empty() ? "" : sources.locate(finding.site).front().file;
    std::uint32_t* best = nullptr;
    std::size_t fewest_accesses = SIZE_MAX;
    bool used_up = false;
    for (auto& [listed, count] : left) {
      if (!may_be_known(finding) || !covers(listed, found, file)) continue;
      used_up |= count == 0;
      if (count == 0 || listed.against.size() >= fewest_accesses) continue;
      best = &count;
      fewest_accesses = listed.against.size();
    }
    if (best != nullptr) {
      --*best;
    } else if (used_up) {
      finding.notes.push_back(
          {finding.site,
           "the baseline lists fewer findings on lines that read like this one, so the new "
           "one may be another of them"});
    }
    (best != nullptr ? findings.known : findings.standing).push_back(std::move(finding));
  }
}

}  // namespace ascsim::traces
