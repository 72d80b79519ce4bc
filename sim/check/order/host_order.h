// Races between the host and its streams, and between streams. They are judged by order, as pipes are.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <utility>
#include <vector>

#include "sim/check/values/gm_allocations.h"

namespace ascsim::check {

/// A task is a launch, or an asynchronous copy or fill. It is known to have ended only for those who have
/// waited for it. The host's threads count as one, since their own locks and joins cannot be seen.
///
/// Bytes are GM offsets or, for page-locked host memory, addresses, which are all larger.
class HostOrder {
 public:
  using StreamId = std::uint64_t;
  using EventId = std::uint64_t;

  HostOrder(FindingLog& findings, const GmAllocations& allocations, std::uint32_t cores)
      : findings_(findings), allocations_(allocations), cores_(cores) {}

  /// `name` must outlive the run.
  void begin_task(StreamId stream, int device, const char* name, Site site);
  void end_task() { running_ = nullptr; }
  /// By the task in progress. Outside one it does nothing.
  void access(const Region& bytes, Mode mode) {
    if (running_ != nullptr) task_access(bytes, mode);
  }
  /// The launch in progress makes its `blocks` wait for each other, and may start before it has every core.
  void join_cores(std::uint32_t blocks, Site site);

  /// Whether the host has waited for every task.
  bool idle() const { return streams_.empty(); }
  /// `action` is "aclrtFree frees", for example.
  void host_access(const Region& bytes, Mode mode, const std::string& action, Site site);
  /// The parts of `bytes` that tasks may still be reading or writing, as far as the host knows.
  std::vector<Range> in_use(Range bytes, Mode mode);

  void record(EventId event, StreamId stream);
  void reset(EventId event) { events_.erase(event); }
  void stream_waits_for_event(StreamId stream, int device, EventId event);
  void stream_waits_for_stream(StreamId stream, int device, StreamId other);
  void host_waits_for_event(EventId event);
  void host_waits_for_stream(StreamId stream);
  void host_waits_for_device(int device);
  bool host_has_seen(EventId event) const;

 private:
  /// For each stream, the last of its tasks that is known to have ended.
  using Clock = std::map<StreamId, std::uint64_t>;

  struct Task {
    std::uint64_t number = 0;  // counted over all streams
    const char* name = "";
    Site site = 0;

    bool operator==(const Task& other) const { return number == other.number; }
  };

  struct Access {
    Region bytes;
    Mode mode;
    Task task;
  };

  struct Joining {
    Task task;
    std::uint32_t blocks = 0;
    Clock clock;
  };

  /// A stream is forgotten once the host has waited for all of it.
  struct Stream {
    int device = 0;
    Clock clock;                  // with its own last task
    std::uint64_t seen = 0;       // the last that the host has waited for
    std::vector<Access> recent;   // sorted into `last` only when someone asks, which is seldom
    RangeMap<Task> last[3];       // by Mode
    std::deque<Joining> joining;  // the largest from each point on

    void sort_recent();
  };

  struct Conflict {
    Range bytes;
    Mode mode;
    Task task;
  };

  void task_access(const Region& bytes, Mode mode);
  /// With a task of `stream` after the one numbered `ended`.
  static std::optional<Conflict> find_conflict(Stream& stream, std::uint64_t ended, const Region& bytes,
                                               Mode mode);
  void report(const Conflict& conflict, const std::string& action, Site site, bool by_host);
  void join(Clock& into, const Clock& from) const;
  void host_joins(const Clock& clock);

  FindingLog& findings_;
  const GmAllocations& allocations_;
  const std::uint32_t cores_;
  std::map<StreamId, Stream> streams_;
  std::map<EventId, Clock> events_;

  std::array<std::uint32_t, 1024> continued_{};  // by a hash of an end: its likely place in `recent`
  Task task_;
  Stream* running_ = nullptr;
  std::vector<std::pair<StreamId, std::uint64_t>> rivals_;  // with the last of their tasks that comes before
};

}  // namespace ascsim::check
