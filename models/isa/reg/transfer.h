// Aligned loads and stores between UB and registers, and the barrier that orders them.
#pragma once

#include "models/isa/reg/shape.h"

namespace ascsim::isa::reg {

// clang-format off
enum class LoadDist : std::uint8_t {
  DIST_NORM, DIST_BRC_B8, DIST_BRC_B16, DIST_BRC_B32, DIST_US_B8, DIST_US_B16, DIST_DS_B8, DIST_DS_B16,
  DIST_UNPACK_B8, DIST_UNPACK_B16, DIST_UNPACK_B32, DIST_UNPACK4_B8, DIST_BLK, DIST_E2B_B16, DIST_E2B_B32,
  DIST_DINTLV_B8, DIST_DINTLV_B16, DIST_DINTLV_B32
};
enum class StoreDist : std::uint8_t {
  DIST_NORM, DIST_NORM_B8, DIST_NORM_B16, DIST_NORM_B32,
  DIST_FIRST_ELEMENT_B8, DIST_FIRST_ELEMENT_B16, DIST_FIRST_ELEMENT_B32,
  DIST_PACK_B16, DIST_PACK_B32, DIST_PACK_B64, DIST_PACK4_B32, DIST_INTLV_B8, DIST_INTLV_B16, DIST_INTLV_B32
};
// clang-format on

/// DIST_US and DIST_DS are for loads, DIST_PACK for stores.
enum class MaskDist : std::uint8_t { DIST_NORM, DIST_US, DIST_DS, DIST_PACK = 1 };

/// The chip has no VEC_CMP, but tutorials name it.
enum class MemType : std::uint8_t {
  VEC_STORE,
  VEC_LOAD,
  SCALAR_STORE,
  SCALAR_LOAD,
  VEC_ALL,
  SCALAR_ALL,
  VEC_CMP
};

void load(Shape shape, LoadDist dist, Register* dst, const void* from);
void load_two(Shape shape, LoadDist dist, Register& even, Register& odd, const void* from);
void load_blocks(Shape shape, Register& dst, const void* from, std::uint32_t block_stride,
                 const Register& mask);
void load_mask(MaskDist dist, Register& dst, const void* from);

void store(Shape shape, StoreDist dist, void* to, const Register* src, const Register& mask);
void store_two(Shape shape, StoreDist dist, void* to, const Register& even, const Register& odd);
void store_blocks(Shape shape, void* to, const Register& src, std::uint32_t block_stride,
                  const Register& mask);
void store_mask(MaskDist dist, void* to, const Register& src);

/// For POST_MODE_NORMAL in a call that is documented to take only POST_MODE_UPDATE.
void warn_of_normal_mode();

/// For a stride or an AddrReg offset of `bytes`, which is not a whole number of blocks.
void check_step(LoadDist dist, std::int64_t bytes);
void check_step(StoreDist dist, std::int64_t bytes);
void check_step(MaskDist dist, std::int64_t bytes);

/// For a RegTraitNumTwo register in a `form` that takes none.
void report_pair(const char* form);

void local_barrier(MemType earlier, MemType later);

}  // namespace ascsim::isa::reg
