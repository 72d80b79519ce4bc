#include "sim/advise/thread_barriers.h"

#include <fmt/core.h>

namespace ascsim::advise {

std::vector<traces::SyncVerdict> judge_thread_barriers(const std::map<Site, check::ThreadSyncUse>& uses,
                                                       SourceMap& sources, bool sees_every_access) {
  // A line is removed for all of its callers at once.
  std::map<std::pair<std::string, int>, std::pair<Site, check::ThreadSyncUse>> lines;
  for (const auto& [site, use] : uses) {
    const std::vector<Location>& frames = sources.locate(site);
    if (frames.empty()) continue;
    auto& line =
        lines.try_emplace({frames.front().file, frames.front().line}, site, use).first->second.second;
    if (use.needed && !line.needed) line = use;
    line.in_doubt |= use.in_doubt;
  }
  std::vector<traces::SyncVerdict> verdicts;
  for (const auto& [line, judged] : lines) {
    using Kind = traces::SyncVerdict::Kind;
    const auto& [site, use] = judged;
    const char* const call = use.is_fence ? "asc_threadfence" : "asc_syncthreads";
    if (use.needed) {
      verdicts.push_back({site, Kind::needed, call,
                          fmt::format("orders line {{line:{}}} before another thread's line {{line:{}}}",
                                      use.earlier, use.later)});
    } else if (!use.in_doubt && sees_every_access) {
      verdicts.push_back({site, Kind::redundant, call,
                          use.is_fence ? "no thread signals to another with an atomic or a volatile access"
                                       : "no two threads rely on it to share any bytes"});
    }
  }
  return verdicts;
}

Repair removal_of(const traces::SyncVerdict& barrier, SourceMap& sources) {
  const Location& place = sources.locate(barrier.site).front();
  const std::vector<std::string>& lines = sources.lines(place.file);
  std::string word = barrier.call;
  for (const char* older : {"__syncthreads", "__sync_workitems", "ThreadBarrier", "asc_threadfence_block",
                            "__threadfence", "__threadfence_block", "ThreadFence"}) {
    if (place.line <= std::ssize(lines) && lines[place.line - 1].find(older) != std::string::npos)
      word = older;
  }
  return {.edits = {{SourceEdit::Action::replace, {{place.file, place.line, {word}}}, {}}}};
}

}  // namespace ascsim::advise
