// How a signal handler watches a launch and asks it to stop.
#pragma once

#include <csignal>
#include <cstdint>

namespace ascsim::supervision {

/// Rises with every instruction and scalar write, on any core: a kernel that only polls leaves it alone.
inline std::uint64_t work_done = 0;

/// Once it is not 0, the next call from a kernel runs `on_stop_request`.
inline volatile std::sig_atomic_t stop_request = 0;
inline void (*on_stop_request)() = nullptr;

}  // namespace ascsim::supervision
