// The Matmul object.
#pragma once

#include "ascsim/api/matmul/object.h"
#include "ascsim/api/number_types.h"

namespace ascsim::api {

constexpr MatmulApiStaticTiling constants_of(const MatmulApiStaticTiling& tiling) { return tiling; }
constexpr MatmulApiStaticTiling constants_of(const MatmulConfig& config) { return {{}, config}; }

template <class Type>
inline constexpr MatmulTraits::Matrix kMatrixOf{dtype_of<typename Type::T>, Type::pos,    Type::format,
                                                Type::scaleFormat,          Type::layout, Type::ibShare};

ASCSIM_API void init_matmuls(AscendC::TPipe* /*pipe*/) {}
ASCSIM_API void init_matmuls(AscendC::TPipe* /*pipe*/, MatmulObject& /*given_its_tiling_later*/) {}

template <class... Rest>
ASCSIM_API void init_matmuls(AscendC::TPipe* pipe, MatmulObject& object,
                             const AscendC::tiling::TCubeTiling* tiling, Rest&&... rest) {
  object.Init(tiling, pipe);
  init_matmuls(pipe, rest...);
}

template <class T>
ASCSIM_API MatmulObject* object_or_null(T& argument) {
  if constexpr (std::is_base_of_v<MatmulObject, T>) return &argument;
  return nullptr;
}

/// `macro` is the name ASCENDC_CUBE_ONLY if that macro is not defined.
template <class... Arguments>
ASCSIM_API bool register_matmuls(const char* macro, AscendC::TPipe* pipe, Arguments&&... arguments) {
  init_matmuls(pipe, arguments...);
  return register_matmuls(macro[0] != 'A', {object_or_null(arguments)...});
}

}  // namespace ascsim::api

#define ASCSIM_TEXT_OF(...) #__VA_ARGS__
#define ASCSIM_EXPANDED(...) ASCSIM_TEXT_OF(__VA_ARGS__)
// Messages go through flags alone here, so the workspace is not used.
#define REGIST_MATMUL_OBJ(tpipe, workspace, ...) \
  if (::ascsim::api::register_matmuls(ASCSIM_EXPANDED(ASCENDC_CUBE_ONLY), tpipe, __VA_ARGS__)) return;
#define REGIST_MATMUL_OBJ_STATIC REGIST_MATMUL_OBJ
#define MATMUL_POLICY_DEFAULT_OF(DEFAULT) \
  template <const auto&, class...>        \
  class MATMUL_POLICY = ::AscendC::Impl::Detail::DEFAULT

namespace AscendC {

// Kernels rely on these coming with the Matmul object.
template <class T>
ASCSIM_API T CeilAlign(T value, T unit) {
  return unit == 0 ? 0 : (value + unit - 1) / unit * unit;
}

ASCSIM_API std::uint16_t CeilAlign(std::uint16_t value, std::uint16_t unit) {
  return CeilAlign<std::uint16_t>(value, unit);
}

ASCSIM_API std::uint16_t CeilDiv(std::uint16_t value, std::uint16_t unit) {
  return unit == 0 ? 0 : (value + unit - 1) / unit;
}

template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE = C_TYPE, const auto& MM_CFG = CFG_NORM,
          class MM_CB = MatmulCallBackFunc<>, MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)>
class MatmulImpl : public ascsim::api::MatmulObject {
  using Problem = ascsim::api::MatmulProblem;
  using DstT = typename C_TYPE::T;

  static constexpr ascsim::api::MatmulTraits kTraits{ascsim::api::kMatrixOf<A_TYPE>,
                                                     ascsim::api::kMatrixOf<B_TYPE>,
                                                     ascsim::api::kMatrixOf<C_TYPE>,
                                                     ascsim::api::kMatrixOf<BIAS_TYPE>,
                                                     ascsim::api::constants_of(MM_CFG),
                                                     MATMUL_POLICY<MM_CFG>::ascsim_policy,
                                                     MM_CB::DataCopyOutPtr,
                                                     MM_CB::CopyA1Ptr,
                                                     MM_CB::CopyB1Ptr};

 public:
  ASCSIM_API MatmulImpl() : MatmulObject(kTraits) {}

#define ASCSIM_SETTER(Name, field, Element, turned)                                      \
  ASCSIM_API void Name(const GlobalTensor<Element>& tensor, bool isTranspose = turned) { \
    set(&Problem::field, {tensor.place(), isTranspose});                                 \
  }                                                                                      \
  ASCSIM_API void Name(const LocalTensor<Element>& tensor, bool isTranspose = turned) {  \
    set(&Problem::field, {tensor.place(), isTranspose});                                 \
  }
  ASCSIM_SETTER(SetTensorA, a, typename A_TYPE::T, false)
  ASCSIM_SETTER(SetTensorB, b, typename B_TYPE::T, false)
  ASCSIM_SETTER(SetBias, bias, typename BIAS_TYPE::T, false)
  ASCSIM_SETTER(SetTensorScaleA, a_scales, fp8_e8m0_t, false)
  ASCSIM_SETTER(SetTensorScaleB, b_scales, fp8_e8m0_t, true)
  ASCSIM_SETTER(SetSparseIndex, indices, std::uint8_t, false)
  ASCSIM_SETTER(SetQuantVector, words, std::uint64_t, false)
#undef ASCSIM_SETTER

  template <class T>
  ASCSIM_API void SetWorkspace(const GlobalTensor<T>& addr) {
    workspace_ = addr.place();
  }
  template <class T>
  ASCSIM_API void SetWorkspace(const T* addr, int /*size*/) {
    workspace_ = {const_cast<T*>(addr)};
  }
  /// Only older chips convert formats in UB.
  ASCSIM_API void SetLocalWorkspace(const LocalTensor<std::uint8_t>& /*tmpBuffer*/) {}

  template <bool sync = true>
  ASCSIM_API bool Iterate(bool enPartialSum = false) {
    return iterate(sync, enPartialSum);
  }
  template <bool sync = true, class T>
  ASCSIM_API bool Iterate(bool enPartialSum, const LocalTensor<T>& localCmatrix) {
    return iterate(sync, enPartialSum, localCmatrix.place());
  }

  template <bool sync = true, bool doPad = false, template <class> class Tensor>
  ASCSIM_API void GetTensorC(const Tensor<DstT>& c, std::uint8_t enAtomic = 0,
                             bool enSequentialWrite = false) {
    get_block(sync, {c.place(), enAtomic, enSequentialWrite});
  }
  template <bool sync = true>
  ASCSIM_API void GetTensorC(const GlobalTensor<DstT>& gm, const LocalTensor<DstT>& c,
                             std::uint8_t enAtomic = 0, bool enSequentialWrite = false) {
    get_block(sync, {gm.place(), enAtomic, enSequentialWrite}, c.place());
  }
  template <bool sync = true>
  ASCSIM_API GlobalTensor<DstT> GetTensorC(std::uint8_t /*enAtomic*/ = 0,
                                           bool /*enSequentialWrite*/ = false) {
    GlobalTensor<DstT> block;
    block.SetGlobalBuffer(static_cast<DstT*>(next_in_gm()));
    return block;
  }

  template <bool sync = true, template <class> class Tensor>
  ASCSIM_API void IterateAll(const Tensor<DstT>& c, std::uint8_t enAtomic = 0, bool enSequentialWrite = false,
                             bool /*waitIterateAll*/ = false, bool fakeMsg = false) {
    iterate_all(sync, {c.place(), enAtomic, enSequentialWrite}, fakeMsg);
  }

  template <bool sync = true, bool waitIterateBatch = false, template <class> class Tensor, class Count,
            std::enable_if_t<!std::is_same_v<Count, bool>, int> = 0>
  ASCSIM_API void IterateBatch(const Tensor<DstT>& c, Count batchA, std::uint32_t batchB,
                               bool enSequentialWrite, std::uint32_t matrixStrideA = 0,
                               std::uint32_t matrixStrideB = 0, std::uint32_t /*matrixStrideC*/ = 0,
                               bool enPartialSum = false, std::uint8_t enAtomic = 0) {
    iterate_batch(sync, {c.place(), enAtomic, enSequentialWrite},
                  {static_cast<std::uint32_t>(batchA), batchB, matrixStrideA, matrixStrideB}, enPartialSum);
  }
  template <template <class> class Tensor, class Flag, std::enable_if_t<std::is_same_v<Flag, bool>, int> = 0>
  ASCSIM_API void IterateBatch(const Tensor<DstT>& c, Flag enPartialSum, std::uint8_t enAtomic,
                               bool enSequentialWrite, std::uint32_t matrixStrideA = 0,
                               std::uint32_t matrixStrideB = 0, std::uint32_t /*matrixStrideC*/ = 0) {
    iterate_batch(true, {c.place(), enAtomic, enSequentialWrite},
                  {batch_.a, batch_.b, matrixStrideA, matrixStrideB}, enPartialSum);
  }
  template <bool sync = true, bool waitIterateBatch = false>
  ASCSIM_API void IterateNBatch(std::uint32_t batchLoop, std::uint32_t batchA, std::uint32_t batchB,
                                bool enSequentialWrite, std::uint32_t matrixStrideA = 0,
                                std::uint32_t matrixStrideB = 0, std::uint32_t /*matrixStrideC*/ = 0) {
    iterate_batch(sync, {workspace_, 0, enSequentialWrite},
                  {batchA, batchB, matrixStrideA, matrixStrideB, batchLoop}, false);
  }
  template <bool sync = true>
  ASCSIM_API GlobalTensor<DstT> GetBatchTensorC(std::uint32_t /*batchA*/, std::uint32_t /*batchB*/,
                                                bool /*enSequentialWrite*/ = false) {
    return GetTensorC();
  }
};

template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE = C_TYPE, const auto& MM_CFG = CFG_NORM,
          class MM_CB = MatmulCallBackFunc<>, MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)>
using Matmul = MatmulImpl<A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE, MM_CFG, MM_CB, MATMUL_POLICY>;

}  // namespace AscendC
