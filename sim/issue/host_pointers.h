// Pointers into the host's memory that reach a kernel. On a chip they lead nowhere.
#pragma once

#include <cstddef>

namespace ascsim {

/// Looks for such pointers in a kernel's arguments, or in a small copy to the device.
void note_host_pointers(const void* data, std::size_t bytes);
/// The calling thread is about to launch, with the arguments at `arguments`.
void note_launching_thread(const void* arguments, std::size_t bytes);

/// For an address that is not in UB, GM or the kernel's own stack. Constants and the state that our own
/// headers keep are elsewhere too, so only the host's stack, page-locked memory and whatever lies behind a
/// noted pointer count.
bool is_host_memory(const void* address);

}  // namespace ascsim
