#include "kernel_operator.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void weighted_sum(GM_ADDR terms, GM_ADDR count, GM_ADDR launches,
                                                   GM_ADDR sum, GM_ADDR launches_out, GM_ADDR marks,
                                                   GM_ADDR shapes, GM_ADDR workspace, GM_ADDR tiling) {
#if TILING_KEY_VAR == 7 && ORIG_DTYPE_TERMS == DT_INT32
  GET_TILING_DATA(data, tiling);
  SetSysWorkspace(workspace);
  auto* kept = reinterpret_cast<__gm__ uint64_t*>(GetUserWorkspace(workspace));
  *kept = 0;
  ListTensorDesc list(terms);
  for (uint32_t i = 0; i < data.count; ++i) {
    DTYPE_SUM total = 0;
    for (uint32_t term = 0; term < data.weights.used; ++term) {
      total += data.weights.of[term] * list.GetDataPtr<DTYPE_TERMS>(term)[i];
    }
    if (total != 0) reinterpret_cast<__gm__ DTYPE_SUM*>(sum)[(*kept)++] = total;
    if (total != 0) reinterpret_cast<__gm__ int32_t*>(marks)[i] = 1;
  }
  reinterpret_cast<__gm__ uint64_t*>(shapes)[0] = 1;
  reinterpret_cast<__gm__ uint64_t*>(shapes)[1] = *kept;
  ++*reinterpret_cast<__gm__ int32_t*>(launches_out);
  GlobalTensor<uint64_t> any;
  any.SetGlobalBuffer(kept);
  DataCacheCleanAndInvalid<uint64_t, CacheLine::ENTIRE_DATA_CACHE>(any);
#endif
}
