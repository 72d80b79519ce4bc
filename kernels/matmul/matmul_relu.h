// y = LeakyRelu(x * transposed(w)), from halves to floats, on a cube core and its two vector cores.
//
//   GM --MTE2--> L1 --MTE1--> L0A, L0B --M--> L0C --FIX--> workspace --MTE2--> UB --V--> UB --MTE3--> GM
//
// Every arrow has a flag forwards, which says that a buffer is full, and one backwards, which says that it is
// free. The backward flags are set before the loop, since all buffers start free, and waited for after it.
#pragma once

#include "kernel_operator.h"

namespace matmul_relu {

using namespace AscendC;

constexpr uint16_t kTileM = 128, kTileN = 256, kStepK = 64;
constexpr uint32_t kTile = kTileM * kTileN;
constexpr float kSlope = 0.125F;
// The flags between the cores, for the tile in the workspace.
constexpr uint16_t kFull = 0, kFree = 1;

/// x is m by k, w is n by k, and y is m by n. Each is whole tiles.
struct Shape {
  uint32_t m, n, k;

  __aicore__ uint32_t Tiles() const { return m / kTileM * (n / kTileN); }
  __aicore__ uint64_t Row(uint32_t tile) const { return tile / (n / kTileN) * kTileM; }
  __aicore__ uint64_t Column(uint32_t tile) const { return tile % (n / kTileN) * kTileN; }
};

/// In L1 the fractals of 16 by 16 halves run down the columns. So they do in L0B, and in L0A on dav-3510.
__aicore__ inline void LoadTile(const LocalTensor<half>& l0, const LocalTensor<half>& l1, uint16_t rows,
                                bool along_rows) {
  const uint8_t down = rows / 16, across = kStepK / 16;
  if (!along_rows) return LoadData(l0, l1, LoadData2DParams(0, down * across, 1, 0, 0, false, 0));
  for (uint32_t row = 0; row < down; ++row)
    LoadData(l0[row * across * 256], l1[row * 256], LoadData2DParams(0, across, down, 0, 0, false, 0));
}

__aicore__ inline void Multiply(const GlobalTensor<half>& x, const GlobalTensor<half>& w,
                                const GlobalTensor<float>& passed, Shape shape) {
  constexpr uint32_t kLeft = kTileM * kStepK, kRight = kTileN * kStepK;
  // Two slots in each, so that one step loads while the one before it is multiplied.
  const LocalTensor<half> x_l1(TPosition::A1, 0, 2 * kLeft),
      w_l1(TPosition::B1, 2 * kLeft * sizeof(half), 2 * kRight);
  const LocalTensor<half> x_l0(TPosition::A2, 0, 2 * kLeft), w_l0(TPosition::B2, 0, 2 * kRight);
  const LocalTensor<float> sums(TPosition::CO1, 0, kTile);

  for (int slot = 0; slot < 2; ++slot) {
    SetFlag<HardEvent::MTE1_MTE2>(slot);
    SetFlag<HardEvent::M_MTE1>(slot);
  }
  SetFlag<HardEvent::FIX_M>(0);
  for (uint32_t tile = GetBlockIdx(); tile < shape.Tiles(); tile += GetBlockNum()) {
    WaitFlag<HardEvent::FIX_M>(0);
    for (uint32_t k = 0; k < shape.k; k += kStepK) {
      const int slot = k / kStepK % 2;
      WaitFlag<HardEvent::MTE1_MTE2>(slot);
      DataCopy(x_l1[slot * kLeft], x[shape.Row(tile) * shape.k + k],
               Nd2NzParams(1, kTileM, kStepK, 0, shape.k, kTileM, 1, 0));
      DataCopy(w_l1[slot * kRight], w[shape.Column(tile) * shape.k + k],
               Nd2NzParams(1, kTileN, kStepK, 0, shape.k, kTileN, 1, 0));
      SetFlag<HardEvent::MTE2_MTE1>(slot);

      WaitFlag<HardEvent::MTE2_MTE1>(slot);
      WaitFlag<HardEvent::M_MTE1>(slot);
      LoadTile(x_l0[slot * kLeft], x_l1[slot * kLeft], kTileM, __NPU_ARCH__ == 2201);
      LoadTile(w_l0[slot * kRight], w_l1[slot * kRight], kTileN, false);
      SetFlag<HardEvent::MTE1_MTE2>(slot);
      SetFlag<HardEvent::MTE1_M>(slot);

      // Products of ten fractals or more need no barrier between them.
      WaitFlag<HardEvent::MTE1_M>(slot);
      Mmad(sums, x_l0[slot * kLeft], w_l0[slot * kRight],
           MmadParams(kTileM, kTileN, kStepK, 0, false, k == 0));
      SetFlag<HardEvent::M_MTE1>(slot);
    }
    SetFlag<HardEvent::M_FIX>(0);

    WaitFlag<HardEvent::M_FIX>(0);
    CrossCoreWaitFlag<2, PIPE_FIX>(kFree);
    Fixpipe(passed, sums, FixpipeParamsV220(kTileN, kTileM, kTileM, kTileN, false));
    SetFlag<HardEvent::FIX_M>(0);
    CrossCoreSetFlag<2, PIPE_FIX>(kFull);
  }
  CrossCoreWaitFlag<2, PIPE_FIX>(kFree);
  WaitFlag<HardEvent::FIX_M>(0);
  for (int slot = 0; slot < 2; ++slot) {
    WaitFlag<HardEvent::MTE1_MTE2>(slot);
    WaitFlag<HardEvent::M_MTE1>(slot);
  }
}

/// Each of the two vector cores takes half of the rows of a tile.
__aicore__ inline void Activate(const GlobalTensor<float>& passed, const GlobalTensor<float>& y,
                                Shape shape) {
  constexpr uint16_t kRows = kTileM / 2;
  const uint32_t first_row = GetSubBlockIdx() * kRows;
  const LocalTensor<float> values(TPosition::VECCALC, 0, kRows * kTileN);

  CrossCoreSetFlag<2, PIPE_MTE2>(kFree);
  SetFlag<HardEvent::MTE3_MTE2>(0);
  for (uint32_t tile = GetBlockIdx() / 2; tile < shape.Tiles(); tile += GetBlockNum()) {
    CrossCoreWaitFlag<2, PIPE_MTE2>(kFull);
    WaitFlag<HardEvent::MTE3_MTE2>(0);
    DataCopy(values, passed[first_row * kTileN], kRows * kTileN);
    CrossCoreSetFlag<2, PIPE_MTE2>(kFree);
    SetFlag<HardEvent::MTE2_V>(0);

    WaitFlag<HardEvent::MTE2_V>(0);
    LeakyRelu(values, values, kSlope, kRows * kTileN);
    SetFlag<HardEvent::V_MTE3>(0);

    WaitFlag<HardEvent::V_MTE3>(0);
    DataCopy(y[(shape.Row(tile) + first_row) * shape.n + shape.Column(tile)], values,
             DataCopyParams(kRows, kTileN / 8, 0, (shape.n - kTileN) / 8));
    SetFlag<HardEvent::MTE3_MTE2>(0);
  }
  WaitFlag<HardEvent::MTE3_MTE2>(0);
}

/// `workspace` has one tile of floats for each block.
__global__ __mix__(1, 2) void matmul_relu(GM_ADDR x, GM_ADDR w, GM_ADDR y, GM_ADDR workspace, Shape shape) {
  GlobalTensor<half> x_gm, w_gm;
  GlobalTensor<float> y_gm, passed;
  x_gm.SetGlobalBuffer((__gm__ half*)x);
  w_gm.SetGlobalBuffer((__gm__ half*)w);
  y_gm.SetGlobalBuffer((__gm__ float*)y);
  passed.SetGlobalBuffer((__gm__ float*)workspace + GetBlockIdx() / GetTaskRatio() * kTile);
  if ASCEND_IS_AIC {
    Multiply(x_gm, w_gm, passed, shape);
  } else {
    Activate(passed, y_gm, shape);
  }
  PipeBarrier<PIPE_ALL>();
}

}  // namespace matmul_relu
