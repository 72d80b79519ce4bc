#include "kernel_operator.h"

// The compiler makes this one object for the whole process, unless each variant's library keeps its own.
inline const int kOfType[] = {ORIG_DTYPE_X == DT_FLOAT ? 0 : 20000};

extern "C" __global__ __aicore__ void affine(GM_ADDR x, GM_ADDR scale, GM_ADDR bias, GM_ADDR y,
                                             GM_ADDR workspace, GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  using Pointer = __gm__ DTYPE_X*;
  const int64_t share = data.count / AscendC::GetBlockNum();
  const Pointer scratch = (Pointer)AscendC::GetUserWorkspace(workspace);
  for (int64_t i = share * AscendC::GetBlockIdx(); i < share * (AscendC::GetBlockIdx() + 1); ++i) {
    scratch[i] = ((Pointer)x)[i] * *(Pointer)scale + data.shift + (bias != nullptr ? ((Pointer)bias)[i] : 0);
    ((Pointer)y)[i] = (scratch[i] + OFFSET + kOfType[i % 1]) * (TILING_KEY_IS(1) ? -SIGN : SIGN);  // store
  }
}
