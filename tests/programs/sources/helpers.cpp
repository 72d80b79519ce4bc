// A plain C++ file whose functions the kernel of helpers.asc calls.
#include "helpers.h"

#include <algorithm>
#include <set>
#include <string>
#include <vector>

float SumInAnotherFile(const float* values, int count) {
  float sum = 0;
  for (int i = 0; i < count; ++i) sum += values[i];
  return sum;
}

float LargestInAnotherFile(const float* values, int count) {
  return *std::max_element(values, values + count);
}

float MedianInAnotherFile(const float* values, int count) {
  std::vector<float> sorted(values, values + count);
  std::sort(sorted.begin(), sorted.end());
  return sorted[count / 2];
}

float CountInAnotherFile(const float* values, int how) {
  std::vector<float> list;
  std::set<float> kinds;
  float* const spare = new float[1];
  if (how == 0) list.push_back(values[0]);
  if (how == 1) kinds.insert(values[0]);
  const std::size_t letters = how == 2 ? std::string(reinterpret_cast<const char*>(values), 40).size() : 0;
  delete[] spare;
  return list.size() + kinds.size() + letters;
}

// No header declares it, and this file uses it too.
float Undeclared(const float* values) { return values[0]; }
float UsedHere() {
  const float one = 1;
  return Undeclared(&one);
}
