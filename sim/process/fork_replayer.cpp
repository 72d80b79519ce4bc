#include "sim/process/fork_replayer.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <fstream>
#include <new>
#include <system_error>
#include <thread>
#include <utility>

#include "sim/advise/fingerprint.h"
#include "sim/check/checker.h"
#include "sim/process/replay_process.h"
#include "sim/session/simulation.h"

namespace ascsim::advise {
namespace {

template <class T, std::size_t kCapacity>
using Fixed = boost::container::static_vector<T, kCapacity>;

void require(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), "cannot replay the launch");
}

/// In bytes, by the names that Linux gives them.
std::map<std::string, std::int64_t> memory_in(std::ifstream rollup) {
  std::map<std::string, std::int64_t> bytes;
  std::string name;
  std::getline(rollup, name);
  for (std::int64_t kib = 0; std::getline(rollup, name, ':') >> kib; rollup.ignore(8, '\n'))
    bytes[name] = kib << 10;
  return bytes;
}

std::ifstream rollup_of(pid_t process) {
  return std::ifstream("/proc/" + std::to_string(process) + "/smaps_rollup");
}

constexpr std::size_t kMaxHeld = 32;

// As shares of the program's own memory. The snapshot of the last launch, and one replay, can each take as
// much as the program, and are always allowed.
constexpr double kEarlierSnapshots = 0.3;
constexpr double kSnapshotsAndReplays = 1.3;

}  // namespace

struct ForkReplayer::Board {
  struct PackedProblem {
    Problem problem;
    Frames site;
    Frames first;
  };
  struct Slot {
    Fixed<Edit, kMaxEdits> edits;
    LaunchResult result;
    std::uint64_t results;
    std::int64_t bytes;  // of memory that the replay had to itself
    std::uint64_t issued;
    std::uint64_t inserted;
    Fixed<PackedProblem, 512> problems;
  };

  Fixed<std::uint64_t, 1 << 16> automatic;
  std::size_t trials;
  std::size_t at_once;
  Rules rules;
  rlim_t seconds;
  Slot slots[32];
};

ForkReplayer::ForkReplayer() : process_(getpid()) {
  void* shared = mmap(nullptr, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  require(shared != MAP_FAILED);
  board_ = new (shared) Board;
}

ForkReplayer::~ForkReplayer() {
  release();
  munmap(board_, sizeof(Board));
}

void ForkReplayer::release() {
  if (newest_.process > 0) snapshots_.push_back(std::exchange(newest_, {}));
  if (getpid() == process_) std::ranges::for_each(snapshots_, dismiss);
  snapshots_.clear();
}

ForkReplayer::Usage ForkReplayer::usage() const {
  auto own = memory_in(rollup_of(process_));
  std::int64_t together = own["Pss_Anon"];
  for (const Snapshot& snapshot : snapshots_) together += memory_in(rollup_of(snapshot.process))["Pss_Anon"];
  return {own["Rss"], together - own["Anonymous"]};
}

bool ForkReplayer::full() const {
  if (held() == 0) return false;
  const Usage now = usage();
  return held() == kMaxHeld ||
         static_cast<double>(now.snapshots) >= kEarlierSnapshots * static_cast<double>(now.own);
}

std::int64_t ForkReplayer::total(const CyclesBySignature& cycles) const {
  std::int64_t sum = 0;
  for (const auto& [signature, each] : cycles) sum += each * launches_.at(signature);
  return sum;
}

void ForkReplayer::dismiss(const Snapshot& snapshot) {
  kill(snapshot.process, SIGKILL);
  waitpid(snapshot.process, nullptr, 0);
  close(snapshot.socket);
}

void ForkReplayer::snapshot(const std::function<Replay()>& launch) {
  int ends[2];
  require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0);
  std::fflush(nullptr);
  newest_ = {fork(), ends[0]};
  require(newest_.process >= 0);
  if (newest_.process == 0) serve(ends[1], launch);
  close(ends[1]);
  launched_ = std::chrono::steady_clock::now();
}

void ForkReplayer::keep(std::uint64_t signature) {
  Snapshot snapshot = std::exchange(newest_, {});
  if (launches_[signature]++ != 0) return dismiss(snapshot);
  snapshot.signature = signature;
  snapshot.took = std::chrono::steady_clock::now() - launched_;
  snapshots_.push_back(snapshot);
}

void ForkReplayer::serve(int socket, const std::function<Replay()>& launch) {
  // It keeps none of the program's files and pipes open.
  socket = dup2(socket, STDERR_FILENO + 1);
  leave_the_program(socket);

  for (char go = 0; read(socket, &go, 1) == 1;) {
    for (std::size_t slot = 0; slot < board_->trials; ++slot) {
      if (slot >= board_->at_once) wait(nullptr);
      if (fork() == 0) replay(slot, launch);
    }
    while (wait(nullptr) > 0) {
    }
    send(socket, &go, 1, MSG_NOSIGNAL);
  }
  _exit(0);
}

void ForkReplayer::replay(std::size_t number, const std::function<Replay()>& launch) {
  std::ifstream rollup = rollup_of(getpid());
  limit_replay(board_->seconds);

  Simulation& simulation = *Simulation::current();
  simulation.checker()->policy() = {.every_pair = true,
                                    .documented_only = board_->rules == Rules::documented};
  Results results;
  simulation.observers().add(results);
  Board::Slot& slot = board_->slots[number];
  Editor editor({slot.edits.data(), slot.edits.size()}, {board_->automatic.data(), board_->automatic.size()});
  simulation.editor = &editor;
  const Replay replay = launch();
  slot.results = results.value();
  slot.bytes = memory_in(std::move(rollup))["Private_Dirty"];
  slot.issued = editor.issued();
  slot.inserted = editor.inserted();
  for (const Finding& finding : replay.findings) {
    if (finding.severity != Severity::error) continue;
    if (slot.problems.size() == slot.problems.capacity()) _exit(0);
    slot.problems.push_back({{finding.kind, 0, finding.count, finding.race},
                             pack(finding.site),
                             pack(finding.race ? finding.race->first.site : 0)});
  }
  slot.result = replay.result;
  _exit(0);
}

std::vector<Outcome> ForkReplayer::run(const std::vector<Trial>& trials,
                                       const std::set<std::uint64_t>& automatic, Rules rules) {
  std::vector<Outcome> outcomes(trials.size());
  board_->automatic.assign(automatic.begin(), automatic.end());
  board_->rules = rules;
  const Usage now = trials.size() > 1 ? usage() : Usage{};
  const auto room =
      static_cast<std::int64_t>(kSnapshotsAndReplays * static_cast<double>(now.own)) - now.snapshots;
  const std::int64_t processors = std::max(1U, std::thread::hardware_concurrency());
  for (std::size_t first = 0; first < trials.size(); first += std::size(board_->slots)) {
    board_->trials = std::min(trials.size() - first, std::size(board_->slots));
    const std::span slots(board_->slots, board_->trials);
    for (Snapshot& snapshot : snapshots_) {
      for (std::size_t i = 0; i < slots.size(); ++i) {
        slots[i].edits.assign(trials[first + i].begin(), trials[first + i].end());
        slots[i].result = {};
        slots[i].bytes = 0;
        slots[i].problems.clear();
      }
      board_->seconds = 2 + std::chrono::duration_cast<std::chrono::seconds>(20 * snapshot.took).count();
      board_->at_once = snapshot.replay_bytes == 0
                            ? 1
                            : std::clamp<std::int64_t>(room / snapshot.replay_bytes, 1, processors);
      char go = 0;
      require(send(snapshot.socket, &go, 1, MSG_NOSIGNAL) == 1 && read(snapshot.socket, &go, 1) == 1);

      for (std::size_t i = 0; i < slots.size(); ++i) {
        Outcome& outcome = outcomes[first + i];
        outcome.finished = outcome.finished && slots[i].result.finished;
        outcome.each[snapshot.signature] = static_cast<std::int64_t>(slots[i].result.cycles);
        outcome.results += slots[i].results;
        snapshot.replay_bytes = std::max(snapshot.replay_bytes, slots[i].bytes);
        outcome.issued += slots[i].issued;
        outcome.inserted += slots[i].inserted;
        for (const Board::PackedProblem& packed : slots[i].problems) {
          Problem& problem = outcome.problems.emplace_back(packed.problem);
          problem.site = unpack(packed.site);
          problem.launch = snapshot.signature;
          if (!problem.race) continue;
          problem.race->first.site = unpack(packed.first);
          problem.race->second.site = problem.site;
        }
      }
    }
  }
  for (Outcome& outcome : outcomes) outcome.cycles = total(outcome.each);
  return outcomes;
}

}  // namespace ascsim::advise
