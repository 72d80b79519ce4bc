// What host code may do with device memory, and what the checker knows of it.
#pragma once

#include <cstddef>
#include <vector>

#include "models/support/region.h"

namespace ascsim {

/// As aclrtMalloc, but the byte after its last is out of bounds. Null if there is no room.
void* allocate_unpadded(std::size_t bytes);
/// Fills it with garbage, and leaves it unwritten.
void poison_gm(void* device, std::size_t bytes);
/// The parts that nothing has written, counted from `device`. None if the checks are off.
std::vector<Range> unwritten_gm(const void* device, std::size_t bytes);

/// Host code is about to touch `address`, or has faulted on it. If its pages were closed to the host, this
/// reports that, opens them and returns true.
bool open_for_host(const void* address);

}  // namespace ascsim
