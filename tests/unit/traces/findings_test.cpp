#include "traces/findings/findings.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <map>

#include "traces/run_record.h"

namespace ascsim::traces {
namespace {

using testing::ElementsAre;

/// One file, in which site N is line N unless `chains` says otherwise.
class FakeSources final : public SourceMap {
 public:
  std::map<Site, std::vector<int>> chains;
  std::vector<std::string> text = std::vector<std::string>(40);

  const std::vector<Location>& locate(Site site) override {
    std::vector<Location>& frames = located_[site];
    if (!frames.empty() || site == 0) return frames;
    for (const int line : chains.try_emplace(site, 1, int(site)).first->second)
      frames.push_back({"k.asc", line});
    return frames;
  }
  const std::vector<std::string>& lines(const std::string& /*file*/) override { return text; }

 private:
  std::map<Site, std::vector<Location>> located_;
};

std::vector<int> lines_of(const PlacedFinding& finding) {
  std::vector<int> lines;
  for (const Location& location : finding.locations) lines.push_back(location.line);
  return lines;
}

Finding race(Site site, Site other, std::uint64_t count = 1) {
  return {.site = site, .notes = {{other, "the other side"}}, .count = count};
}

TEST(Findings, LocationsAreTheCallThenTheOtherSideThenCallers) {
  FakeSources sources;
  sources.chains = {{1, {5, 20, 30}}, {2, {9, 18, 30}}};
  EXPECT_THAT(lines_of(place_findings({race(1, 2)}, sources, false).standing.at(0)),
              ElementsAre(5, 9, 20, 30, 18));
}

TEST(Findings, SitesOnTheSameLinesFoldButOtherCallersDoNot) {
  FakeSources sources;
  sources.chains = {{1, {5, 20}}, {2, {5, 20}}, {3, {5, 21}}};
  const Findings found = place_findings({race(1, 9, 3), race(2, 9, 4), race(3, 9)}, sources, false);
  ASSERT_EQ(found.standing.size(), 2U);
  EXPECT_EQ(found.standing[0].count, 7U);
}

TEST(Findings, TwoFaultsOfOneCallStayApart) {
  FakeSources sources;
  EXPECT_EQ(place_findings({race(1, 9), race(1, 9)}, sources, false).standing.size(), 2U);
}

TEST(Findings, SitesInTextBecomeLines) {
  FakeSources sources;
  sources.chains = {{1, {17}}};
  EXPECT_EQ(with_lines("{line:1}, {line:0}, {line:x}, {line:", sources), "17, ?, {line:x}, {line:");
}

TEST(Findings, ACommentOnAnyOfItsLinesSilencesThatKindOnly) {
  const std::pair<const char*, bool> cases[] = {{"f();  // ascsim: ignore(race)", true},
                                                {"f();  /* why: ascsim:ignore( overlap, race ) */", true},
                                                {"f();  // ascsim: ignore(overlap)", false},
                                                {"f();  // ascsim: ignore(races)", false},
                                                {"puts(\"ascsim: ignore(race)\");", false}};
  for (const auto& [text, silences] : cases) {
    for (const int line : {5, 9, 20}) {
      FakeSources sources;
      sources.chains = {{1, {5, 20}}};
      sources.text[line - 1] = text;
      EXPECT_EQ(place_findings({race(1, 9)}, sources, false).tally(),
                silences ? "no findings (1 ignored)" : "1 error")
          << text;
    }
  }
}

TEST(Findings, WhatStoppedTheRunCannotBeSilenced) {
  FakeSources sources;
  sources.text[0] = "// ascsim: ignore(race, deadlock)";
  const Findings found =
      place_findings({race(1, 2), {.kind = Kind::deadlock, .site = 1, .fatal = true}}, sources, false);
  ASSERT_EQ(found.tally(), "1 error (1 ignored)");
  EXPECT_EQ(found.standing[0].kind, Kind::deadlock);
}

std::vector<Kind> kinds_in_order(const std::vector<Finding>& log) {
  FakeSources sources;
  std::vector<Kind> kinds;
  for (const Finding& finding : place_findings(log, sources, false).standing) kinds.push_back(finding.kind);
  return kinds;
}

TEST(Findings, ACauseComesBeforeItsConsequences) {
  const Finding racing{.site = 2,
                       .race = Race{.first = {.site = 1, .mode = Mode::write}, .second = {.site = 2}}};
  const Finding garbage{.kind = Kind::uninitialized, .severity = Severity::warning, .site = 2};
  const Finding crash{.kind = Kind::crash, .site = 3, .fatal = true};
  EXPECT_THAT(kinds_in_order({{.kind = Kind::out_of_bounds, .site = 3}, crash, racing}),
              ElementsAre(Kind::race, Kind::out_of_bounds, Kind::crash));
  EXPECT_THAT(kinds_in_order({crash, garbage}), ElementsAre(Kind::uninitialized, Kind::crash));
  // The write that left its buffer, and the flag that was set twice, made the race.
  EXPECT_THAT(kinds_in_order({{.kind = Kind::out_of_bounds, .site = 1}, racing}),
              ElementsAre(Kind::out_of_bounds, Kind::race));
  EXPECT_THAT(kinds_in_order({{.kind = Kind::flag_misuse, .site = 3}, racing}),
              ElementsAre(Kind::flag_misuse, Kind::race));
}

TEST(Findings, ARaceDoesNotPassTheErrorsOfEarlierLaunches) {
  EXPECT_THAT(kinds_in_order({{.kind = Kind::overlap, .site = 3}, {.site = 2, .launch = 1, .race = Race{}}}),
              ElementsAre(Kind::overlap, Kind::race));
}

TEST(Findings, StrictMakesErrorsOfWarningsButNotOfAdvice) {
  FakeSources sources;
  const std::vector<Finding> log{{.severity = Severity::advice, .site = 1},
                                 {.severity = Severity::warning, .site = 2}};
  EXPECT_EQ(place_findings(log, sources, false).tally(), "1 warning, 1 piece of advice");
  EXPECT_EQ(place_findings(log, sources, true).tally(), "1 error, 1 piece of advice");
}

TEST(RunRecord, VerdictsReachTheSummaryTheReportAndThePage) {
  FakeSources sources;
  const std::string folder = testing::TempDir() + "ascsim-verdicts";
  RunRecord record({.folder = folder}, ChipSpec{.cores = 1, .clock_mhz = 1000}, sources);
  record.add_verdict(
      {7, SyncVerdict::Kind::too_strong, "PipeBarrier<PIPE_ALL>", "move it to line {line:3}", 120});
  testing::internal::CaptureStderr();
  EXPECT_FALSE(record.finish({}));
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              testing::ContainsRegex("k.asc:7 +PipeBarrier<PIPE_ALL> +too strong +120 +move it to line 3"));
  for (const char* file : {"/report.json", "/report.html"}) {
    std::string text;
    std::getline(std::ifstream(folder + file), text, '\0');
    EXPECT_THAT(text, testing::HasSubstr("move it to line 3"));
  }
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace ascsim::traces
