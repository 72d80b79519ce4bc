#include "tools/support/parallel.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

#include "traces/text.h"

namespace ascsim::tools {

int cpu_count() { return static_cast<int>(std::max(1U, std::thread::hardware_concurrency())); }

void run_in_parallel(std::size_t count, int jobs, const char* things,
                     const std::function<void(std::size_t)>& work) {
  const bool terminal = traces::stderr_is_terminal();
  std::atomic<std::size_t> taken = 0;
  std::atomic<std::size_t> done = 0;
  const auto worker = [&] {
    for (std::size_t index = taken++; index < count; index = taken++) {
      work(index);
      if (terminal) fmt::print(stderr, "ascsim: {} of {} {} done\r", ++done, count, things);
    }
  };
  std::vector<std::jthread> workers;
  while (workers.size() < std::min<std::size_t>(jobs, count)) workers.emplace_back(worker);
  workers.clear();
  if (terminal) fmt::print(stderr, "\x1b[K");
}

}  // namespace ascsim::tools
