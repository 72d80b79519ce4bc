#include "kernel_operator.h"
#include "pick_key.h"

template <bool RACY>
__global__ __aicore__ void pick_above(GM_ADDR parts, GM_ADDR limit, GM_ADDR, GM_ADDR picked, GM_ADDR seen,
                                      GM_ADDR total, GM_ADDR shape, GM_ADDR, GM_ADDR tiling) {
  GET_TILING_DATA_WITH_STRUCT(PickTiling, data, tiling);
  AscendC::ListTensorDesc list(parts);
  int32_t found = 0;
  for (int32_t part = 0; part < data.tensors; ++part) {
    for (int32_t i = 0; i < data.count; ++i) {
      const int32_t value = list.GetDataPtr<int32_t>(part)[i];
      if (value > data.limit && value > *(__gm__ int64_t*)limit) ((__gm__ int32_t*)picked)[found++] = value;
    }
  }
  *(__gm__ int32_t*)total += *(__gm__ int32_t*)seen += found;
  ((__gm__ uint64_t*)shape)[0] = 1;
  ((__gm__ uint64_t*)shape)[1] = found;
  if constexpr (RACY) {
    AscendC::TPipe pipe;
    AscendC::TBuf<> buffer;
    pipe.InitBuffer(buffer, 256);
    const auto local = buffer.Get<float>();
    AscendC::Duplicate(local, 1.0f, 64);
    AscendC::Adds(local, local, 1.0f, 64);
  }
}
