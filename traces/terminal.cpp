#include "traces/terminal.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <iostream>

namespace ascsim::traces {

void say(std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
    if (written < 0 && errno != EINTR) return;
    if (written > 0) text.remove_prefix(written);
  }
}

void flush_program_output() {
  for (int tries = 0; ftrylockfile(stdout) != 0; ++tries) {
    if (tries == 100) return;
    usleep(10'000);
  }
  std::cout.flush();
  std::fflush(stdout);
  funlockfile(stdout);
}

bool drop_closed_outputs() {
  const int saved = errno;
  bool dropped = false;
  for (const int output : {STDOUT_FILENO, STDERR_FILENO}) {
    pollfd state{output, POLLOUT, 0};
    if (poll(&state, 1, 0) != 1 || (state.revents & (POLLERR | POLLHUP)) == 0) continue;
    const int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, output);
    close(nowhere);
    dropped = true;
  }
  errno = saved;
  return dropped;
}

}  // namespace ascsim::traces
