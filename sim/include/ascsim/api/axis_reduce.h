// High-level reductions along an axis of a matrix.
#pragma once

#include "ascsim/api/typed.h"

namespace AscendC {

namespace Pattern::Reduce {
struct AR {
  static constexpr ReducePattern value = ReducePattern::AR;
};
struct RA {
  static constexpr ReducePattern value = ReducePattern::RA;
};
}  // namespace Pattern::Reduce

struct SumParams {
  std::uint32_t outter = 1, inner, n;
};
struct MeanParams {
  std::uint32_t outter = 1, inner, n;
};

}  // namespace AscendC

namespace ascsim::api {

enum class AxisReduction : std::uint8_t { Sum, Mean, Max, Min, Prod, Any, All };

void reduce_axis(AxisReduction reduction, AscendC::ReducePattern pattern, Typed dst, Typed src,
                 const LocalView* scratch, const std::uint32_t* shape, bool padded_rows, bool reuse_source);
/// `mean_in` is the type in which a mean is taken, or none for a sum.
void sum_rows(Typed dst, Typed src, const LocalView* scratch, AscendC::SumParams shape, DType mean_in,
              std::int32_t axis);
void reduce_xor_sum(Typed dst, Typed src0, Typed src1, const LocalView* scratch, std::uint32_t count,
                    bool reuse);

}  // namespace ascsim::api

namespace AscendC {

#define ASCSIM_REDUCE(Name, scratch, ...)                                                                    \
  template <class T, class pattern, bool isReuseSource = false>                                              \
  ASCSIM_API void Reduce##Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                         \
                               __VA_ARGS__ const std::uint32_t srcShape[], bool srcInnerPad) {               \
    using namespace ascsim::api;                                                                             \
    reduce_axis(AxisReduction::Name, pattern::value, typed(dst), typed(src), scratch, srcShape, srcInnerPad, \
                isReuseSource);                                                                              \
  }
#define ASCSIM_FORM(scratch, ...)                                                                        \
  ASCSIM_REDUCE(Sum, scratch, __VA_ARGS__)                                                               \
  ASCSIM_REDUCE(Mean, scratch, __VA_ARGS__)                                                              \
  ASCSIM_REDUCE(Max, scratch, __VA_ARGS__)                                                               \
  ASCSIM_REDUCE(Min, scratch, __VA_ARGS__)                                                               \
  ASCSIM_REDUCE(Prod, scratch, __VA_ARGS__)                                                              \
  ASCSIM_REDUCE(Any, scratch, __VA_ARGS__)                                                               \
  ASCSIM_REDUCE(All, scratch, __VA_ARGS__)                                                               \
  template <class T, std::int32_t reduceDim = -1, bool isReuseSource = false, bool isBasicBlock = false> \
  ASCSIM_API void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src,                              \
                      __VA_ARGS__ const SumParams& params) {                                             \
    using namespace ascsim::api;                                                                         \
    sum_rows(typed(dst), typed(src), scratch, params, ascsim::DType::none, reduceDim);                   \
  }                                                                                                      \
  template <class T, class accType = T, bool isReuseSource = false, bool isBasicBlock = false,           \
            std::int32_t reduceDim = -1>                                                                 \
  ASCSIM_API void Mean(const LocalTensor<T>& dst, const LocalTensor<T>& src,                             \
                       __VA_ARGS__ const MeanParams& params) {                                           \
    using namespace ascsim::api;                                                                         \
    sum_rows(typed(dst), typed(src), scratch, {params.outter, params.inner, params.n},                   \
             ascsim::dtype_of<accType>, reduceDim);                                                      \
  }                                                                                                      \
  template <class T, bool isReuseSource = false>                                                         \
  ASCSIM_API void ReduceXorSum(const LocalTensor<T>& dst, const LocalTensor<T>& src0,                    \
                               const LocalTensor<T>& src1, __VA_ARGS__ std::uint32_t calCount) {         \
    using namespace ascsim::api;                                                                         \
    reduce_xor_sum(typed(dst), typed(src0), typed(src1), scratch, calCount, isReuseSource);              \
  }
ASCSIM_BOTH_FORMS(ASCSIM_FORM)
#undef ASCSIM_FORM
#undef ASCSIM_REDUCE

}  // namespace AscendC
