// The forms of DataCopy that only a memory of the cube core has, and Fill.
#pragma once

#include "ascsim/api/data_copy.h"
#include "models/isa/cube/calls.h"

namespace AscendC {

struct Dn2NzParams {
  constexpr Dn2NzParams() {}
  constexpr Dn2NzParams(std::uint16_t matrices, std::uint16_t columns, std::uint32_t rows,
                        std::uint64_t src_matrix, std::uint64_t src_row, std::uint16_t dst_column,
                        std::uint16_t dst_row, std::uint32_t dst_matrix)
      : dnNum(matrices),
        nValue(columns),
        dValue(rows),
        srcDnMatrixStride(src_matrix),
        srcDValue(src_row),
        dstNzC0Stride(dst_column),
        dstNzNStride(dst_row),
        dstNzMatrixStride(dst_matrix) {}

  std::uint16_t dnNum = 0, nValue = 0;
  std::uint32_t dValue = 0;
  std::uint64_t srcDnMatrixStride = 0, srcDValue = 0;
  std::uint16_t dstNzC0Stride = 0, dstNzNStride = 0;
  std::uint32_t dstNzMatrixStride = 0;
};

template <class T>
struct InitConstValueParams {
  constexpr InitConstValueParams() {}
  constexpr InitConstValueParams(std::uint16_t repeats, std::uint16_t blocks, std::uint16_t gap, T value)
      : repeatTimes(repeats), blockNum(blocks), dstGap(gap), initValue(value) {}
  constexpr InitConstValueParams(std::uint16_t repeats, T value) : repeatTimes(repeats), initValue(value) {}

  std::uint16_t repeatTimes = 0, blockNum = 0, dstGap = 0;
  T initValue{};
};

template <class T, bool enableSmallC0 = false, class Params,
          std::enable_if_t<std::is_same_v<Params, Dn2NzParams>, int> = 0>
ASCSIM_API void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Params& p) {
  ascsim::isa::cube::to_nz(dst.place(), src.place(), ascsim::api::moved_as<T>,
                           {p.dnNum, p.nValue, p.dValue, p.srcDnMatrixStride, p.srcDValue, p.dstNzC0Stride,
                            p.dstNzNStride, p.dstNzMatrixStride},
                           true, enableSmallC0);
}

template <class T>
ASCSIM_API void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Nd2NzParams& params) {
  ascsim::isa::cube::to_nz(dst.place(), src.place(), ascsim::api::moved_as<T>, params);
}

/// A bias that is widened on its way to the bias table.
template <class T, class U, std::enable_if_t<!std::is_same_v<T, U>, int> = 0>
ASCSIM_API void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyParams& params) {
  ascsim::isa::cube::copy(dst.place(), ascsim::api::moved_as<T>, src.place(), ascsim::api::moved_as<U>,
                          ascsim::api::bursts(params));
}

/// Each burst is a row of the matrix.
template <class T, class Params = DataCopyExtParams>
ASCSIM_API void DataCopyPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Params& params,
                            Nd2NzParams shape) {
  shape.srcDValue =
      (ascsim::round_up(params.blockLen, ascsim::kBlockBytes) + params.srcStride * ascsim::kBlockBytes) /
      sizeof(PrimT<T>);
  DataCopy(dst, src, shape);
}

template <class T, std::uint8_t subBlockId = 0>
ASCSIM_API void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                               const DataCopyParams& params) {
  ascsim::isa::cube::copy_to_ub(dst.place(), src.place(), ascsim::api::moved_as<T>,
                                ascsim::api::bursts(params), subBlockId);
}

template <class T, std::uint8_t subBlockId = 0>
ASCSIM_API void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src, std::uint32_t count) {
  DataCopyL1ToUB<T, subBlockId>(
      dst, src, DataCopyParams(1, ascsim::api::bytes_of<PrimT<T>>(count) / ascsim::kBlockBytes, 0, 0));
}

template <class T, class U = PrimT<T>>
ASCSIM_API void Fill(const LocalTensor<T>& dst, const InitConstValueParams<U>& params) {
  ascsim::isa::cube::fill(dst.place(), ascsim::api::moved_as<T>, params.repeatTimes, params.blockNum,
                          params.dstGap, ascsim::scalar_bits(params.initValue));
}

template <class T, class U = PrimT<T>>
ASCSIM_API void InitConstValue(const LocalTensor<T>& dst, const InitConstValueParams<U>& params) {
  Fill(dst, params);
}

}  // namespace AscendC
