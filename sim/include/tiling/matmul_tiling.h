// The host's tiling of the Matmul object.
#pragma once

#include <cstdint>

#include "kernel_tiling/matmul.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
using AscendC::tiling::TCubeTiling;
}

namespace matmul_tiling {

// clang-format off
enum class DataType : std::int32_t {
  DT_FLOAT, DT_FLOAT16, DT_INT8, DT_INT32, DT_UINT8, DT_INT16 = 6, DT_UINT16, DT_UINT32, DT_INT64, DT_UINT64, DT_DOUBLE,
  DT_BOOL, DT_BF16 = 27, DT_UNDEFINED, DT_INT4, DT_UINT1, DT_INT2, DT_UINT2, DT_BFLOAT16, DT_HIFLOAT8, DT_FLOAT8_E4M3FN,
  DT_FLOAT8_E5M2, DT_FLOAT4_E2M1, DT_FLOAT8_E8M0, DT_FLOAT4_E1M2, DT_MAX
};
enum class TPosition : std::int32_t {
  GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC, SPM, SHM = SPM, TSCM, MAX
};
// clang-format on
enum class CubeFormat : std::int32_t {
  ND,
  NZ,
  ZN,
  ZZ,
  NN,
  ND_ALIGN,
  SCALAR,
  VECTOR,
  COLUMN_MAJOR,
  ROW_MAJOR = ND
};
enum class MatrixTraverse : std::int32_t { NOSET, FIRSTM, FIRSTN };
enum class MatrixMadType : std::int32_t { NORMAL, HF32, MXMODE };
enum class DequantType : std::int32_t { SCALAR, TENSOR };
enum class ScheduleType : std::int32_t { INNER_PRODUCT, OUTER_PRODUCT, N_BUFFER_33 };

struct SysTilingTempBufSize {
  std::int32_t ubSize = 0, l1Size = 0, l0cSize = 0;
};

struct PlatformInfo {
  platform_ascendc::SocVersion socVersion{};
  std::uint64_t l1Size = 0, l0CSize = 0, ubSize = 0, l0ASize = 0, l0BSize = 0;
};

struct MatmulConfigParams {
  MatmulConfigParams(
      std::int32_t kind = 1, bool caches_ub = false,
      ScheduleType schedule = ScheduleType::INNER_PRODUCT,  // NOLINT(google-explicit-constructor)
      MatrixTraverse order = MatrixTraverse::NOSET, bool converts_on_vector = false)
      : mmConfigType(kind),
        enableL1CacheUB(caches_ub),
        scheduleType(schedule),
        traverse(order),
        enVecND2NZ(converts_on_vector) {}

  std::int32_t mmConfigType;
  bool enableL1CacheUB;
  ScheduleType scheduleType;
  MatrixTraverse traverse;
  bool enVecND2NZ;
};

}  // namespace matmul_tiling

namespace ascsim::api {

/// What the setters have asked for. A size below 1 is left to ascsim.
struct MatmulRequest {
  struct Matrix {
    matmul_tiling::TPosition position{};
    matmul_tiling::CubeFormat format{};
    matmul_tiling::DataType type = matmul_tiling::DataType::DT_FLOAT16;
    bool transposed = false;
  };
  struct Extents {
    std::int64_t m = -1, n = -1, k = -1;
  };

  Matrix a, b, c{.type = matmul_tiling::DataType::DT_FLOAT};
  AscendC::tiling::TCubeTiling given;  // the fields that are passed on as they are
  Extents shape, single, least_single, most_single, single_unit, base, least_base, most_base;
  std::int64_t cores = 1, l1_bytes = -1, l0c_bytes = -1, ub_bytes = -1;
  bool splits_k = false, scaled = false;
};

/// False, with the reason on the terminal, if no tiling meets the request.
bool tile_matmul(const MatmulRequest& request, AscendC::tiling::TCubeTiling& tiling);

}  // namespace ascsim::api

namespace matmul_tiling {

/// Each setter returns 0, which says that it succeeded.
class MatmulApiTilingBase {
 public:
  using Int = std::int32_t;

  MatmulApiTilingBase() = default;
  explicit MatmulApiTilingBase(const platform_ascendc::PlatformAscendC& /*platform*/) {}
  explicit MatmulApiTilingBase(const PlatformInfo& platform) {
    SetBufferSpace(platform.l1Size, platform.l0CSize, platform.ubSize);
  }

  Int SetAType(TPosition pos, CubeFormat type, DataType dataType, bool isTrans = false) {
    return set(request_.a, {pos, type, dataType, isTrans});
  }
  Int SetBType(TPosition pos, CubeFormat type, DataType dataType, bool isTrans = false) {
    return set(request_.b, {pos, type, dataType, isTrans});
  }
  Int SetCType(TPosition pos, CubeFormat type, DataType dataType) {
    return set(request_.c, {pos, type, dataType});
  }
  Int SetShape(Int m, Int n, Int k) { return set(request_.shape, {m, n, k}); }
  Int SetOrgShape(Int m, Int n, Int k) { return SetOrgShape(m, n, k, k); }
  Int SetOrgShape(Int m, Int n, Int ka, Int kb) {
    return set(given().M, m) | set(given().N, n) | set(given().Ka, ka) | set(given().Kb, kb);
  }
  Int EnableBias(bool isBias = false) { return set(given().isBias, isBias); }
  Int SetBias(bool isBias = false) { return EnableBias(isBias); }
  Int SetFixSplit(Int baseM = -1, Int baseN = -1, Int baseK = -1) {
    return set(request_.base, {baseM, baseN, baseK});
  }
  Int SetSplitRange(Int maxM = -1, Int maxN = -1, Int maxK = -1, Int minM = -1, Int minN = -1,
                    Int minK = -1) {
    return set(request_.most_base, {maxM, maxN, maxK}) | set(request_.least_base, {minM, minN, minK});
  }
  Int SetBufferSpace(Int l1Size = -1, Int l0CSize = -1, Int ubSize = -1, Int /*btSize*/ = -1) {
    return set(request_.l1_bytes, l1Size) | set(request_.l0c_bytes, l0CSize) | set(request_.ub_bytes, ubSize);
  }
  Int SetTraverse(MatrixTraverse traverse) {
    return set(given().iterateOrder, traverse == MatrixTraverse::FIRSTN);
  }
  Int SetMadType(MatrixMadType madType) { return set(request_.scaled, madType == MatrixMadType::MXMODE); }
  void SetMatmulConfigParams(const MatmulConfigParams& params) {
    if (params.traverse != MatrixTraverse::NOSET) SetTraverse(params.traverse);
  }
  void SetMatmulConfigParams(Int kind = 1, bool cachesUb = false,
                             ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                             MatrixTraverse traverse = MatrixTraverse::NOSET, bool enVecND2NZ = false) {
    SetMatmulConfigParams(MatmulConfigParams(kind, cachesUb, schedule, traverse, enVecND2NZ));
  }

#define ASCSIM_LAYOUT(X, S, D)                                                 \
  Int Set##X##Layout(Int b, Int s, Int n, Int g, Int d) {                      \
    return set(given().X##LayoutInfoB, b) | set(given().X##LayoutInfo##S, s) | \
           set(given().X##LayoutInfoN, n) | set(given().X##LayoutInfoG, g) |   \
           set(given().X##LayoutInfo##D, d);                                   \
  }
  ASCSIM_LAYOUT(A, S, D)
  ASCSIM_LAYOUT(B, S, D)
  ASCSIM_LAYOUT(C, S1, S2)
#undef ASCSIM_LAYOUT
  Int SetBatchNum(Int batch) { return set(given().BatchNum, batch); }
  Int SetBatchInfoForNormal(Int batchA, Int batchB, Int m, Int n, Int k) {
    const Int batch = batchA > batchB ? batchA : batchB;
    return SetALayout(batchA, m, 1, 1, k) | SetBLayout(batchB, n, 1, 1, k) | SetCLayout(batch, m, 1, 1, n) |
           SetBatchNum(batch);
  }

  // Every tiling of ours leaves room for a bias, scales and indices, and has two buffers where they fit.
  Int SetBiasType(TPosition /*pos*/, CubeFormat /*type*/, DataType /*dataType*/) { return 0; }
  Int SetScaleAType(TPosition /*pos*/, CubeFormat /*type*/, bool /*isTrans*/ = false) { return 0; }
  Int SetScaleBType(TPosition /*pos*/, CubeFormat /*type*/, bool /*isTrans*/ = true) { return 0; }
  Int SetDequantType(DequantType /*type*/) { return 0; }
  Int SetSparse(bool /*isSparse*/ = false) { return 0; }
  Int SetDoubleBuffer(bool /*a*/, bool /*b*/, bool /*c*/, bool /*bias*/, bool /*toNz*/ = true,
                      bool /*toNd*/ = true) {
    return 0;
  }

  std::int64_t GetTiling(AscendC::tiling::TCubeTiling& tiling) {
    if (!ascsim::api::tile_matmul(request_, made_)) return -1;
    tiling = made_;
    return 0;
  }
  Int GetBaseM() const { return made_.baseM; }
  Int GetBaseN() const { return made_.baseN; }
  Int GetBaseK() const { return made_.baseK; }
  Int GetSingleShape(Int& m, Int& n, Int& k) {
    return made() ? set(m, made_.singleCoreM) | set(n, made_.singleCoreN) | set(k, made_.singleCoreK) : -1;
  }
  Int GetCoreNum(Int& dim, Int& mDim, Int& nDim) {
    if (!made()) return -1;
    return set(dim, made_.usedCoreNum) | set(mDim, (made_.M - 1) / made_.singleCoreM + 1) |
           set(nDim, (made_.N - 1) / made_.singleCoreN + 1);
  }

 protected:
  template <class T>
  struct Same {
    using Type = T;
  };
  template <class T>
  static Int set(T& field, const typename Same<T>::Type& value) {
    field = value;
    return 0;
  }

  ascsim::api::MatmulRequest request_;

 private:
  AscendC::tiling::TCubeTiling& given() { return request_.given; }
  bool made() { return made_.usedCoreNum != 0 || ascsim::api::tile_matmul(request_, made_); }

  AscendC::tiling::TCubeTiling made_;
};

class MatmulApiTiling : public MatmulApiTilingBase {
 public:
  using MatmulApiTilingBase::MatmulApiTilingBase;
};

class BatchMatmulTiling : public MatmulApiTilingBase {
 public:
  using MatmulApiTilingBase::MatmulApiTilingBase;
};

class MultiCoreMatmulTiling : public MatmulApiTilingBase {
 public:
  using MatmulApiTilingBase::MatmulApiTilingBase;

  Int SetDim(Int dim) { return set(request_.cores, dim); }
  Int SetSingleShape(Int m = -1, Int n = -1, Int k = -1) { return set(request_.single, {m, n, k}); }
  Int SetSingleRange(Int maxM = -1, Int maxN = -1, Int maxK = -1, Int minM = -1, Int minN = -1,
                     Int minK = -1) {
    return set(request_.most_single, {maxM, maxN, maxK}) | set(request_.least_single, {minM, minN, minK});
  }
  Int SetAlignSplit(Int alignM, Int alignN, Int alignK) {
    return set(request_.single_unit, {alignM, alignN, alignK});
  }
  void EnableMultiCoreSplitK(bool flag) { request_.splits_k = flag; }
  void SetSplitK(bool flag) { EnableMultiCoreSplitK(flag); }
};

}  // namespace matmul_tiling

#define ASCSIM_TEMPORARY_SIZES(Name)                                         \
  inline std::int32_t Name(const AscendC::tiling::TCubeTiling& tiling,       \
                           matmul_tiling::SysTilingTempBufSize& bufSize) {   \
    bufSize = {tiling.shareUbSize, tiling.shareL1Size, tiling.shareL0CSize}; \
    return 0;                                                                \
  }
ASCSIM_TEMPORARY_SIZES(MatmulGetTmpBufSize)
ASCSIM_TEMPORARY_SIZES(MatmulGetTmpBufSizeV2)
ASCSIM_TEMPORARY_SIZES(MultiCoreMatmulGetTmpBufSize)
ASCSIM_TEMPORARY_SIZES(MultiCoreMatmulGetTmpBufSizeV2)
ASCSIM_TEMPORARY_SIZES(BatchMatmulGetTmpBufSize)
ASCSIM_TEMPORARY_SIZES(BatchMatmulGetTmpBufSizeV2)
#undef ASCSIM_TEMPORARY_SIZES
