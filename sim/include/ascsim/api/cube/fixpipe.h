// Fixpipe, and DataCopy from L0C.
#pragma once

#include "ascsim/api/tensor.h"
#include "models/isa/cube/calls.h"

namespace AscendC {

enum class CO2Layout : std::uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };

struct FixpipeConfig {
  constexpr FixpipeConfig(CO2Layout layout, bool to_ub = false)
      : format(layout), isToUB(to_ub) {}  // NOLINT(google-explicit-constructor)

  CO2Layout format;
  bool isToUB;
};
inline constexpr FixpipeConfig CFG_NZ{CO2Layout::NZ};
inline constexpr FixpipeConfig CFG_ROW_MAJOR{CO2Layout::ROW_MAJOR};
inline constexpr FixpipeConfig CFG_COLUMN_MAJOR{CO2Layout::COLUMN_MAJOR};

struct Nz2NdParams {
  constexpr Nz2NdParams() {}
  constexpr Nz2NdParams(std::uint16_t matrices, std::uint16_t src, std::uint32_t dst)
      : ndNum(matrices), srcNdStride(src), dstNdStride(dst) {}

  std::uint16_t ndNum = 1, srcNdStride = 0;
  std::uint32_t dstNdStride = 0;
};

struct Nz2DnParams {
  constexpr Nz2DnParams() {}
  constexpr Nz2DnParams(std::uint16_t matrices, std::uint16_t src, std::uint32_t dst, std::uint16_t row)
      : dnNum(matrices), srcNzMatrixStride(src), dstDnMatrixStride(dst), srcNzC0Stride(row) {}

  std::uint16_t dnNum = 1, srcNzMatrixStride = 0;
  std::uint32_t dstDnMatrixStride = 0;
  std::uint16_t srcNzC0Stride = 0;
};

}  // namespace AscendC

namespace ascsim::api {

/// The fields that the parameters of both architectures have.
struct FixpipeFields {
  std::uint16_t nSize = 0, mSize = 0, srcStride = 0;
  std::uint32_t dstStride = 0;
  bool reluEn = false;
  QuantMode_t quantPre = NoQuant;
  std::uint64_t deqScalar = 0;
  std::uint8_t unitFlag = 0;
  bool isChannelSplit = false;
};

}  // namespace ascsim::api

namespace AscendC {

struct FixpipeParamsV220 : ascsim::api::FixpipeFields {
  constexpr FixpipeParamsV220() {}
  constexpr FixpipeParamsV220(std::uint16_t n, std::uint16_t m, std::uint16_t src, std::uint32_t dst,
                              bool relu, QuantMode_t mode = NoQuant, std::uint64_t scale = 0,
                              std::uint16_t matrices = 1, std::uint16_t src_matrix = 0,
                              std::uint16_t dst_matrix = 0, std::uint8_t unit_flag = 0, bool split = false)
      : FixpipeFields{n, m, src, dst, relu, mode, scale, unit_flag, split},
        ndNum(matrices),
        srcNdStride(src_matrix),
        dstNdStride(dst_matrix) {}

  std::uint16_t ndNum = 1, srcNdStride = 0, dstNdStride = 0;
};

template <CO2Layout format = CO2Layout::ROW_MAJOR>
struct FixpipeParamsArch3510 : ascsim::api::FixpipeFields {
  constexpr FixpipeParamsArch3510() {}
  constexpr FixpipeParamsArch3510(std::uint16_t n, std::uint16_t m, std::uint16_t src, std::uint32_t dst)
      : FixpipeFields{n, m, src, dst} {}

  std::uint8_t dualDstCtl = 0;
  bool subBlockId = false;
  std::conditional_t<format == CO2Layout::COLUMN_MAJOR, Nz2DnParams, Nz2NdParams> params;
};

template <CO2Layout format = CO2Layout::ROW_MAJOR>
struct FixpipeParamsC310 : FixpipeParamsArch3510<format> {
  using FixpipeParamsArch3510<format>::FixpipeParamsArch3510;
};

struct DataCopyCO12DstParams {
  constexpr DataCopyCO12DstParams() {}
  constexpr DataCopyCO12DstParams(std::uint16_t n, std::uint16_t m, std::uint32_t dst, std::uint16_t src,
                                  QuantMode_t mode, std::uint8_t relu, bool split, bool to_nd)
      : nSize(n),
        mSize(m),
        dstStride(dst),
        srcStride(src),
        quantPre(mode),
        reluPre(relu),
        channelSplit(split),
        nz2ndEn(to_nd) {}

  std::uint16_t nSize = 0, mSize = 0;
  std::uint32_t dstStride = 0;
  std::uint16_t srcStride = 0;
  QuantMode_t quantPre = NoQuant;
  std::uint8_t reluPre = 0;
  bool channelSplit = false, nz2ndEn = false;
  std::uint8_t unitFlag = 0, sid = 0;
};

}  // namespace AscendC

namespace ascsim::api {

/// What a copy from L0C takes from its tensors and its configuration.
struct DrainOperands {
  isa::UbRef src;
  DType src_type;
  DType dst_type;
  AscendC::CO2Layout format;
  isa::UbRef scales{};
};

isa::cube::Drain drain_for(const DrainOperands& operands, const AscendC::FixpipeParamsV220& params);
isa::cube::Drain drain_for(const DrainOperands& operands, const AscendC::DataCopyCO12DstParams& params);
isa::cube::Drain drain_for(const DrainOperands& operands, const FixpipeFields& fields,
                           const AscendC::Nz2NdParams& matrices);
isa::cube::Drain drain_for(const DrainOperands& operands, const FixpipeFields& fields,
                           const AscendC::Nz2DnParams& matrices);

template <AscendC::CO2Layout format>
ASCSIM_API isa::cube::Drain drain_for(const DrainOperands& operands,
                                      const AscendC::FixpipeParamsArch3510<format>& params) {
  isa::cube::Drain drain = drain_for(operands, params, params.params);
  drain.halves = params.dualDstCtl;
  drain.second_ub = params.subBlockId;
  return drain;
}

}  // namespace ascsim::api

namespace AscendC {

#define ASCSIM_OPERANDS src.place(), ascsim::dtype_of<PrimT<U>>, ascsim::dtype_of<PrimT<T>>

#define ASCSIM_FIXPIPE(Dst, Params)                                                                          \
  template <class T, class U, const FixpipeConfig& config = CFG_ROW_MAJOR>                                   \
  ASCSIM_API void Fixpipe(const Dst<T>& dst, const LocalTensor<U>& src, const Params& params) {              \
    ascsim::isa::cube::fixpipe(dst.place(),                                                                  \
                               ascsim::api::drain_for({ASCSIM_OPERANDS, config.format}, params));            \
  }                                                                                                          \
  template <class T, class U, const FixpipeConfig& config = CFG_ROW_MAJOR, class S = std::uint64_t>          \
  ASCSIM_API void Fixpipe(const Dst<T>& dst, const LocalTensor<U>& src, const LocalTensor<S>& cbufWorkspace, \
                          const Params& params) {                                                            \
    ascsim::isa::cube::fixpipe(                                                                              \
        dst.place(),                                                                                         \
        ascsim::api::drain_for({ASCSIM_OPERANDS, config.format, cbufWorkspace.place()}, params));            \
  }
ASCSIM_FIXPIPE(GlobalTensor, FixpipeParamsV220)
ASCSIM_FIXPIPE(LocalTensor, FixpipeParamsV220)
ASCSIM_FIXPIPE(GlobalTensor, FixpipeParamsArch3510<config.format>)
ASCSIM_FIXPIPE(LocalTensor, FixpipeParamsArch3510<config.format>)
#undef ASCSIM_FIXPIPE

template <class T, class U, template <class> class Dst>
ASCSIM_API void DataCopy(const Dst<T>& dst, const LocalTensor<U>& src, const DataCopyCO12DstParams& params) {
  ascsim::isa::cube::fixpipe(
      dst.place(), ascsim::api::drain_for(
                       {ASCSIM_OPERANDS, params.nz2ndEn ? CO2Layout::ROW_MAJOR : CO2Layout::NZ}, params));
}

#undef ASCSIM_OPERANDS

ASCSIM_API void SetFixpipeNz2ndFlag(std::uint16_t ndNum, std::uint16_t srcNdStride,
                                    std::uint32_t dstNdStride) {
  ascsim::isa::cube::DrainRegisters& registers = ascsim::isa::cube::drain_registers();
  registers = {ndNum, srcNdStride, dstNdStride, registers.scale, registers.scales};
}

ASCSIM_API void SetFixpipePreQuantFlag(std::uint64_t config) {
  ascsim::isa::cube::drain_registers().scale = config;
}

template <class T, bool setRelu = false>
ASCSIM_API void SetFixPipeConfig(const LocalTensor<T>& preData, bool isUnitFlag = false) {
  static_assert(!setRelu, "SetFixPipeConfig takes only quantisation words");
  ascsim::isa::cube::drain_registers().scales = preData.view().place;
  if (isUnitFlag) ascsim::isa::cube::clear_unit_flags();
}

template <class T>
ASCSIM_API void SetFixPipeConfig(const LocalTensor<T>& /*reluPre*/, const LocalTensor<T>& quantPre,
                                 bool isUnitFlag = false) {
  SetFixPipeConfig(quantPre, isUnitFlag);
}

}  // namespace AscendC
