// The register variables of a vector function, and the call that starts one.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ascsim/api/number_types.h"
#include "ascsim/runtime.h"
#include "models/isa/reg/shape.h"
#include "models/isa/reg/unaligned.h"
#include "models/vf/scope.h"

namespace ascsim::api {

/// Here half and its like are classes too, and so is an object that stands for a number.
template <class T>
inline constexpr bool is_struct =
    std::is_class_v<T>&& dtype_of<T> == DType::none && !std::is_convertible_v<T, double>;

}  // namespace ascsim::api

namespace AscendC {
namespace Reg {

using ascsim::isa::reg::HighLowPart;
using ascsim::isa::reg::MaskMergeMode;

/// As a template argument: take the type from the register.
struct DefaultType {};

struct RegTrait {
  int REG_NUM = 1;
};
inline constexpr RegTrait RegTraitNumOne{1};
inline constexpr RegTrait RegTraitNumTwo{2};

/// Its layout does not depend on `T`, so `(RegTensor<U>&)reg` reinterprets the bytes.
template <class T, const RegTrait& regTrait = RegTraitNumOne>
struct RegTensor {
  using ActualT = T;
  using RegType = ascsim::isa::Register;
  static constexpr RegTrait trait = regTrait;
  static constexpr int REG_NUM = regTrait.REG_NUM;
  static_assert(REG_NUM == 1 || sizeof(T) == 8 || ascsim::dtype_of<T> == ascsim::DType::c32,
                "RegTraitNumTwo holds only 64-bit types and complex32");

  RegType reg[REG_NUM];
};

struct MaskReg {
  ascsim::isa::Register reg;
};

struct UnalignReg : ascsim::isa::reg::UnalignedRegister {};
using UnalignRegForLoad = UnalignReg;
using UnalignRegForStore = UnalignReg;

/// Loop counters are known while the body is recorded, so this is a plain number.
struct AddrReg {
  std::int64_t offset_bytes = 0;
  std::uint32_t innermost_stride = 0;  // in elements
};

template <class T>
ASCSIM_API AddrReg CreateAddrReg(std::uint16_t index0, std::uint32_t stride0) {
  // A stride may be a negative number that was made unsigned.
  return {std::int64_t{index0} * static_cast<std::int32_t>(stride0) * std::int64_t{sizeof(T)}, stride0};
}

template <class T, class... Inner>
ASCSIM_API AddrReg CreateAddrReg(std::uint16_t index0, std::uint32_t stride0, std::uint16_t index1,
                                 std::uint32_t stride1, Inner... inner) {
  static_assert(sizeof...(Inner) <= 4, "CreateAddrReg takes at most four loops");
  AddrReg address = CreateAddrReg<T>(index1, stride1, inner...);
  address.offset_bytes += CreateAddrReg<T>(index0, stride0).offset_bytes;
  return address;
}

}  // namespace Reg

namespace MicroAPI = Reg;

template <auto funcPtr, class... Args>
ASCSIM_API void asc_vf_call(Args&&... args) {
  static_assert(!std::is_member_function_pointer_v<decltype(funcPtr)>,
                "asc_vf_call takes a free or static function, not a member function");
  if constexpr ((ascsim::api::is_struct<std::decay_t<Args>> || ...)) ascsim::isa::report_struct_argument();
  const ascsim::isa::VfScope scope;
  funcPtr(static_cast<Args&&>(args)...);
}

template <auto funcPtr, class... Args>
ASCSIM_API void VF_CALL(Args&&... args) {
  asc_vf_call<funcPtr>(static_cast<Args&&>(args)...);
}

}  // namespace AscendC

using AscendC::asc_vf_call;

namespace ascsim::api {

/// The shape of the RegTensor type `U`, in a call that names the element type `T`.
template <class T, class U>
ASCSIM_API constexpr isa::reg::Shape shape_of() {
  using Element = typename U::ActualT;
  static_assert(std::is_same_v<T, AscendC::Reg::DefaultType> || sizeof(T) == sizeof(Element),
                "the type that the Reg:: call names is not that of its RegTensor");
  return {dtype_of<Element>, sizeof(Element), U::REG_NUM};
}

/// The lanes that a mask for `T` has.
template <class T, const AscendC::Reg::RegTrait& regTrait = AscendC::Reg::RegTraitNumOne>
ASCSIM_API constexpr isa::reg::Shape mask_shape() {
  return shape_of<T, AscendC::Reg::RegTensor<T, regTrait>>();
}

/// A scalar operand, in the element type of the RegTensor type `U`.
template <class U, class Scalar>
ASCSIM_API std::uint64_t lane_value(Scalar value) {
  return scalar_bits(static_cast<typename U::ActualT>(value));
}

}  // namespace ascsim::api
