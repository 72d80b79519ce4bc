// What the benchmark's vector function computes, one element at a time.
#pragma once

inline float polynomial(float x, float y) {
  float sum = x * 0.5F + y;
  sum = sum * x + 0.25F;
  sum = sum * y + 0.125F;
  sum = sum * x - y;
  sum = sum * 0.75F + x;
  sum = sum * y + 1.5F;
  sum = sum * x - y;
  sum = sum * 0.375F + x;
  sum = sum * y + 2.5F;
  sum = sum * x - y;
  return sum * 0.625F + x;
}
