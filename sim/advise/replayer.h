// Runs launches again with edited synchronisation. A process is forked just before each launch and kept
// waiting, so a replay starts from the very same memory and repeats nothing that the host did. Such snapshots
// take memory, so only a batch of them is held at a time.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <map>
#include <set>
#include <vector>

#include "models/events/finding.h"
#include "models/events/observer.h"
#include "sim/advise/edit.h"

namespace ascsim::advise {

struct Replay {
  LaunchResult result;
  std::vector<Finding> findings;
};

/// A finding of a replay, without its words.
struct Problem {
  Kind kind = Kind::race;
  Site site = 0;
  std::uint64_t count = 0;
  std::optional<Race> race;
  std::uint64_t launch = 0;  // its signature
};

/// Of one launch of each signature.
using CyclesBySignature = std::map<std::uint64_t, std::int64_t>;

/// Of the launches of the batch.
struct Outcome {
  bool finished = true;
  CyclesBySignature each;
  std::int64_t cycles = 0;    // in all
  std::uint64_t results = 0;  // a hash of what they leave in GM
  std::uint64_t issued = 0;   // see Editor
  std::uint64_t inserted = 0;
  std::vector<Problem> problems;
};

using Trial = std::vector<Edit>;

/// By which rules a replay looks for races.
enum class Rules : std::uint8_t { all, documented };

class Replayer {
 public:
  static constexpr std::size_t kMaxEdits = 8192;

  Replayer();
  ~Replayer();
  Replayer(const Replayer&) = delete;
  Replayer& operator=(const Replayer&) = delete;

  /// Just before the real launch. `launch` is called only in forked processes.
  void snapshot(const std::function<Replay()>& launch);
  /// Just after it. Of launches with one signature only the first is kept, and counted for them all.
  void keep(std::uint64_t signature);

  std::size_t held() const { return snapshots_.size(); }
  /// Whether the batch must be released before the next snapshot.
  bool full() const;
  void release();
  /// The different launches of earlier batches.
  std::size_t released() const { return launches_.size() - held(); }

  /// Over all launches so far.
  std::int64_t total(const CyclesBySignature& cycles) const;

  /// Uses as many processors as memory allows.
  std::vector<Outcome> run(const std::vector<Trial>& trials, const std::set<std::uint64_t>& automatic,
                           Rules rules);

 private:
  struct Board;
  struct Snapshot {
    pid_t process = 0;
    int socket = -1;
    std::uint64_t signature = 0;
    std::chrono::steady_clock::duration took{};
    std::int64_t replay_bytes = 0;  // 0 until one has run
  };
  struct Usage {
    std::int64_t own;  // what the program would take without `advise`
    std::int64_t snapshots;
  };

  [[noreturn]] void serve(int socket, const std::function<Replay()>& launch);
  [[noreturn]] void replay(std::size_t slot, const std::function<Replay()>& launch);
  static void dismiss(const Snapshot& snapshot);
  Usage usage() const;

  const pid_t process_;
  Board* board_;  // shared with the snapshots
  std::vector<Snapshot> snapshots_;
  Snapshot newest_;
  std::chrono::steady_clock::time_point launched_;
  std::map<std::uint64_t, std::int64_t> launches_;  // how many had each signature
};

}  // namespace ascsim::advise
