// The compiler's built-in functions that cube kernels call. Their pointers into the cube core are offsets.
#pragma once

#include "ascsim/api/cross_core.h"
#include "ascsim/api/cube/copies.h"
#include "ascsim/api/cube/fixpipe.h"
#include "ascsim/api/cube/load_data.h"
#include "ascsim/api/cube/mmad.h"

namespace ascsim::api {

ASCSIM_API isa::UbRef place_in(Space space, const void* offset) {
  return isa::UbRef::at(space, static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(offset)));
}

}  // namespace ascsim::api

enum { UFMode0, UFMode1, UFMode2, UFMode3 };  // the settings of a unit flag

/// `config` has the mode in bits 4 and 5, and the ID in bits 8 to 11.
ASCSIM_API void ffts_cross_core_sync(pipe_t pipe, std::uint64_t config) {
  ascsim::api::cross_core_set(static_cast<int>(config >> 4 & 3), pipe, static_cast<int>(config >> 8 & 15));
}
ASCSIM_API void wait_flag_dev(int id) { ascsim::api::cross_core_wait(0, PIPE_S, id); }
ASCSIM_API void wait_flag_dev(pipe_t pipe, int id) { ascsim::api::cross_core_wait(0, pipe, id); }
ASCSIM_API void set_intra_block(pipe_t pipe, int id) { ascsim::api::cross_core_set(4, pipe, id); }
ASCSIM_API void wait_intra_block(pipe_t pipe, int id) { ascsim::api::cross_core_wait(4, pipe, id); }
/// The model's flags need no memory of their own.
ASCSIM_API void set_ffts_base_addr(std::uint64_t /*address*/) { ascsim::isa::spend(1); }

namespace AscendC {
// The cross-core flags that SyncAll uses.
inline constexpr std::uint16_t SYNC_AIC_FLAG = 11, SYNC_AIV_FLAG = 12, SYNC_AIC_AIV_FLAG = 13,
                               SYNC_AIV_ONLY_ALL = 14;

ASCSIM_API void SetSyncBaseAddr(std::uint64_t address) { set_ffts_base_addr(address); }
}  // namespace AscendC

// The place of scales is a sixteenth of that of their matrix.
#define ASCSIM_LOADS_TO(name, space)                                                                         \
  ASCSIM_API void load_cbuf_to_##name##_s4(void* dst, void* src, std::uint16_t row, std::uint16_t column,    \
                                           std::uint8_t rows, std::uint8_t columns, std::int16_t src_stride, \
                                           std::uint16_t dst_stride, bool transposed) {                      \
    using ascsim::Space, ascsim::api::place_in;                                                              \
    ascsim::isa::cube::load(                                                                                 \
        place_in(Space::space, dst), place_in(Space::l1, src), ascsim::DType::i4,                            \
        ascsim::isa::cube::LoadTile{row, column, rows, columns, src_stride, dst_stride, transposed});        \
  }                                                                                                          \
  ASCSIM_API void load_cbuf_to_##name##_mx(std::uint64_t dst, void* src, std::uint16_t row,                  \
                                           std::uint16_t column, std::uint8_t rows, std::uint8_t columns,    \
                                           std::uint16_t src_stride, std::uint16_t dst_stride) {             \
    using ascsim::Space, ascsim::api::place_in;                                                              \
    ascsim::isa::cube::load_scales(ascsim::isa::UbRef::at(Space::space, 16 * dst), place_in(Space::l1, src), \
                                   {row, column, rows, columns, src_stride, dst_stride});                    \
  }
ASCSIM_LOADS_TO(ca, l0a)
ASCSIM_LOADS_TO(cb, l0b)
#undef ASCSIM_LOADS_TO

/// `config` has the repeats in bits 0 to 14, the blocks in 16 to 30 and the gap in 32 to 46.
template <class T, class Value>
ASCSIM_API void create_cbuf_matrix(T* dst, std::int64_t config, Value value) {
  ascsim::isa::cube::fill(ascsim::api::place_in(ascsim::Space::l1, dst),
                          sizeof(Value) == 2 ? ascsim::DType::u16 : ascsim::DType::u32, config & 0x7fff,
                          config >> 16 & 0x7fff, config >> 32 & 0x7fff, ascsim::scalar_bits(value));
}

ASCSIM_API void set_nd_para(std::uint64_t config) {
  AscendC::SetFixpipeNz2ndFlag(config, config >> 16, config >> 32 & 0xffff);
}
ASCSIM_API void set_padding(std::uint64_t value) { ascsim::isa::cube::set_load_padding(value); }

template <class T, class U>
ASCSIM_API void copy_matrix_cc_to_gm(T* dst, U* src, std::uint8_t /*sid*/, std::uint16_t n, std::uint16_t m,
                                     std::uint32_t dst_stride, std::uint16_t src_stride,
                                     std::uint8_t unit_flag, std::uint64_t mode, std::uint8_t relu,
                                     bool split, bool to_nd) {
  AscendC::DataCopyCO12DstParams params(n, m, dst_stride, src_stride, static_cast<QuantMode_t>(mode), relu,
                                        split, to_nd);
  params.unitFlag = unit_flag;
  const ascsim::api::DrainOperands operands{ascsim::api::place_in(ascsim::Space::l0c, src),
                                            ascsim::dtype_of<U>, ascsim::dtype_of<T>,
                                            to_nd ? AscendC::CO2Layout::ROW_MAJOR : AscendC::CO2Layout::NZ};
  ascsim::isa::cube::fixpipe(ascsim::isa::GmRef{dst}, ascsim::api::drain_for(operands, params));
}

template <class T, class A, class B>
ASCSIM_API void mad(T* c, A* a, B* b, std::uint16_t m, std::uint16_t k, std::uint16_t n,
                    std::uint8_t unit_flag, bool k_aligned, bool from_bias, bool from_zero) {
  using ascsim::Space, ascsim::api::place_in;
  AscendC::MmadParams params(m, n, k, unit_flag, from_bias, from_zero);
  params.kDirectionAlign = k_aligned;
  // The upper half of `c` is the place of the bias.
  const auto bias = ascsim::isa::UbRef::at(Space::bias_table, reinterpret_cast<std::uintptr_t>(c) >> 32);
  ascsim::api::mmad({place_in(Space::l0c, c),
                     place_in(Space::l0a, a),
                     place_in(Space::l0b, b),
                     {},
                     ascsim::dtype_of<T>,
                     ascsim::dtype_of<A>,
                     ascsim::dtype_of<B>},
                    from_bias && !from_zero ? &bias : nullptr, params);
}
