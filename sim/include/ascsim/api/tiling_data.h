// How a kernel reads its tiling data. The scalar unit pays for each load from GM.
#pragma once

#include <cstring>

#include "ascsim/launch.h"

namespace ascsim::api {

template <class Struct>
struct ascsim_keyed_tiling;

ASCSIM_API void read_tiling(void* to, const void* from, std::size_t bytes) {
  std::memcpy(to, from, opaque(bytes));
}

}  // namespace ascsim::api

// These are written with a semicolon after them, and without. `ascsim op` looks for the two names that start
// with ascsim_.
#define REGISTER_TILING_DEFAULT(...) using ascsim_default_tiling [[maybe_unused]] = __VA_ARGS__;
#define REGISTER_TILING_FOR_TILINGKEY(condition, ...) \
  static_assert(sizeof(::ascsim::api::ascsim_keyed_tiling<__VA_ARGS__>*) != 0, condition);
#define REGISTER_NONE_TILING

#define GET_TILING_DATA_WITH_STRUCT(Struct, name, tiling) \
  Struct name;                                            \
  ::ascsim::api::read_tiling(&name, tiling, sizeof name);
#define GET_TILING_DATA(name, tiling) GET_TILING_DATA_WITH_STRUCT(ascsim_default_tiling, name, tiling)
#define GET_TILING_DATA_MEMBER(Struct, member, name, tiling) \
  decltype(Struct::member) name;                             \
  ::ascsim::api::read_tiling(&name, &reinterpret_cast<const Struct*>(tiling)->member, sizeof name);

#define __tiling_data_ptr__ __gm__
#define GET_TILING_DATA_PTR_WITH_STRUCT(Struct, name, tiling) Struct* name = (Struct*)(tiling);
#define COPY_TILING_WITH_STRUCT(Struct, from, name)             \
  GET_TILING_DATA_WITH_STRUCT(Struct, ascsim_copy_##name, from) \
  const Struct* name = &ascsim_copy_##name;
#define COPY_TILING_WITH_ARRAY(Type, count, from, name)                            \
  Type ascsim_copy_##name[count];                                                  \
  ::ascsim::api::read_tiling(ascsim_copy_##name, from, sizeof ascsim_copy_##name); \
  const Type(*name)[count] = &ascsim_copy_##name;
