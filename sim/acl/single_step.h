// Lets a thread run the one instruction that has faulted, and then trap. Each function takes the context that
// a signal handler got.
#pragma once

namespace ascsim::acl {

bool fault_is_write(const void* context);
/// False if this instruction cannot be run alone.
bool begin_step(void* context);
/// For the SIGTRAP that follows, or a second fault of the instruction. Does nothing outside a step.
void end_step(void* context);

}  // namespace ascsim::acl
