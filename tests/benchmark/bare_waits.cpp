#include <systemc>

#include "tests/benchmark/baselines.h"

// SystemC's own main() wants this; Google Benchmark has the real one.
extern "C" int sc_main(int /*argc*/, char** /*argv*/) { return 1; }

namespace ascsim::speed {
namespace {

struct Waiters : sc_core::sc_module {
  SC_HAS_PROCESS(Waiters);
  explicit Waiters(const sc_core::sc_module_name& name) : sc_module(name) {
    for (int i = 0; i < 192; ++i) {
      declare_thread_process(handle, sc_core::sc_gen_unique_name("thread"), SC_CURRENT_USER_MODULE, run);
    }
  }

  void run() {
    for (;; ++calls) wait(cycle);
  }

  const sc_core::sc_time cycle{1, sc_core::SC_NS};
  std::size_t calls = 0;
};

}  // namespace

std::size_t bare_waits(std::size_t rounds) {
  static auto* const waiters = new Waiters("waiters");
  waiters->calls = 0;
  sc_core::sc_start(waiters->cycle * static_cast<double>(rounds));
  return waiters->calls;
}

}  // namespace ascsim::speed
