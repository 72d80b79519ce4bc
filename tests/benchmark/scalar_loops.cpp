#include "tests/benchmark/baselines.h"
#include "tests/benchmark/workloads/polynomial.h"

namespace ascsim::speed {

void scalar_polynomial(float* z, const float* x, const float* y, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) z[i] = polynomial(x[i], y[i]);
}

}  // namespace ascsim::speed
