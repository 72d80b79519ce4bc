// Running one faulting instruction with its page open.
#include "sim/acl/single_step.h"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>

namespace ascsim::acl {
namespace {

char* pages = nullptr;
const std::size_t kPage = sysconf(_SC_PAGESIZE);
volatile int faults = 0;
volatile int traps = 0;

void on_signal(int signal, siginfo_t* info, void* context) {
  end_step(context);
  if (signal == SIGTRAP) {
    traps = traps + 1;
    mprotect(pages, 2 * kPage, PROT_NONE);
    return;
  }
  faults = faults + 1;
  mprotect(pages + (static_cast<char*>(info->si_addr) - pages) / kPage * kPage, kPage,
           PROT_READ | PROT_WRITE);
  if (!begin_step(context)) _exit(2);
}

[[noreturn]] void touch_closed_pages() {
  pages = static_cast<char*>(mmap(nullptr, 2 * kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  struct sigaction action {};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO;
  for (const int signal : {SIGSEGV, SIGTRAP}) sigaction(signal, &action, nullptr);

  volatile int* const values = reinterpret_cast<int*>(pages);
  for (int i = 0; i < 10; ++i) values[i] = i;
  int sum = 0;
  for (int i = 0; i < 10; ++i) sum += values[i];
  struct [[gnu::packed]] Loose {
    volatile std::uint64_t value;
  };
  reinterpret_cast<Loose*>(pages + kPage - 4)->value = 7ULL << 32;
  sum += values[kPage / sizeof(int)];
  std::fprintf(stderr, "%d faults, %d traps, sum %d", faults, traps, sum);
  _exit(0);
}

TEST(SingleStep, EachAccessRunsOnceAndTrapsOnceEvenAcrossTwoPages) {
  EXPECT_EXIT(touch_closed_pages(), testing::ExitedWithCode(0), "23 faults, 22 traps, sum 52");
}

}  // namespace
}  // namespace ascsim::acl
