#pragma once

float SumInAnotherFile(const float* values, int count);
float LargestInAnotherFile(const float* values, int count);

[[gnu::noinline]] inline float InAHeader(const float* values, int count) {
  float sum = 0;
  for (int i = 0; i < count; ++i) sum += values[i];
  return sum;
}

float MedianInAnotherFile(const float* values, int count);
float CountInAnotherFile(const float* values, int how);

inline float Overloaded(const float* values);
inline float Overloaded(const float* values, int at) { return values[at]; }
[[gnu::noinline]] inline float Overloaded(const float* values) { return values[3]; }
