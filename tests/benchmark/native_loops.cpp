#include <cmath>

#include "tests/benchmark/baselines.h"

namespace ascsim::speed {

#if defined(__FLT16_MAX__)
using Half = _Float16;
#else
using Half = __fp16;
#endif

void native_add(float* z, const float* x, const float* y, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) z[i] = x[i] + y[i];
}

void native_half_add(void* z, const void* x, const void* y, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i)
    static_cast<Half*>(z)[i] = static_cast<const Half*>(x)[i] + static_cast<const Half*>(y)[i];
}

void native_exp(float* z, const float* x, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) z[i] = std::exp(x[i]);
}

}  // namespace ascsim::speed
