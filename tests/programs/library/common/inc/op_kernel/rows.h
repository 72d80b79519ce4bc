#pragma once

#include "kernel_operator.h"

/// Calls `work` with the rows of this block.
template <class Work>
__aicore__ inline void EachRow(uint32_t rows, Work work) {
  for (uint32_t row = AscendC::GetBlockIdx(); row < rows; row += AscendC::GetBlockNum()) work(row);
}
