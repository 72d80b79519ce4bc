// Baselines: their file, and which findings they know.
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <fstream>
#include <sstream>

#include "traces/findings/known_findings.h"

namespace ascsim::traces {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::ThrowsMessage;

fs::path fresh_folder() {
  const fs::path folder = fs::path(testing::TempDir()) / "ascsim-baselines" /
                          testing::UnitTest::GetInstance()->current_test_info()->name();
  fs::remove_all(folder);
  fs::create_directories(folder);
  return folder;
}

std::string text_of(const fs::path& file) {
  return (std::ostringstream() << std::ifstream(file).rdbuf()).str();
}

/// One file. Site 100 * A + B is line B, called from line A if there is one.
struct File final : SourceMap {
  std::vector<std::string> text;
  std::string name;
  std::map<Site, std::vector<Location>> located;

  File(std::vector<std::string> lines, std::string path = "k.asc")
      : text(std::move(lines)), name(std::move(path)) {}
  const std::vector<Location>& locate(Site site) override {
    std::vector<Location>& frames = located[site] = {};
    for (; site != 0; site /= 100) frames.push_back({name, int(site % 100)});
    return frames;
  }
  const std::vector<std::string>& lines(const std::string& /*file*/) override { return text; }
};

Finding stray(Site site, Severity severity = Severity::error) {
  return {.kind = Kind::out_of_bounds, .severity = severity, .site = site};
}

Finding race(Site site, const std::vector<Site>& others) {
  Finding finding{.site = site, .race = Race{}};
  for (const Site other : others) finding.notes.push_back({other, ""});
  return finding;
}

std::string tally(File before, const std::vector<Finding>& then, File after,
                  const std::vector<Finding>& now) {
  Findings findings = place_findings(now, after);
  set_known_aside(findings, baseline_of(place_findings(then, before), {}, before), {}, after);
  return findings.tally();
}

TEST(Baseline, AFindingSurvivesMovedLinesCommentsAndReformatting) {
  EXPECT_EQ(tally({{"Add(a, b, c);"}}, {stray(1)}, {{"", "", "\tAdd(a,b, c);  // to do"}}, {stray(3)}),
            "no new findings (1 known)");
}

TEST(Baseline, AnotherLineCallerOrSeverityIsNew) {
  const File file({"Add(a);", "Add(b);", "f(1);", "f(2);"});
  EXPECT_EQ(tally(file, {stray(1)}, file, {stray(1), stray(2)}), "1 new error (1 known)");
  EXPECT_EQ(tally(file, {stray(301)}, file, {stray(401)}), "1 error");
  EXPECT_EQ(tally(file, {stray(1, Severity::warning)}, file, {stray(1)}), "1 error");
}

TEST(Baseline, ACopyOfAFaultyLineIsNew) {
  const File file({"Add(a);", "Add(a);", "Add(a);"});
  EXPECT_EQ(tally(file, {stray(1), stray(2)}, file, {stray(1), stray(2), stray(3)}), "1 new error (2 known)");
}

TEST(Baseline, ARaceMayLoseAnAccessButNotGainOne) {
  const File file({"Add(a);", "Load(a);", "Store(a);"});
  EXPECT_EQ(tally(file, {race(1, {2, 3})}, file, {race(1, {3})}), "no new findings (1 known)");
  EXPECT_EQ(tally(file, {race(1, {2})}, file, {race(1, {2, 3})}), "1 error");
}

TEST(Baseline, ALimitIsNeverKnown) {
  const Finding limit{.kind = Kind::limit, .site = 1};
  EXPECT_EQ(tally({{"f();"}}, {limit}, {{"f();"}}, {limit}), "1 error");
}

TEST(Baseline, AFileIsNamedFromTheRootOfItsCheckout) {
  const fs::path folder = fresh_folder();
  const auto file = [&](const char* root, const char* part) {
    fs::create_directories(folder / root / part);
    if (root != std::string("export")) fs::create_directories(folder / root / ".git");
    std::ofstream(folder / root / part / "k.h").flush();
    return File({"Add(a);"}, folder / root / part / "k.h");
  };
  for (const char* root : {"other", "export"})
    EXPECT_EQ(tally(file("one", "add"), {stray(1)}, file(root, "add"), {stray(1)}),
              "no new findings (1 known)");
  EXPECT_EQ(tally(file("one", "add"), {stray(1)}, file("one", "old/add"), {stray(1)}), "1 error");
}

KnownFinding entry(const char* op, const char* code) {
  return {.op = op, .kind = "race", .severity = "error", .code = code};
}

TEST(Baseline, ARunReplacesOnlyItsOwnEntries) {
  const fs::path file = fresh_folder() / "known.toml";
  save_baseline(file, {{entry("Add", "a"), 1}, {entry("Mul", "b"), 2}});
  update_baseline(file, {.op = "Add"}, {{entry("Add", "c"), 1}});
  EXPECT_EQ(load_baseline(file), (Baseline{{entry("Add", "c"), 1}, {entry("Mul", "b"), 2}}));
}

TEST(Baseline, MergingKeepsTheLargerCount) {
  Baseline all{{entry("Add", "a"), 2}};
  merge_baseline(all, {{entry("Add", "a"), 1}, {entry("Mul", "a"), 1}});
  EXPECT_EQ(all, (Baseline{{entry("Add", "a"), 2}, {entry("Mul", "a"), 1}}));
}

RC_GTEST_PROP(Baseline, AnyCodeIsReadAsItWasWritten, ()) {
  const auto text = rc::gen::nonEmpty(rc::gen::container<std::string>(rc::gen::inRange<char>(1, 127)));
  KnownFinding written = entry("Add", (*text).c_str());
  written.against = {*text, *text};
  const fs::path file = fresh_folder() / "known.toml";
  save_baseline(file, {{written, 3}});
  RC_ASSERT((load_baseline(file) == Baseline{{written, 3}}));
}

TEST(Baseline, ABadFileIsRefusedWithItsLineAndNeverOverwritten) {
  const fs::path file = fresh_folder() / "known.toml";
  const std::pair<const char*, const char*> cases[] = {
      {"int main() {}", "known.toml:1: bad baseline"},
      {"cores = 2", "is not a baseline"},
      {"ascsim_baseline = 2", "only format 1"},
      {"ascsim_baseline = 1\n<<<<<<< HEAD", "known.toml:2: bad baseline"},
      {"ascsim_baseline = 1\n[[finding]]\nknd = 'race'", ":3: bad baseline: unknown key knd"},
      {"ascsim_baseline = 1\n[[finding]]\ncount = -1", ":3: bad baseline: count takes"},
      {"ascsim_baseline = 1\n[[finding]]\nkind = 'race'", ":2: bad baseline: a finding needs"}};
  for (const auto& [text, cause] : cases) {
    std::ofstream(file) << text;
    EXPECT_THAT([&] { load_baseline(file); }, ThrowsMessage<std::runtime_error>(HasSubstr(cause)));
    EXPECT_THAT([&] { save_baseline(file, {}); },
                ThrowsMessage<std::runtime_error>(HasSubstr("will not be overwritten")));
    EXPECT_EQ(text_of(file), text);
  }
}

TEST(Baseline, AFileWithAByteOrderMarkAndCrlfIsRead) {
  const fs::path file = fresh_folder() / "known.toml";
  std::ofstream(file)
      << "\xEF\xBB\xBF"
         "ascsim_baseline = 1\r\n[[finding]]\r\nkind = 'race'\r\nseverity = 'error'\r\ncode = 'a'\r\n";
  EXPECT_EQ(load_baseline(file), (Baseline{{entry("", "a"), 1}}));
}

}  // namespace
}  // namespace ascsim::traces
