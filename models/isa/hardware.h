// What the running core's architecture has, and the guard of the calls that only some architectures have.
#pragma once

#include "models/isa/constraint.h"
#include "models/isa/issuer.h"
#include "models/machine/capabilities.h"

namespace ascsim::isa {

inline const Capabilities& hardware() { return capabilities(issuer().state.arch); }

/// The finding for a call that the architecture lacks. In the texts, {call} stands for the call, {here} for
/// this architecture and {there} for one that has it.
struct Refusal {
  const Constraint* rule = nullptr;  // without one, the run stops
  const char* message = "{call} does not exist on {here}";
  const char* fix = "";
};

/// For a call that has no rule of its own.
extern const Refusal kNoSuchCall;

[[gnu::cold]] void refuse(Capability needed, const char* api, const char* form, const Refusal& refusal);

/// Reports the call, or if there is a `form` the call with that form, unless the core has what it needs.
inline void require(Capability needed, const char* api, const Refusal& refusal = kNoSuchCall,
                    const char* form = nullptr) {
  if (!(hardware().*needed)) refuse(needed, api, form, refusal);
}

}  // namespace ascsim::isa
