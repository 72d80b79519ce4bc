#include "traces/files/own_files.h"

#include <fnmatch.h>

#include <algorithm>
#include <fstream>

namespace ascsim::traces {
namespace {

constexpr std::size_t kHeadBytes = 4096;

/// Shell patterns. A change to a writer must keep its file within them, and they must keep matching what
/// earlier releases wrote.
struct Mark {
  const char* name;
  const char* head;
  /// A table has the vendor profiler's heading, so only a row shows whose it is.
  const char* first_row = nullptr;
};

constexpr Mark kMarks[] = {
    {"report.json", "{\n  \"format\": 1,\n  \"arch\": \"dav-*"},
    {"report.html", "<!DOCTYPE html>*<title>ascsim report</title>*"},
    {"trace.json", R"({"schemaVersion":2,"displayTimeUnit":"ns","profilingType":"op","otherData":{"soc":*)"},
    {"trace.vcd", "$version ascsim $end*"},
    {"*.sarif", "{\n  \"$schema\"*\"driver\": {\"name\": \"ascsim\"*"},
    {"OpBasicInfo.csv", "Op Name,Op Type,Task Duration(us),*,Rated Freq\n*", "*,vector,*,NA,0,NA,*"},
    {"PipeUtilization.csv", "block_id,sub_block_id,aic_time(us),*\n*", "*,vector0,NA,*,NA"},
    {"code_exe.csv", "code,call_count,cycles,running_time(us)\n*", "*:[0-9]*,*,*.??????"},
    {"instr_exe.csv", "instr,addr,pipe,call_count,cycles,running_time(us),detail\n*", "*,NA,*"},
    {"sweep.csv", "rank,*,status,cycles,task_duration_us,to_best,folder,reason\n*"},
    {"operators*.csv", "operator,folder,arch,stage,errors,warnings,report,remark\n*"},
    {"sweep.svg", R"(<svg xmlns=* font-family="monospace" font-size="12">?<rect width="100%"*)"},
    {"shard-*-of-*.json", "{\n  \"format\": 1,\n  \"vary\": *"},
};

bool matches(const char* pattern, std::string_view text) {
  // Bytes that are no characters of the program's locale would fail any pattern.
  std::string plain(text);
  std::ranges::replace_if(
      plain, [](unsigned char c) { return c == 0 || c > 0x7f; }, '?');
  return fnmatch(pattern, plain.c_str(), 0) == 0;
}

}  // namespace

std::string head_of(const std::filesystem::path& file) {
  std::error_code missing;
  if (!is_regular_file(std::filesystem::symlink_status(file, missing))) return "";
  std::string head(kHeadBytes, '\0');
  head.resize(std::ifstream(file, std::ios::binary).read(head.data(), kHeadBytes).gcount());
  return head;
}

bool begins_as_ours(std::string_view name, std::string_view head) {
  if (name == "log.txt") return head.starts_with(kLogHeading) || head.starts_with(kOperatorLogHeading);
  const auto* mark = std::ranges::find_if(kMarks, [&](const Mark& each) { return matches(each.name, name); });
  // Any other is a tensor. NumPy would put a comma between the shape and the closing brace.
  if (mark == std::end(kMarks))
    return head.starts_with("\x93NUMPY") && head.substr(0, head.find('}') + 1).ends_with(")}");
  if (!matches(mark->head, head)) return false;
  if (mark->first_row == nullptr) return true;
  const std::string_view rows = head.substr(head.find('\n') + 1);
  return rows.empty() || matches(mark->first_row, rows.substr(0, rows.find('\n')));
}

}  // namespace ascsim::traces
