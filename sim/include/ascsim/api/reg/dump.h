// Printing a register from inside a vector function.
#pragma once

#include "ascsim/api/debug.h"
#include "ascsim/api/reg/registers.h"

template <class T, class U, class = typename U::ActualT>
ASCSIM_API void asc_dump_reg(U& input, std::uint32_t desc, std::uint32_t dump_size) {
  static_assert(U::REG_NUM == 1, "dump the two registers of a RegTraitNumTwo pair one at a time");
  if (ASCSIM_DEBUG_OUTPUT) ascsim::api::dump(*input.reg, {ascsim::dtype_of<T>, desc, dump_size});
}

template <class T, class U, class = typename U::ActualT>
ASCSIM_API void asc_dump(U& input, std::uint32_t desc, std::uint32_t dump_size) {
  asc_dump_reg<T>(input, desc, dump_size);
}
