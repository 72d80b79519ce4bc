#include "models/global_memory.h"

#include <algorithm>

namespace ascsim {

GlobalMemory::GlobalMemory(const sc_core::sc_module_name& name, const RunContext& context)
    : sc_module(name),
      cycles_per_byte_(context.spec.clock_mhz / (context.spec.gm.gigabytes_per_second * 1000)) {}

double GlobalMemory::reserve(double time, std::uint64_t bytes) {
  free_at_ = std::max(free_at_, time) + static_cast<double>(bytes) * cycles_per_byte_;
  return free_at_;
}

}  // namespace ascsim
