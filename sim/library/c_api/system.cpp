#include "ascsim/c_api/system.h"

#include "sim/library/c_api/scope.h"

namespace ascsim::c_api {
namespace {

constexpr std::uint64_t kCounterMode = 1ULL << 56;
// On dav-2201 the C API may write these bits, and SetCtrlSpr may not.
constexpr std::uint64_t kIntegerSaturation = 1ULL << 53 | 1ULL << 59;

}  // namespace

std::uint64_t control() { return api::read_control(0, 63) | (isa::core().counter_mode ? kCounterMode : 0); }

void set_control(std::uint64_t value) {
  const Scope in({"asc_set_ctrl"});
  isa::CoreState& core = isa::core();
  core.counter_mode = (value & kCounterMode) != 0;
  core.ctrl ^= (value ^ control()) & kIntegerSaturation;
  api::write_whole_control(value & ~kCounterMode);
}

void initialise() {
  api::reset_core_state();
  reset_loops();
}

void await_pipe(Call call, pipe_t pipe, int id) {
  // One statement holds both ends of the flag, so `advise` could not edit either.
  const isa::LibraryCall part(call.name);
  api::raise_flag({pipe, PIPE_S}, id);
  api::await_flag({pipe, PIPE_S}, id);
}

void lock(pipe_t pipe, int id, ascMutexExecuteMode mode) {
  const Scope in({"asc_lock"}, Arch::dav_3510);
  if (mode != ASC_LOCK_BLOCK) api::not_modelled("asc_lock with ASC_LOCK_NON_BLOCK");
  api::lock_mutex(pipe, id);
}

void unlock(pipe_t pipe, int id, ascMutexExecuteMode mode) {
  const Scope in({"asc_unlock"}, Arch::dav_3510);
  if (mode != ASC_LOCK_BLOCK) api::not_modelled("asc_unlock with ASC_LOCK_NON_BLOCK");
  api::unlock_mutex(pipe, id);
}

}  // namespace ascsim::c_api
