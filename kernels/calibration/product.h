// The matmul_basic family: halves, with B transposed, two buffers in L1 and in L0, and unit flags.
#pragma once

#include "kernel_operator.h"

namespace calibration {

using namespace AscendC;

/// One matrix on its way through L1 to L0. A packet in L1 holds several steps along k.
template <TPosition l0, uint16_t lines>
class Feed {
 public:
  static constexpr uint16_t kStep = 64, kPacket = (64 << 10) / lines, kFirstId = l0 == TPosition::A2 ? 0 : 2;

  __aicore__ Feed(GM_ADDR matrix, uint16_t depth) : depth_(depth) {
    matrix_.SetGlobalBuffer((__gm__ half*)matrix);
    for (int slot = 0; slot < 2; ++slot) SetFlag<HardEvent::MTE1_MTE2>(kFirstId + slot);
  }

  __aicore__ ~Feed() {
    for (int slot = 0; slot < 2; ++slot) WaitFlag<HardEvent::MTE1_MTE2>(kFirstId + slot);
  }

  /// Asks for the packet that starts at `k`, if one does.
  __aicore__ void Fetch(uint32_t line, uint32_t k) {
    if (k % kPacket != 0 || k >= depth_) return;
    const uint32_t id = kFirstId + k / kPacket % 2;
    WaitFlag<HardEvent::MTE1_MTE2>(id);
    DataCopy(Packet(id), matrix_[uint64_t{line} * depth_ + k],
             Nd2NzParams(1, lines, kPacket, 0, depth_, lines, 1, 0));
    SetFlag<HardEvent::MTE2_MTE1>(id);
  }

  __aicore__ LocalTensor<half> Load(uint32_t k) {
    const uint32_t id = kFirstId + k / kPacket % 2;
    const LocalTensor<half> step(l0, k / kStep % 2 * (32 << 10), lines * kStep),
        from = Packet(id)[k % kPacket * lines];
    if (k % kPacket == 0) WaitFlag<HardEvent::MTE2_MTE1>(id);
    if constexpr (__NPU_ARCH__ == 2201 && l0 == TPosition::A2) {
      for (uint32_t column = 0; column < kStep / 16; ++column)
        LoadData(step[column * 256], from[column * 16 * lines],
                 LoadData2DParams(0, lines / 16, 1, 0, kStep / 16 - 1, false, 0));
    } else {
      LoadData(step, from, LoadData2DParams(0, lines * kStep / 256, 1, 0, 0, false, 0));
    }
    if ((k + kStep) % kPacket == 0) SetFlag<HardEvent::MTE1_MTE2>(id);
    return step;
  }

 private:
  __aicore__ static LocalTensor<half> Packet(uint32_t id) {
    return {TPosition::A1, id * (128 << 10), lines * kPacket};
  }

  GlobalTensor<half> matrix_;
  const uint16_t depth_;
};

}  // namespace calibration

/// Square matrices of `edge`. The cores form four rows, which take `rounds` turns to cover the result.
__global__ __cube__ void product(GM_ADDR a, GM_ADDR b, GM_ADDR c, uint32_t edge, uint32_t rounds) {
  using namespace calibration;
  constexpr uint16_t kM = __NPU_ARCH__ == 2201 ? 128 : 256, kN = 256, kStep = 64;
  const uint32_t height = edge / 4 / rounds, width = AlignUp(edge / (GetBlockNum() / 4), kN);
  const uint32_t left = GetBlockIdx() / 4 * width, right = left + width < edge ? left + width : edge;
  GlobalTensor<half> result;
  result.SetGlobalBuffer((__gm__ half*)c);
  const LocalTensor<float> sums(TPosition::CO1, 0, kM * kN);
  Feed<TPosition::A2, kM> rows(a, edge);
  Feed<TPosition::B2, kN> columns(b, edge);
  for (int slot = 0; slot < 2; ++slot) SetFlag<HardEvent::M_MTE1>(slot);
  for (uint32_t top = GetBlockIdx() % 4 * height; top < edge; top += 4 * height) {
    for (uint32_t n = left; n < right; n += kN) {
      for (uint32_t m = top; m < top + height; m += kM) {
        rows.Fetch(m, 0);
        columns.Fetch(n, 0);
        for (uint32_t k = 0; k < edge; k += kStep) {
          columns.Fetch(n, k + columns.kPacket);
          rows.Fetch(m, k + rows.kPacket);
          const uint32_t slot = k / kStep % 2;
          WaitFlag<HardEvent::M_MTE1>(slot);
          const LocalTensor<half> x = rows.Load(k), y = columns.Load(k);
          SetFlag<HardEvent::MTE1_M>(slot);
          WaitFlag<HardEvent::MTE1_M>(slot);
          Mmad(sums, x, y, MmadParams(kM, kN, kStep, k + kStep == edge ? 3 : 2, false, k == 0));
          SetFlag<HardEvent::M_MTE1>(slot);
        }
        Fixpipe(result[uint64_t{m} * edge + n], sums,
                FixpipeParamsV220(kN, kM, kM, edge, false, F322F16, 0, 1, 0, 0, 3));
      }
    }
  }
  for (int slot = 0; slot < 2; ++slot) WaitFlag<HardEvent::M_MTE1>(slot);
}
