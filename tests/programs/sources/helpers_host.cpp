// Host code alone. It is linked first, so the linker meets these copies of what the kernel uses too.
#include <algorithm>
#include <functional>

#include "helpers.h"

float (*host_copy)(const float*, int) = InAHeader;
float (*host_overload)(const float*) = Overloaded;

[[gnu::used]] static void SortOnTheHost(float* values, int count) {
  std::sort(values, values + count, std::greater<float>());
  std::make_heap(values, values + count);
}
