#include "sim/acl/single_step.h"

#include <sys/mman.h>
#include <ucontext.h>

#include <csignal>
#include <cstdint>

namespace ascsim::acl {

#if defined(__x86_64__)

namespace {
constexpr greg_t kTrapFlag = 0x100;
greg_t& flags(void* context) { return static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_EFL]; }
}  // namespace

bool fault_is_write(const void* context) {
  return (static_cast<const ucontext_t*>(context)->uc_mcontext.gregs[REG_ERR] & 2) != 0;
}

bool begin_step(void* context) {
  flags(context) |= kTrapFlag;
  return true;
}

void end_step(void* context) { flags(context) &= ~kTrapFlag; }

#elif defined(__aarch64__)

// Only the operating system can step here, so a copy of the instruction runs, with a breakpoint behind it.
namespace {

constexpr std::uint32_t kBreakpoint = 0xD420'0000;

struct Detour {
  std::uint32_t* const code = static_cast<std::uint32_t*>(mmap(
      nullptr, 2 * sizeof *code, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  std::uintptr_t from = 0;

  ~Detour() { munmap(code, 2 * sizeof *code); }
};
thread_local Detour detour;

auto& pc(void* context) { return static_cast<ucontext_t*>(context)->uc_mcontext.pc; }

/// A signal between an exclusive load and its store makes the pair start again, for ever.
bool is_exclusive(std::uint32_t instruction) { return (instruction & 0x3F80'0000) == 0x0800'0000; }

}  // namespace

bool fault_is_write(const void* context) {
  const unsigned char* at = static_cast<const ucontext_t*>(context)->uc_mcontext.__reserved;
  for (const esr_context* record; (record = reinterpret_cast<const esr_context*>(at))->head.size != 0;
       at += record->head.size) {
    if (record->head.magic == ESR_MAGIC) return (record->esr >> 6 & 1) != 0;
  }
  return true;
}

bool begin_step(void* context) {
  const std::uint32_t instruction = *reinterpret_cast<const std::uint32_t*>(pc(context));
  if (detour.code == MAP_FAILED || is_exclusive(instruction)) return false;
  detour.code[0] = instruction;
  detour.code[1] = kBreakpoint;
  __builtin___clear_cache(detour.code, detour.code + 2);
  detour.from = pc(context);
  pc(context) = reinterpret_cast<std::uintptr_t>(detour.code);
  return true;
}

void end_step(void* context) {
  const std::uintptr_t done = pc(context) - reinterpret_cast<std::uintptr_t>(detour.code);
  if (done <= sizeof *detour.code) pc(context) = detour.from + done;
}

#else
#error "ascsim runs on x86-64 and aarch64"
#endif

}  // namespace ascsim::acl
