#include "sim/check/order/host_order.h"

#include <fmt/core.h>

#include "models/memory/gm_space.h"

namespace ascsim::check {
namespace {

constexpr std::size_t kMostRecent = 1 << 15;

template <class Clock>
std::uint64_t last_of(const Clock& clock, std::uint64_t stream) {
  const auto found = clock.find(stream);
  return found == clock.end() ? 0 : found->second;
}

}  // namespace

void HostOrder::Stream::sort_recent() {
  for (const Access& access : recent) {
    RangeMap<Task>& tasks = last[static_cast<int>(access.mode)];
    // A matmul reads each tile many times.
    if (access.bytes.runs() > 1 && tasks.holds(access.bytes.hull(), access.task)) continue;
    access.bytes.for_each_run([&](Range run) { tasks.assign(run, access.task); });
  }
  recent.clear();
}

void HostOrder::begin_task(StreamId stream, int device, const char* name, Site site) {
  task_ = {task_.number + 1, name, site};
  running_ = &streams_[stream];
  running_->device = device;
  running_->clock[stream] = task_.number;
  rivals_.clear();
  for (const auto& [id, other] : streams_) {
    const std::uint64_t ended = std::max(other.seen, last_of(running_->clock, id));
    if (ended < last_of(other.clock, id)) rivals_.emplace_back(id, ended);
  }
}

void HostOrder::task_access(const Region& bytes, Mode mode) {
  for (const auto& [id, ended] : rivals_) {
    if (const auto conflict = find_conflict(streams_.at(id), ended, bytes, mode)) {
      report(*conflict, fmt::format("{} {}", task_.name, mode == Mode::read ? "reads" : "writes"), task_.site,
             false);
    }
  }
  // Each core walks through its tensors, so most accesses only lengthen a recent one.
  const auto place_for = [&](std::uint64_t end) -> std::uint32_t& {
    return continued_[(end + static_cast<int>(mode)) * 0x9E3779B97F4A7C15ULL >> 54];
  };
  std::vector<Access>& recent = running_->recent;
  std::uint32_t place = place_for(bytes.offset);
  Access* const known = place < recent.size() ? &recent[place] : nullptr;
  if (known != nullptr && known->bytes.offset + known->bytes.bytes == bytes.offset && known->task == task_ &&
      known->mode == mode && known->bytes.runs() == 1 && bytes.runs() == 1) {
    known->bytes.bytes += bytes.bytes;
  } else {
    if (recent.size() == kMostRecent) running_->sort_recent();
    place = static_cast<std::uint32_t>(recent.size());
    recent.push_back({bytes, mode, task_});
  }
  place_for(bytes.offset + bytes.bytes) = place;
}

void HostOrder::host_access(const Region& bytes, Mode mode, const std::string& action, Site site) {
  for (auto& [id, stream] : streams_) {
    if (const auto conflict = find_conflict(stream, stream.seen, bytes, mode))
      report(*conflict, action, site, true);
  }
}

std::optional<HostOrder::Conflict> HostOrder::find_conflict(Stream& stream, std::uint64_t ended,
                                                            const Region& bytes, Mode mode) {
  stream.sort_recent();
  std::optional<Conflict> found;
  for (const Mode theirs : {Mode::write, Mode::atomic, Mode::read}) {
    const RangeMap<Task>& last = stream.last[static_cast<int>(theirs)];
    if ((theirs == mode && mode != Mode::write) || !last.overlaps(bytes.hull())) continue;
    bytes.for_each_run([&](Range run) {
      last.for_each_in(run, [&](Range part, const Task& task) {
        if (!found && task.number > ended) found = {part, theirs, task};
      });
    });
  }
  return found;
}

std::vector<Range> HostOrder::in_use(Range bytes, Mode mode) {
  std::vector<Range> parts;
  for (auto& entry : streams_) {
    Stream& stream = entry.second;
    stream.sort_recent();
    stream.last[static_cast<int>(mode)].for_each_in(bytes, [&](Range part, const Task& task) {
      if (task.number > stream.seen) parts.push_back(part);
    });
  }
  return parts;
}

void HostOrder::report(const Conflict& conflict, const std::string& action, Site site, bool by_host) {
  if (findings_.repeat(Kind::race, Severity::error, site, conflict.task.site)) return;
  Finding finding{
      .kind = Kind::race,
      .site = site,
      .notes = {{conflict.task.site, fmt::format("{} is put on its stream here", conflict.task.name)}},
      .fix = by_host ? "nothing makes the host wait for that stream; call aclrtSynchronizeStream first"
                     : "nothing orders the two streams; use one, or call aclrtRecordEvent on the first and "
                       "aclrtStreamWaitEvent on the second"};
  const std::string bytes = conflict.bytes.begin < isa::GmSpace::kBytes
                                ? allocations_.describe(conflict.bytes, finding)
                                : "page-locked host memory";
  finding.message =
      fmt::format("{} {} that {}{} may still be {}", action, bytes, conflict.task.name,
                  by_host ? "" : ", on another stream,", conflict.mode == Mode::read ? "reading" : "writing");
  findings_.add(std::move(finding), conflict.task.site);
}

void HostOrder::join_cores(std::uint32_t blocks, Site site) {
  if (running_ == nullptr) return;
  std::deque<Joining>& own = running_->joining;
  if (!own.empty() && own.back().task == task_) return;
  while (!own.empty() && own.back().blocks <= blocks) own.pop_back();
  own.push_back({task_, blocks, running_->clock});

  std::vector<std::pair<StreamId, const Joining*>> at_once;
  std::uint32_t wanted = blocks;
  for (const auto& rival : rivals_) {
    const Stream& other = streams_.at(rival.first);
    const auto largest =
        std::partition_point(other.joining.begin(), other.joining.end(),
                             [&](const Joining& each) { return each.task.number <= rival.second; });
    if (other.device != running_->device || largest == other.joining.end()) continue;
    const bool ordered = std::ranges::any_of(at_once, [&](const auto& chosen) {
      return last_of(chosen.second->clock, rival.first) >= largest->task.number ||
             last_of(largest->clock, chosen.first) >= chosen.second->task.number;
    });
    if (ordered) continue;
    at_once.emplace_back(rival.first, &*largest);
    wanted += largest->blocks;
  }
  if (at_once.empty() || wanted <= cores_) return;
  Finding finding{
      .kind = Kind::deadlock,
      .site = site,
      .message =
          fmt::format("{} waits here for all of its {} cores, and so do kernels on other streams. Together "
                      "they need {} of {} cores, so each may get only some and wait for ever",
                      task_.name, blocks, wanted, cores_),
      .fix =
          "declare the kernels __schedmode__(1), so that each starts only when all of its cores are free, "
          "or order the streams"};
  for (const auto& [id, other] : at_once) {
    finding.notes.push_back(
        {other->task.site,
         fmt::format("{} is launched here on {} cores of another stream", other->task.name, other->blocks)});
  }
  findings_.add(std::move(finding));
}

void HostOrder::join(Clock& into, const Clock& from) const {
  for (const auto& [id, number] : from) into[id] = std::max(into[id], number);
  std::erase_if(into, [&](const auto& entry) { return !streams_.contains(entry.first); });
}

void HostOrder::record(EventId event, StreamId stream) {
  const auto found = streams_.find(stream);
  events_[event] = found == streams_.end() ? Clock{} : found->second.clock;
}

void HostOrder::stream_waits_for_event(StreamId stream, int device, EventId event) {
  const auto found = events_.find(event);
  if (found == events_.end()) return;
  streams_[stream].device = device;
  join(streams_[stream].clock, found->second);
}

void HostOrder::stream_waits_for_stream(StreamId stream, int device, StreamId other) {
  if (other == stream || !streams_.contains(other)) return;
  streams_[stream].device = device;
  join(streams_[stream].clock, streams_[other].clock);
}

void HostOrder::host_joins(const Clock& clock) {
  for (const auto& [id, number] : clock) {
    const auto found = streams_.find(id);
    if (found != streams_.end()) found->second.seen = std::max(found->second.seen, number);
  }
  std::erase_if(streams_, [&](const auto& entry) {
    return std::ranges::all_of(entry.second.clock, [&](const auto& known) {
      const auto other = streams_.find(known.first);
      return other == streams_.end() || other->second.seen >= known.second;
    });
  });
}

void HostOrder::host_waits_for_event(EventId event) {
  const auto found = events_.find(event);
  if (found != events_.end()) host_joins(found->second);
}

void HostOrder::host_waits_for_stream(StreamId stream) {
  const auto found = streams_.find(stream);
  if (found != streams_.end()) host_joins(Clock(found->second.clock));
}

void HostOrder::host_waits_for_device(int device) {
  Clock all;
  for (const auto& [id, stream] : streams_) {
    if (stream.device == device) join(all, stream.clock);
  }
  host_joins(all);
}

bool HostOrder::host_has_seen(EventId event) const {
  const auto found = events_.find(event);
  return found == events_.end() || std::ranges::all_of(found->second, [&](const auto& known) {
           const auto stream = streams_.find(known.first);
           return stream == streams_.end() || stream->second.seen >= known.second;
         });
}

}  // namespace ascsim::check
