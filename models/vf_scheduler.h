// Times the register instructions of a VF with a scoreboard, without a SystemC event for any of them.
#pragma once

#include "models/isa/vector_function.h"
#include "models/run_context.h"
#include "models/vf_register_file.h"

namespace ascsim {

/// Sets `start` and `end` of every instruction. Returns the cycles from launch to the end of the drain.
Cycles schedule(isa::VectorFunction& function, const ChipSpec& chip, VfRegisterFile& registers,
                Jitter& jitter);

}  // namespace ascsim
