// The gm_to_l1, cube_pipe and handoff families: a cube core repeats one kind of work.
#pragma once

#include "kernel_operator.h"

namespace calibration {

using namespace AscendC;

struct StagePlan {
  uint32_t rows, columns, cores, tile_rows, tile_columns;
  uint32_t slices = 1;        // of the columns
  uint32_t passes = 1;        // over each slice
  bool whole_matrix = false;  // every core reads all the rows, skipping L2
  bool rotated = false;       // and starts at its own
};

enum class CubeWork : uint32_t { rounds, gm_to_l1, l1_to_l0a, l0c_to_gm };

/// Products of square tiles, with one buffer in each memory.
class TileRounds {
 public:
  static constexpr uint16_t kEdge = 128, kTiles = 32, kFractals = kEdge / 16;

  __aicore__ TileRounds(TPipe& pipe, GM_ADDR inputs, GM_ADDR result) {
    inputs_.SetGlobalBuffer((__gm__ half*)inputs);
    result_.SetGlobalBuffer((__gm__ float*)result);
    pipe.InitBuffer(a1_, 1, kEdge * kEdge * sizeof(half));
    pipe.InitBuffer(b1_, 1, kEdge * kEdge * sizeof(half));
    pipe.InitBuffer(a2_, 1, kEdge * kEdge * sizeof(half));
    pipe.InitBuffer(b2_, 1, kEdge * kEdge * sizeof(half));
    pipe.InitBuffer(sums_, 1, kEdge * kEdge * sizeof(float));
  }

  __aicore__ void Round(uint32_t tile, uint32_t stores) {
    Stage(a1_, inputs_[tile * kEdge], kEdge * kTiles);
    Stage(b1_, inputs_[(kTiles + tile) * kEdge * kEdge], kEdge);
    LocalTensor<half> a = Load(a2_, a1_, false), b = Load(b2_, b1_, true);
    LocalTensor<float> c = sums_.AllocTensor<float>();
    Mmad(c, a, b, MmadParams(kEdge, kEdge, kEdge, 0, false, true));
    sums_.EnQue(c);
    a2_.FreeTensor(a);
    b2_.FreeTensor(b);
    c = sums_.DeQue<float>();
    for (uint32_t store = 0; store < stores; ++store)
      Fixpipe(result_, c, FixpipeParamsV220(kEdge, kEdge, kEdge, kEdge, false));
    sums_.FreeTensor(c);
  }

 private:
  template <class Queue>
  __aicore__ static void Stage(Queue& queue, const GlobalTensor<half>& from, uint16_t pitch) {
    const LocalTensor<half> tile = queue.template AllocTensor<half>();
    DataCopy(tile, from, Nd2NzParams(1, kEdge, kEdge, 0, pitch, kEdge, 1, 0));
    queue.EnQue(tile);
  }

  template <class To, class From>
  __aicore__ static LocalTensor<half> Load(To& to, From& from, bool transposed) {
    LocalTensor<half> staged = from.template DeQue<half>();
    const LocalTensor<half> tile = to.template AllocTensor<half>();
    for (uint32_t row = 0; row < kFractals; ++row)
      LoadData(tile[row * 16 * kEdge], staged[row * 256],
               LoadData2DParams(0, kFractals, kFractals, 0, 0, transposed, 0));
    to.EnQue(tile);
    from.FreeTensor(staged);
    return to.template DeQue<half>();
  }

  GlobalTensor<half> inputs_;
  GlobalTensor<float> result_;
  TQue<TPosition::A1, 1> a1_;
  TQue<TPosition::B1, 1> b1_;
  TQue<TPosition::A2, 1> a2_;
  TQue<TPosition::B2, 1> b2_;
  TQue<TPosition::CO1, 1> sums_;
};

}  // namespace calibration

__global__ __cube__ void stage_matrix(GM_ADDR matrix, calibration::StagePlan plan) {
  using namespace calibration;
  GlobalTensor<half> x;
  x.SetGlobalBuffer((__gm__ half*)matrix);
  if (plan.whole_matrix) x.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
  const LocalTensor<half> tile(TPosition::A1, 0, plan.tile_rows * plan.tile_columns);
  const uint32_t own = plan.whole_matrix && !plan.rotated ? 0 : GetBlockIdx() * (plan.rows / plan.cores);
  const uint32_t rows = plan.whole_matrix ? plan.rows : plan.rows / plan.cores,
                 slice = plan.columns / plan.slices;
  for (uint32_t pass = 0; pass < plan.slices * plan.passes; ++pass) {
    for (uint32_t row = 0; row < rows; row += plan.tile_rows) {
      const uint64_t first = uint64_t{(own + row) % plan.rows} * plan.columns + pass / plan.passes * slice;
      for (uint32_t done = 0; done < slice; done += plan.tile_columns) {
        const uint32_t width = slice - done < plan.tile_columns ? slice - done : plan.tile_columns;
        DataCopy(tile, x[first + done],
                 Nd2NzParams(1, plan.tile_rows, width, 0, plan.columns, plan.tile_rows, 1, 0));
      }
    }
  }
}

/// A trip moves 256 KiB, of which each core's part of `from` holds `pieces`.
__global__ __cube__ void cube_pipe(GM_ADDR from, GM_ADDR to, calibration::CubeWork work, uint32_t trips,
                                   uint32_t pieces) {
  using namespace calibration;
  if (work == CubeWork::rounds || work == CubeWork::l0c_to_gm) {
    TPipe pipe;
    TileRounds rounds(pipe, from, to);
    if (work == CubeWork::l0c_to_gm) return rounds.Round(0, trips);
    for (uint32_t trip = 0; trip < trips; ++trip) rounds.Round(trip % TileRounds::kTiles, 1);
    return;
  }
  constexpr uint32_t kHalves = 128 << 10, kLoaded = 8 << 10;
  GlobalTensor<half> source;
  source.SetGlobalBuffer((__gm__ half*)from + uint64_t{kHalves} * pieces * GetBlockIdx());
  const LocalTensor<half> staged(TPosition::A1, 0, kHalves), loaded(TPosition::A2, 0, kLoaded);
  for (uint32_t trip = 0; trip < trips; ++trip) {
    if (work == CubeWork::gm_to_l1) DataCopy(staged, source[uint64_t{kHalves} * (trip % pieces)], kHalves);
    for (uint32_t done = 0; work == CubeWork::l1_to_l0a && done < kHalves; done += kLoaded)
      LoadData(loaded, staged[done], LoadData2DParams(0, kLoaded / 256, 1, 0, 0, false, 0));
  }
}

/// The cube core's products, a barrier, and a little vector work.
__global__ __mix__(1, 1) void handoff(GM_ADDR from, GM_ADDR to, uint32_t tiles) {
  using namespace calibration;
  TPipe pipe;
  if ASCEND_IS_AIC {
    TileRounds rounds(pipe, from, to);
    for (uint32_t tile = 0; tile < tiles; ++tile) rounds.Round(tile, 1);
    SyncAll<false>();
  } else {
    constexpr uint32_t kHalves = 256;
    GlobalTensor<half> result;
    result.SetGlobalBuffer((__gm__ half*)to);
    TBuf<TPosition::VECCALC> buffers[3];
    for (auto& buffer : buffers) pipe.InitBuffer(buffer, kHalves * sizeof(half));
    const LocalTensor<half> x = buffers[0].Get<half>(), y = buffers[1].Get<half>(),
                            z = buffers[2].Get<half>();
    SyncAll<false>();
    DataCopy(x, result, kHalves);
    DataCopy(y, result, kHalves);
    Add(z, x, y, kHalves);
    DataCopy(result, z, kHalves);
  }
}
