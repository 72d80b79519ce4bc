// From the parameter structures of Mmad and Fixpipe to the instructions.
#include "ascsim/api/cube/fixpipe.h"
#include "ascsim/api/cube/mmad.h"
#include "sim/library/resources/resources.h"

namespace ascsim::api {
namespace {

using AscendC::CO2Layout;
using isa::cube::Drain;

const Constraint& kHasMatrices = constrain({.calls = "DataCopy from L0C",
                                            .rule = "With nz2ndEn, SetFixpipeNz2ndFlag has been called",
                                            .breach = Breach::stop});

/// `nz_unit` is the bytes that dstStride counts for an NZ result.
Drain drain_of(const DrainOperands& operands, const FixpipeFields& fields, std::uint64_t nz_unit,
               const AscendC::Nz2NdParams& matrices, std::uint32_t matrix_rows) {
  const bool is_nz = operands.format == CO2Layout::NZ;
  const std::uint64_t size = size_of(operands.dst_type);
  return {.src = operands.src,
          .src_type = operands.src_type,
          .dst_type = operands.dst_type,
          .m = fields.mSize,
          .n = fields.nSize,
          .src_stride = fields.srcStride,
          .src_matrix_stride = matrices.srcNdStride * matrix_rows,
          .dst_stride = fields.dstStride * (is_nz ? nz_unit : size),
          .dst_matrix_stride = matrices.dstNdStride * size,
          .matrices = is_nz ? 1U : matrices.ndNum,
          .layout = static_cast<Drain::Layout>(operands.format),
          .quantisation = fields.quantPre,
          .scale = fields.deqScalar,
          .scales = operands.scales.buffer_end == 0 ? isa::cube::drain_registers().scales : operands.scales,
          .relu = fields.reluEn,
          .split_channels = fields.isChannelSplit,
          .unit_flag = fields.unitFlag};
}

}  // namespace

void mmad(isa::cube::Product product, const isa::UbRef* bias, const AscendC::MmadParams& params) {
  using Start = isa::cube::Product::Start;
  product.m = params.m;
  product.n = params.n;
  product.k = params.k;
  product.unit_flag = params.unitFlag;
  product.k_aligned = params.kDirectionAlign;
  product.gemv = !params.disableGemv;
  product.bias = bias != nullptr ? *bias : isa::UbRef::at(Space::bias_table, 0);
  if (bias != nullptr) {
    product.start = bias->space() == Space::l0c ? Start::result : Start::bias;
  } else if (params.isBias || !params.cmatrixInitVal) {
    product.start = params.cmatrixSource ? Start::bias : Start::result;
  }
  isa::cube::mmad(product);
}

Drain drain_for(const DrainOperands& operands, const AscendC::FixpipeParamsV220& params) {
  return drain_of(operands, params, kBlockBytes, {params.ndNum, params.srcNdStride, params.dstNdStride},
                  isa::cube::matrix_stride_rows());
}

Drain drain_for(const DrainOperands& operands, const AscendC::DataCopyCO12DstParams& params) {
  const isa::cube::DrainRegisters& registers = isa::cube::drain_registers();
  if (params.nz2ndEn && registers.matrices == 0)
    breach(kHasMatrices, "DataCopy is to turn NZ into ND, but SetFixpipeNz2ndFlag has given it no matrix");
  const FixpipeFields fields{params.nSize,     params.mSize,        params.srcStride,
                             params.dstStride, params.reluPre != 0, params.quantPre,
                             registers.scale,  params.unitFlag,     params.channelSplit};
  Drain drain = drain_of(
      operands, fields, kBlockBytes,
      AscendC::Nz2NdParams(registers.matrices, registers.src_matrix_stride, registers.dst_matrix_stride),
      isa::cube::matrix_stride_rows());
  drain.api = "DataCopy";
  return drain;
}

Drain drain_for(const DrainOperands& operands, const FixpipeFields& fields,
                const AscendC::Nz2NdParams& matrices) {
  return drain_of(operands, fields, size_of(operands.dst_type), matrices, 1);
}

Drain drain_for(const DrainOperands& operands, const FixpipeFields& fields,
                const AscendC::Nz2DnParams& matrices) {
  Drain drain =
      drain_for(operands, fields,
                AscendC::Nz2NdParams(matrices.dnNum, matrices.srcNzMatrixStride, matrices.dstDnMatrixStride));
  drain.src_row_stride = matrices.srcNzC0Stride;
  return drain;
}

}  // namespace ascsim::api
