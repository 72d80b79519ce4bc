#include "sim/process/second_look.h"

#include <sys/mman.h>
#include <sys/wait.h>

#include <boost/static_string.hpp>
#include <cerrno>
#include <cstdio>

#include "models/exec/store_audit.h"
#include "sim/process/replay_process.h"

namespace ascsim {
namespace {

using Text = boost::static_string<1000>;

struct Packed {
  Kind kind;
  Severity severity;
  Frames site;
  Frames note_site;
  Text message;
  Text note;
  Text fix;
};
struct Board {
  boost::container::static_vector<Packed, 64> findings;
  bool is_complete = false;
};

Text cut(const std::string& text) { return text.substr(0, Text::static_capacity).c_str(); }

}  // namespace

std::optional<std::vector<Finding>> second_look(Simulation& simulation, std::chrono::duration<double> took,
                                                const std::function<std::vector<Finding>()>& replay) {
  void* const shared =
      mmap(nullptr, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) return std::nullopt;
  Board& board = *new (shared) Board;
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    leave_the_program(STDERR_FILENO);
    limit_replay(static_cast<rlim_t>(30 + 100 * took.count()));
    simulation.audit().undo();
    simulation.rewind_caches();
    for (const Finding& each : replay()) {
      if (board.findings.size() == board.findings.capacity()) break;
      const Note note = each.notes.empty() ? Note{} : each.notes[0];
      board.findings.push_back({each.kind, each.severity, pack(each.site), pack(note.site), cut(each.message),
                                cut(note.text), cut(each.fix)});
    }
    board.is_complete = true;
    _exit(0);
  }
  while (child > 0 && waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
  std::vector<Finding> findings;
  for (const Packed& each : board.findings) {
    findings.push_back({.kind = each.kind,
                        .severity = each.severity,
                        .site = unpack(each.site),
                        .message = each.message.c_str(),
                        .fix = each.fix.c_str()});
    if (!each.note.empty()) findings.back().notes.push_back({unpack(each.note_site), each.note.c_str()});
  }
  const bool is_complete = board.is_complete;
  munmap(shared, sizeof(Board));
  return is_complete ? std::optional(findings) : std::nullopt;
}

}  // namespace ascsim
