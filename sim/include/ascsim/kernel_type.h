// Which cores a kernel starts.
#pragma once

#include "models/machine/ai_core.h"

enum KernelMetaType {
  KERNEL_TYPE_AIV_ONLY,
  KERNEL_TYPE_AIC_ONLY,
  KERNEL_TYPE_MIX_AIV_1_0,
  KERNEL_TYPE_MIX_AIC_1_0,
  KERNEL_TYPE_MIX_AIC_1_1,
  KERNEL_TYPE_MIX_AIC_1_2,
  KERNEL_TYPE_AICORE,
  KERNEL_TYPE_VECTORCORE,
  KERNEL_TYPE_MIX_AICORE,
  KERNEL_TYPE_MIX_VECTOR_CORE,
  KERNEL_TYPE_MAX,
};

namespace ascsim::api {

/// For `__mix__(cubes, vectors)`.
template <int cubes, int vectors>
constexpr KernelMetaType mixed_type() {
  static_assert((cubes == 0 && vectors == 1) || (cubes == 1 && vectors >= 0 && vectors <= 2),
                "__mix__ takes (0, 1), (1, 0), (1, 1) or (1, 2)");
  return cubes == 0 ? KERNEL_TYPE_MIX_AIV_1_0
                    : static_cast<KernelMetaType>(KERNEL_TYPE_MIX_AIC_1_0 + vectors);
}

constexpr CoreMix mix_of(KernelMetaType type) {
  if (type == KERNEL_TYPE_AIC_ONLY || type == KERNEL_TYPE_MIX_AIC_1_0) return {1, 0};
  if (type == KERNEL_TYPE_MIX_AIC_1_1) return {1, 1};
  return type == KERNEL_TYPE_MIX_AIC_1_2 ? CoreMix{1, 2} : CoreMix{};
}

}  // namespace ascsim::api
