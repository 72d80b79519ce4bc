// Runs launches again with edited synchronisation. A process is forked just before each launch and kept
// waiting, so a replay starts from the very same memory and repeats nothing that the host did.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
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
  std::uint64_t weight = 0;  // grows with its repeats and its notes
  std::optional<Race> race;
};

/// Of all launches together.
struct Outcome {
  bool finished = true;
  std::int64_t cycles = 0;
  std::uint64_t issued = 0;  // see Editor
  std::uint64_t inserted = 0;
  std::vector<Problem> problems;
};

using Trial = std::vector<Edit>;

class Replayer {
 public:
  static constexpr std::size_t kMaxLaunches = 64;
  static constexpr std::size_t kMaxEdits = 8192;

  Replayer();
  ~Replayer();
  Replayer(const Replayer&) = delete;
  Replayer& operator=(const Replayer&) = delete;

  /// Just before the real launch. `launch` is called only in forked processes.
  void snapshot(const std::function<Replay()>& launch);
  /// Just after it. Of launches with one signature only the first is kept, and counted for them all.
  void keep(std::uint64_t signature);
  /// Launches that differ from the others but found no room.
  std::uint64_t left_out() const { return left_out_; }

  /// Uses every processor.
  std::vector<Outcome> run(const std::vector<Trial>& trials, const std::set<std::uint64_t>& automatic);

 private:
  struct Board;
  struct Snapshot {
    pid_t process = 0;
    int socket = -1;
    std::uint64_t signature = 0;
    std::int64_t launches = 1;
    std::chrono::steady_clock::duration took{};
  };

  [[noreturn]] void serve(int socket, const std::function<Replay()>& launch);
  [[noreturn]] void replay(std::size_t slot, const std::function<Replay()>& launch);
  static void dismiss(const Snapshot& snapshot);

  Board* board_;  // shared with the snapshots
  std::vector<Snapshot> snapshots_;
  Snapshot newest_;
  std::chrono::steady_clock::time_point launched_;
  std::uint64_t left_out_ = 0;
};

}  // namespace ascsim::advise
