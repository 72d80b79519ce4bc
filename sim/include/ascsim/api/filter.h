// DropOut, and the Select whose mask has an element for each lane.
#pragma once

#include "ascsim/api/typed.h"

namespace AscendC {

struct DropOutShapeInfo {
  std::uint32_t firstAxis = 0, srcLastAxis = 0, maskLastAxis = 0;
};
using SelectWithBytesMaskShapeInfo = DropOutShapeInfo;

}  // namespace AscendC

namespace ascsim::api {

void drop_out(Typed dst, Typed src, Typed mask, const LocalView* scratch, float keep,
              AscendC::DropOutShapeInfo shape, std::uint32_t mode);
/// One of the sources is a scalar.
void select_by_elements(Typed dst, Typed src0, Typed src1, Typed mask, const LocalView& scratch,
                        AscendC::DropOutShapeInfo shape, std::uint32_t src_size, std::uint32_t mask_size);

}  // namespace ascsim::api

namespace AscendC {

#define ASCSIM_FORM(scratch, ...)                                                            \
  template <class T, bool isInitBitMode = false, std::uint32_t dropOutMode = 0>              \
  ASCSIM_API void DropOut(const LocalTensor<T>& dst, const LocalTensor<T>& src,              \
                          const LocalTensor<std::uint8_t>& mask, __VA_ARGS__ float keepProb, \
                          const DropOutShapeInfo& info) {                                    \
    using namespace ascsim::api;                                                             \
    drop_out(typed(dst), typed(src), typed(mask), scratch, keepProb, info, dropOutMode);     \
  }
ASCSIM_BOTH_FORMS(ASCSIM_FORM)
#undef ASCSIM_FORM

#define ASCSIM_SELECT(Name, Source0, Source1, tensor)                                                   \
  template <class T, class U, bool isReuseMask = true>                                                  \
  ASCSIM_API void Name(const LocalTensor<T>& dst, const Source0& src0, const Source1& src1,             \
                       const LocalTensor<U>& mask, const LocalTensor<std::uint8_t>& sharedTmpBuffer,    \
                       const SelectWithBytesMaskShapeInfo& info) {                                      \
    using namespace ascsim::api;                                                                        \
    select_by_elements(typed(dst), typed(src0), typed(src1), typed(mask), sharedTmpBuffer.view(), info, \
                       (tensor).GetSize(), mask.GetSize());                                             \
  }
ASCSIM_SELECT(Select, LocalTensor<T>, T, src0)
ASCSIM_SELECT(Select, T, LocalTensor<T>, src1)
// The old name.
ASCSIM_SELECT(SelectWithBytesMask, LocalTensor<T>, T, src0)
ASCSIM_SELECT(SelectWithBytesMask, T, LocalTensor<T>, src1)
#undef ASCSIM_SELECT

}  // namespace AscendC
