// Many independent runs at once.
#pragma once

#include <cstddef>
#include <functional>

namespace ascsim::tools {

int cpu_count();

/// Calls `work` with each number below `count`, `jobs` at a time. A terminal shows how many `things` are
/// done.
void run_in_parallel(std::size_t count, int jobs, const char* things,
                     const std::function<void(std::size_t)>& work);

}  // namespace ascsim::tools
