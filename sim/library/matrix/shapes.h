// The shapes and types that the calls on matrices get from a tiling, and their host functions from the user.
#pragma once

#include <vector>

#include "graph/tensor.h"
#include "sim/library/compose/call.h"
#include "sim/library/matrix/steps.h"

namespace ascsim::matrix {

/// For the fields of a tiling, which are 0 if the host never filled it in.
void require_tiling(const Rules& call, Count elements, const char* host_function);

struct Size {
  Count rows = 1, columns = 0;
};

/// For the host functions: the extents of a shape of the given rank, or of any rank if that is 0.
std::vector<std::uint32_t> extents(const char* api, const ge::Shape& shape, std::size_t rank = 0);
/// All axes but the last as rows.
Size size_of_shape(const char* api, const ge::Shape& shape);
DType dtype_from(const char* api, ge::DataType type);
/// half or float.
DType float_of_size(const char* api, std::uint32_t bytes);

}  // namespace ascsim::matrix
