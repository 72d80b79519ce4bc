// The vendor's CPU debugging interface. Its kernels run on the model like any others.
#pragma once

#include <cstddef>

#include "ascsim/launch.h"
#include "kernel_operator.h"

enum class KernelMode { MIX_MODE = 0, AIC_MODE, AIV_MODE };

namespace AscendC {

/// GM that the host can also read and write directly.
void* GmAlloc(std::size_t size);
void GmFree(void* pointer);

/// Blocks always run on vector cores, so AIC_MODE is refused.
void SetKernelMode(KernelMode mode);

}  // namespace AscendC

#define ICPU_RUN_KF(kernel, blocks, ...) ((void)::ascsim::api::LaunchConfig(blocks), kernel(__VA_ARGS__))
#define ICPU_SET_TILING_KEY(key) ::ascsim::api::set_tiling_key(key)
