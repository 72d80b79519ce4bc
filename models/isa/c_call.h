// The name of the C API function whose instruction is being issued, for findings and traces.
#pragma once

#include "models/isa/issuer.h"

namespace ascsim::isa {

struct CCallName {
  const char* text = nullptr;
};

/// The name holds until the enclosing `WithoutAutoSync` ends.
inline void name_c_call(const char* api) { block_local<CCallName>().text = api; }

/// Null outside such a call.
inline const char* c_call() {
  const bool inside = Issuer::running != nullptr && Issuer::running->hidden_from_compiler;
  return inside ? block_local<CCallName>().text : nullptr;
}

}  // namespace ascsim::isa
