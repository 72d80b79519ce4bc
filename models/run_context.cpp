#include "models/run_context.h"

#include <systemc>

namespace ascsim {

// One unit of SystemC time is one core cycle.
Cycles RunContext::now() const { return sc_core::sc_get_curr_simcontext()->time_stamp().value() - origin; }

}  // namespace ascsim
