// The architectures that host code tells apart.
#pragma once

#include <cstdint>

// clang-format off
enum class NpuArch : std::uint32_t {
  DAV_1001 = 1001, DAV_1002, DAV_1003, DAV_1004, DAV_2002 = 2002, DAV_2003, DAV_2004, DAV_2102 = 2102, DAV_2103,
  DAV_2104, DAV_2201 = 2201, DAV_3002 = 3002, DAV_3003, DAV_3004, DAV_3102 = 3102, DAV_3113 = 3113,
  DAV_3505 = 3505, DAV_3510 = 3510, DAV_5102 = 5102, DAV_RESV = 0xffff
};
// clang-format on
