#pragma once

#include <cstdint>

struct PickTiling {
  uint32_t picks;
  uint32_t columns;
  float factor;
};
