#include "traces/progress.h"

#include <fmt/core.h>

#include <cstdio>

#include "traces/text.h"

namespace ascsim::traces {

Progress::Progress() : terminal_(stderr_is_terminal()) {}

void Progress::show(std::uint64_t launch, Cycles now) {
  work_ = 0;
  if (!terminal_) return;
  const auto time = std::chrono::steady_clock::now();
  if (time < next_) return;
  next_ = time + std::chrono::milliseconds(250);
  const auto seconds = std::chrono::duration_cast<std::chrono::seconds>(time - began_).count();
  std::fputs(fmt::format("ascsim: launch {}, cycle {}, {} s\x1b[K\r", launch, grouped(now), seconds).c_str(),
             stderr);
  visible_ = true;
  ++shown_in_launch_;
}

void Progress::end_launch(std::uint64_t launch, Cycles now) {
  if (shown_in_launch_ > 1) clear();
  if (add_work(kWorkPerLook / 16)) show(launch, now);
  shown_in_launch_ = 0;
}

void Progress::clear() {
  if (visible_) std::fputs("\x1b[K", stderr);
  visible_ = false;
}

}  // namespace ascsim::traces
