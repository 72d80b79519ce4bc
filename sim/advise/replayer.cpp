#include "sim/advise/replayer.h"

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
#include <new>
#include <system_error>
#include <thread>

namespace ascsim::advise {
namespace {

template <class T, std::size_t kCapacity>
using Fixed = boost::container::static_vector<T, kCapacity>;

/// Site numbers differ between processes; return addresses do not.
using Frames = Fixed<const void*, kMaxFrames>;

Frames pack(Site site) {
  const std::vector<const void*> frames = frames_of(site);
  return {frames.begin(), frames.end()};
}

Site unpack(const Frames& frames) { return site_of({frames.begin(), frames.end()}); }

void require(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), "cannot replay the launch");
}

}  // namespace

struct Replayer::Board {
  struct PackedProblem {
    Problem problem;
    Frames site;
    Frames first;
  };
  struct Slot {
    Fixed<Edit, kMaxEdits> edits;
    LaunchResult result;
    std::uint64_t issued;
    std::uint64_t inserted;
    Fixed<PackedProblem, 64> problems;
  };

  Fixed<std::uint64_t, 1 << 16> automatic;
  std::size_t trials;
  rlim_t seconds;  // of processor time, for a replay whose corrupted data makes it spin
  Slot slots[32];
};

Replayer::Replayer() {
  void* shared = mmap(nullptr, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  require(shared != MAP_FAILED);
  board_ = new (shared) Board;
}

Replayer::~Replayer() {
  std::ranges::for_each(snapshots_, dismiss);
  munmap(board_, sizeof(Board));
}

void Replayer::dismiss(const Snapshot& snapshot) {
  kill(snapshot.process, SIGKILL);
  waitpid(snapshot.process, nullptr, 0);
  close(snapshot.socket);
}

void Replayer::snapshot(const std::function<Replay()>& launch) {
  int ends[2];
  require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0);
  std::fflush(nullptr);
  newest_ = {fork(), ends[0]};
  require(newest_.process >= 0);
  if (newest_.process == 0) {
    close(ends[0]);
    serve(ends[1], launch);
  }
  close(ends[1]);
  launched_ = std::chrono::steady_clock::now();
}

void Replayer::keep(std::uint64_t signature) {
  const auto twin = std::ranges::find(snapshots_, signature, &Snapshot::signature);
  if (twin == snapshots_.end() && snapshots_.size() < kMaxLaunches) {
    snapshots_.push_back(
        {newest_.process, newest_.socket, signature, 1, std::chrono::steady_clock::now() - launched_});
    return;
  }
  twin == snapshots_.end() ? void(++left_out_) : void(++twin->launches);
  dismiss(newest_);
}

void Replayer::serve(int socket, const std::function<Replay()>& launch) {
  const int nowhere = open("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere, stream);
  for (int signal = 1; signal < NSIG; ++signal) std::signal(signal, SIG_DFL);
  const rlimit no_core_dump{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_dump);

  const std::size_t processors = std::max(1U, std::thread::hardware_concurrency());
  for (char go = 0; read(socket, &go, 1) == 1;) {
    for (std::size_t slot = 0; slot < board_->trials; ++slot) {
      if (slot >= processors) wait(nullptr);
      if (fork() == 0) replay(slot, launch);
    }
    while (wait(nullptr) > 0) {
    }
    send(socket, &go, 1, MSG_NOSIGNAL);
  }
  _exit(0);
}

void Replayer::replay(std::size_t number, const std::function<Replay()>& launch) {
  const rlimit time{board_->seconds, board_->seconds};
  setrlimit(RLIMIT_CPU, &time);
  Board::Slot& slot = board_->slots[number];
  Editor editor({slot.edits.data(), slot.edits.size()}, {board_->automatic.data(), board_->automatic.size()});
  isa::SyncEditor::active = &editor;
  const Replay replay = launch();
  slot.issued = editor.issued();
  slot.inserted = editor.inserted();
  for (const Finding& finding : replay.findings) {
    if (finding.severity != Severity::error) continue;
    if (slot.problems.size() == slot.problems.capacity()) _exit(0);
    slot.problems.push_back({{finding.kind, 0, finding.count + finding.notes.size(), finding.race},
                             pack(finding.site),
                             pack(finding.race ? finding.race->first.site : 0)});
  }
  slot.result = replay.result;
  _exit(0);
}

std::vector<Outcome> Replayer::run(const std::vector<Trial>& trials,
                                   const std::set<std::uint64_t>& automatic) {
  std::vector<Outcome> outcomes(trials.size());
  board_->automatic.assign(automatic.begin(), automatic.end());
  for (std::size_t first = 0; first < trials.size(); first += std::size(board_->slots)) {
    board_->trials = std::min(trials.size() - first, std::size(board_->slots));
    const std::span slots(board_->slots, board_->trials);
    for (const Snapshot& snapshot : snapshots_) {
      for (std::size_t i = 0; i < slots.size(); ++i) {
        slots[i].edits.assign(trials[first + i].begin(), trials[first + i].end());
        slots[i].result = {};
        slots[i].problems.clear();
      }
      board_->seconds = 2 + std::chrono::duration_cast<std::chrono::seconds>(20 * snapshot.took).count();
      char go = 0;
      require(send(snapshot.socket, &go, 1, MSG_NOSIGNAL) == 1 && read(snapshot.socket, &go, 1) == 1);

      for (std::size_t i = 0; i < slots.size(); ++i) {
        Outcome& outcome = outcomes[first + i];
        outcome.finished = outcome.finished && slots[i].result.finished;
        outcome.cycles += static_cast<std::int64_t>(slots[i].result.cycles) * snapshot.launches;
        outcome.issued += slots[i].issued;
        outcome.inserted += slots[i].inserted;
        for (const Board::PackedProblem& packed : slots[i].problems) {
          Problem& problem = outcome.problems.emplace_back(packed.problem);
          problem.site = unpack(packed.site);
          if (!problem.race) continue;
          problem.race->first.site = unpack(packed.first);
          problem.race->second.site = problem.site;
        }
      }
    }
  }
  return outcomes;
}

}  // namespace ascsim::advise
