#include "ascsim/c_api/system.h"

#include <fmt/core.h>

#include "models/isa/hardware.h"
#include "models/isa/vector/extent.h"
#include "sim/library/c_api/scope.h"

namespace ascsim::c_api {
namespace {

constexpr std::uint64_t kCounterMode = 1ULL << 56;
// On dav-2201 the C API may write these bits, and SetCtrlSpr may not.
constexpr std::uint64_t kIntegerSaturation = 1ULL << 53 | 1ULL << 59;

using isa::constrain, isa::Constraint;

const Constraint& kOffsetInUb = constrain(
    {.calls = "asc_get_phy_buf_addr", .rule = "The offset is within UB", .kind = Kind::out_of_bounds});
const Constraint& kNoArrays = constrain(
    {.calls = "asc_get_phy_buf_addr", .rule = "The kernel has no __ubuf__ arrays", .kind = Kind::overlap});

}  // namespace

std::uint64_t control() { return api::read_control(0, 63) | (isa::core().counter_mode ? kCounterMode : 0); }

void set_control(std::uint64_t value) {
  const Scope in({"asc_set_ctrl"});
  isa::CoreState& core = isa::core();
  isa::set_counter_mode((value & kCounterMode) != 0);
  core.ctrl ^= (value ^ control()) & kIntegerSaturation;
  api::write_whole_control(value & ~kCounterMode);
}

void initialise() {
  api::reset_core_state();
  reset_loops();
}

std::uint64_t ub_address(std::uint64_t offset) {
  const isa::CoreState& core = isa::core();
  if (offset > core.ub_physical_bytes)
    breach(kOffsetInUb, fmt::format("asc_get_phy_buf_addr: offset is {}, but UB has {} bytes", offset,
                                    core.ub_physical_bytes));
  if (core.ub_static_bytes != 0) {
    breach(kNoArrays,
           "asc_get_phy_buf_addr is used beside __ubuf__ arrays, whose places the compiler chooses",
           "take all UB in one of the two ways");
  }
  return reinterpret_cast<std::uintptr_t>(isa::ub_pointer(isa::UbRef::at(0))) + offset;
}

void clean_ub_lines() {
  isa::require(&Capabilities::cleans_ub_lines, "asc_dcci_entire_ub");
  api::clean_cache(nullptr, true, CACHELINE_UB);
}

void await_pipe(CallInfo call, pipe_t pipe, int id) {
  // One statement holds both ends of the flag, so `advise` could not edit either.
  const isa::LibraryCall part(call.name);
  api::raise_flag({pipe, PIPE_S}, id);
  api::await_flag({pipe, PIPE_S}, id);
}

void lock(pipe_t pipe, int id, ascMutexExecuteMode mode) {
  const Scope in({"asc_lock"}, &Capabilities::mutexes);
  if (mode != ASC_LOCK_BLOCK) api::not_modelled("asc_lock with ASC_LOCK_NON_BLOCK");
  api::lock_mutex(pipe, id);
}

void unlock(pipe_t pipe, int id, ascMutexExecuteMode mode) {
  const Scope in({"asc_unlock"}, &Capabilities::mutexes);
  if (mode != ASC_LOCK_BLOCK) api::not_modelled("asc_unlock with ASC_LOCK_NON_BLOCK");
  api::unlock_mutex(pipe, id);
}

}  // namespace ascsim::c_api
