// The scratch space of the SoftMax family, which the kernel and the host must agree on.
#pragma once

#include <cstdint>

#include "ascsim/api/softmax.h"

namespace ascsim::api {

/// A pass over some rows takes `fixed + rows * per_row` bytes. All but the last have a multiple of `granule`.
struct SoftmaxBudget {
  /// `staged`: the rows cannot be worked on where they are, because they are not floats in the ND format.
  SoftmaxBudget(Softmax form, SoftmaxOptions options, std::uint64_t columns, bool staged,
                std::uint32_t data_size);

  std::uint64_t fold_columns;  // what a row's reduction needs beside the row
  std::uint64_t granule;
  std::uint64_t per_row;
  std::uint64_t fixed;
};

}  // namespace ascsim::api
