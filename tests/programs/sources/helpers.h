#pragma once

float SumInAnotherFile(const float* values, int count);
float LargestInAnotherFile(const float* values, int count);

[[gnu::noinline]] inline float InAHeader(const float* values, int count) {
  float sum = 0;
  for (int i = 0; i < count; ++i) sum += values[i];
  return sum;
}
