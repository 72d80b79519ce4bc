// Which files of an output folder ascsim takes for its own.
#include "traces/files/output_folder.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>
#include <sys/stat.h>

#include <fstream>
#include <set>

#include "traces/files/own_files.h"
#include "traces/files/run_files.h"

namespace ascsim::traces {
namespace {

using testing::ElementsAre;

class Scratch {
 public:
  Scratch() { fs::create_directories(path); }
  ~Scratch() { fs::remove_all(path); }

  fs::path write(const std::string& name, const std::string& text) const {
    std::ofstream(path / name, std::ios::binary) << text;
    return path / name;
  }
  std::set<std::string> names() const {
    std::set<std::string> all;
    for (const auto& entry : fs::directory_iterator(path)) all.insert(entry.path().filename());
    return all;
  }

  const fs::path path = fs::path(testing::TempDir()) / ("ascsim-folder-" + std::to_string(getpid()));
};

constexpr const char* kReport = "{\n  \"format\": 1,\n  \"arch\": \"dav-2201\",\n";

RC_GTEST_PROP(OutputFolder, ArbitraryContentsAreNeverOurs, (const std::string& text)) {
  const char* name = *rc::gen::element<const char*>("report.json", "report.html", "trace.json", "trace.vcd",
                                                    "findings.sarif", "code_exe.csv", "sweep.csv", "y.npy");
  RC_ASSERT_FALSE(begins_as_ours(name, text));
}

TEST(OutputFolder, TheVendorProfilersOwnTableIsNotOurs) {
  const std::string heading =
      "Op Name,Op Type,Task Duration(us),Block Dim,Mix Block Dim,Device Id,Pid,Current Freq,Rated Freq\n";
  EXPECT_TRUE(begins_as_ours("OpBasicInfo.csv", heading + "add,vector,5.1,8,NA,0,NA,1650,1650\n"));
  EXPECT_FALSE(begins_as_ours("OpBasicInfo.csv", heading + "add,vector,5.1,8,NA,0,4711,1650,1650\n"));
}

TEST(OutputFolder, LinksPipesAndFoldersStay) {
  const Scratch scratch;
  fs::create_symlink(scratch.write("kept.json", kReport), scratch.path / "report.json");
  mkfifo((scratch.path / "trace.json").c_str(), 0600);
  fs::create_directory(scratch.path / "report.html");
  EXPECT_THROW(make_way_for_reports({.folder = scratch.path}), std::runtime_error);
  EXPECT_THAT(scratch.names(), ElementsAre("kept.json", "report.html", "report.json", "trace.json"));
}

TEST(OutputFolder, HalfWrittenFilesOfAnyReleaseGo) {
  const Scratch scratch;
  scratch.write("report.json.part123", kReport);
  scratch.write("report.html.part124", "");
  scratch.write(std::string(OutputFile::kPartPrefix) + "125-y.npy", "abc");
  scratch.write("trace.json.part1", "the user's, split in pieces");
  remove_reports(scratch.path);
  EXPECT_THAT(scratch.names(), ElementsAre("trace.json.part1"));
}

RC_GTEST_PROP(OutputFolder, ATensorIsRemovedExactlyIfItIsAsItWasSaved, (bool changed)) {
  const Scratch scratch;
  std::string bytes = *rc::gen::nonEmpty<std::string>();
  const std::string name = *rc::gen::element<std::string>("y.npy", "my \"y\".npy", "two\nlines");
  const fs::path file = scratch.write(name, bytes);
  OutputFolder(scratch.path).list_tensor(file, file);
  if (changed) bytes[*rc::gen::inRange<std::size_t>(0, bytes.size())] ^= 1;
  scratch.write(name, bytes);
  OutputFolder(scratch.path).remove_tensors({});
  RC_ASSERT(fs::exists(file) == changed);
}

}  // namespace
}  // namespace ascsim::traces
