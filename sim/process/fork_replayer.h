// A process is forked just before each launch and kept waiting, so a replay starts from the very same memory
// and repeats nothing that the host did.
#pragma once

#include <sys/types.h>

#include <chrono>

#include "sim/advise/replayer.h"

namespace ascsim::advise {

class ForkReplayer final : public Replayer {
 public:
  ForkReplayer();
  ~ForkReplayer() override;
  ForkReplayer(const ForkReplayer&) = delete;
  ForkReplayer& operator=(const ForkReplayer&) = delete;

  void snapshot(const std::function<Replay()>& launch) override;
  void keep(std::uint64_t signature) override;
  std::size_t held() const override { return snapshots_.size(); }
  bool full() const override;
  void release() override;
  std::size_t released() const override { return launches_.size() - held(); }
  std::int64_t total(const CyclesBySignature& cycles) const override;
  /// Uses as many processors as memory allows.
  std::vector<Outcome> run(const std::vector<Trial>& trials, const std::set<std::uint64_t>& automatic,
                           Rules rules) override;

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
