#include "sim/process/replay_process.h"

#include <fcntl.h>

#include <csignal>

namespace ascsim {

Frames pack(Site site) {
  const std::vector<const void*> frames = frames_of(site);
  return {frames.begin(), frames.end()};
}

Site unpack(const Frames& frames) { return site_of({frames.begin(), frames.end()}); }

void leave_the_program(int last_kept) {
  const int nowhere = open("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere, stream);
  closefrom(last_kept + 1);
  for (int signal = 1; signal < NSIG; ++signal) std::signal(signal, SIG_DFL);
  const rlimit no_core_dump{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_dump);
}

void limit_replay(rlim_t seconds) {
  const rlimit time{seconds, seconds};
  setrlimit(RLIMIT_CPU, &time);
  alarm(30 * seconds);  // it may wait for a lock that another thread held at the fork
  // A kernel can save a tensor, and must not replace that file with what a replay computes.
  const rlimit no_files{0, 0};
  setrlimit(RLIMIT_NOFILE, &no_files);
}

}  // namespace ascsim
