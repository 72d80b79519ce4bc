// Fill: sets GM to one value, by way of the UB that nothing has been given yet.
#pragma once

#include <cstdint>

#include "ascsim/api/tensor.h"

namespace ascsim::api {

void fill_gm(const char* api, isa::GmRef place, DType type, std::uint64_t count, std::uint64_t value);

}  // namespace ascsim::api

namespace AscendC {

#define ASCSIM_FILL_GM(Name)                                                                              \
  template <class T>                                                                                      \
  ASCSIM_API void Name(const GlobalTensor<T>& gmWorkspaceAddr, std::uint64_t size, PrimT<T> value = {}) { \
    ascsim::api::fill_gm(#Name, gmWorkspaceAddr.place(), ascsim::dtype_of<PrimT<T>>, size,                \
                         ascsim::scalar_bits(value));                                                     \
  }
ASCSIM_FILL_GM(Fill)
ASCSIM_FILL_GM(InitGlobalMemory)
ASCSIM_FILL_GM(InitOutput)
#undef ASCSIM_FILL_GM

}  // namespace AscendC
