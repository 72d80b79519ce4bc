// What every C API function and built-in does around its instruction.
#pragma once

#include "ascsim/c_api/call.h"
#include "models/isa/c_call.h"
#include "models/isa/hardware.h"
#include "models/isa/scalar.h"
#include "sim/library/resources/resources.h"

namespace ascsim::c_api {

/// Names the instructions issued in its scope after the call, and hides them from automatic synchronisation.
class Scope {
 public:
  explicit Scope(CallInfo call, Capability needed = nullptr) : call_(call) {
    isa::name_c_call(call.name);
    if (needed != nullptr && !call.built_in) isa::require(needed, call.name);
  }
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

  ~Scope() {
    if (!call_.waits) return;
    // The barrier is not a statement of the user's, so `advise` must not offer to remove it.
    const isa::LibraryCall part(call_.name);
    isa::issue(isa::Sync::barrier_all());
  }

  isa::UbRef ub(const void* pointer) const { return isa::UbRef::at(isa::ub_target(pointer, call_.name)); }

 private:
  CallInfo call_;
  isa::WithoutAutoSync hidden_;
};

/// Forgets the loops that `asc_set_gm2ub_loop_size` and its like set.
void reset_loops();

}  // namespace ascsim::c_api
