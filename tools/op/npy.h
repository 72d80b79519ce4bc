// NumPy's .npy format: versions 1 to 3, either byte order, C or Fortran order.
#pragma once

#include <cstdio>
#include <string>

#include "tools/op/array.h"

namespace ascsim::op {

struct NpyHeader {
  std::string descr;
  bool fortran_order = false;
  Shape shape;
};

/// These two throw with what is wrong with the file.
NpyHeader read_npy_header(std::FILE* file);
/// Fills `array`, which has the header's shape, in row-major order and little-endian.
void read_npy_data(std::FILE* file, const NpyHeader& header, Array& array);

}  // namespace ascsim::op
