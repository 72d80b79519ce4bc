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

/// A kernel with cube work has a type of its own, which counts. AIC_MODE puts any other code on cube cores.
void SetKernelMode(KernelMode mode);

}  // namespace AscendC

namespace ascsim::api {

/// Launches the `__global__` function that `call` leads to. If it leads to none, it is itself the kernel.
void run_callable(const char* name, std::uint64_t blocks, void (*call)(void* closure), void* closure);

template <class Call>
ASCSIM_API void run_callable(const char* name, std::uint64_t blocks, Call call) {
  run_callable(
      name, blocks, [](void* closure) { (*static_cast<Call*>(closure))(); }, &call);
}

}  // namespace ascsim::api

// clang-format off
#ifdef __ASCSIM__
// A launch that never happens makes the rewriter treat the callable as device code.
#define ASCSIM_AS_KERNEL(kernel, ...) (false ? (void)((kernel)<<<1>>>(__VA_ARGS__)) : void(0))
#else
#define ASCSIM_AS_KERNEL(kernel, ...) void(0)
#endif
// clang-format on

#define ICPU_RUN_KF(kernel, blocks, ...)  \
  (ASCSIM_AS_KERNEL(kernel, __VA_ARGS__), \
   ::ascsim::api::run_callable(#kernel, blocks, [&] { kernel(__VA_ARGS__); }))
#define ICPU_SET_TILING_KEY(key) ::ascsim::api::set_tiling_key(key)
