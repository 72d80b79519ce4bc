// A plain C++ file whose functions the kernel of helpers.asc calls.
#include "helpers.h"

#include <algorithm>

float SumInAnotherFile(const float* values, int count) {
  float sum = 0;
  for (int i = 0; i < count; ++i) sum += values[i];
  return sum;
}

float LargestInAnotherFile(const float* values, int count) {
  return *std::max_element(values, values + count);
}

// The linker meets this file's copy of the header's function first.
float (*host_copy)(const float*, int) = InAHeader;
