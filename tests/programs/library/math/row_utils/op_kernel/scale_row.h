#pragma once

#include "kernel_operator.h"

// Only the compiler's automatic synchronisation makes GetValue wait for Muls.
__aicore__ inline void ScaleRow(__gm__ float* to, __gm__ float* from, uint32_t columns, float factor) {
  using namespace AscendC;
  GlobalTensor<float> source;
  GlobalTensor<float> target;
  source.SetGlobalBuffer(from);
  target.SetGlobalBuffer(to);
  const LocalTensor<float> row(TPosition::VECCALC, 0, columns);
  const DataCopyExtParams extent{1, columns * 4, 0, 0, 0};
  DataCopyPad(row, source, extent, DataCopyPadExtParams<float>{});
  PipeBarrier<PIPE_ALL>();
  Muls(row, row, factor, columns);
  const float first = row.GetValue(0);
  PipeBarrier<PIPE_ALL>();
  row.SetValue(0, first);
  PipeBarrier<PIPE_ALL>();
  DataCopyPad(target, row, extent);
  PipeBarrier<PIPE_ALL>();
}
