// How the element-wise calls pack their operands for the library.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ascsim/api/number_types.h"
#include "ascsim/api/repeat_params.h"
#include "ascsim/api/tensor.h"
#include "models/isa/vector/arithmetic.h"

namespace AscendC {

struct BinaryDefaultType {};

/// When both sources are tensors, says which one stands for the scalar.
struct BinaryConfig {
  std::int8_t scalarTensorIndex = 1;
};
inline constexpr BinaryConfig DEFAULT_BINARY_CONFIG{1};

}  // namespace AscendC

namespace ascsim::api {

/// A mask in either of its forms, so that one overload takes both.
struct AnyMask {
  isa::Extent extent;

  ASCSIM_API AnyMask(std::uint64_t lanes) : extent(isa::Extent::masked(lanes, 0)) {}
  template <class Word>
  ASCSIM_API AnyMask(const Word* bits) : extent(isa::Extent::masked(bits, 0)) {}

  ASCSIM_API isa::Extent repeated(std::int64_t repeats, bool set_mask) const {
    return {extent.form, set_mask, repeats, extent.value, extent.bits};
  }
};

/// A parameter of this type takes no part in deduction.
template <class T>
using Given = std::enable_if_t<true, T>;

template <class T>
inline constexpr bool is_local_tensor = false;
template <class T>
inline constexpr bool is_local_tensor<AscendC::LocalTensor<T>> = true;

template <class T>
ASCSIM_API isa::Argument lanes_of(const AscendC::LocalTensor<T>& tensor, std::uint32_t block_stride = 1,
                                  std::uint32_t repeat_stride = kBlocksPerVector) {
  return {
      isa::Argument::Kind::lanes, dtype_of<AscendC::PrimT<T>>, {ref(tensor), block_stride, repeat_stride}, 0};
}

// An operand with the strides that a call's `repeatParams` gives it.
template <class Tensor, class Params>
ASCSIM_API isa::Argument dst_of(const Tensor& tensor, const Params& params) {
  return api::lanes_of(tensor, params.dstBlkStride, params.dstRepStride);
}
template <class Tensor>
ASCSIM_API isa::Argument src_of(const Tensor& tensor, const AscendC::UnaryRepeatParams& params) {
  return api::lanes_of(tensor, params.srcBlkStride, params.srcRepStride);
}
template <class Tensor>
ASCSIM_API isa::Argument src0_of(const Tensor& tensor, const AscendC::BinaryRepeatParams& params) {
  return api::lanes_of(tensor, params.src0BlkStride, params.src0RepStride);
}
template <class Tensor>
ASCSIM_API isa::Argument src1_of(const Tensor& tensor, const AscendC::BinaryRepeatParams& params) {
  return api::lanes_of(tensor, params.src1BlkStride, params.src1RepStride);
}

/// A scalar for lanes of type `T`: a value, or the first element of a tensor.
template <class T, class Scalar>
ASCSIM_API isa::Argument scalar_for(const Scalar& scalar) {
  using Element = AscendC::PrimT<T>;
  if constexpr (is_local_tensor<Scalar>) {
    return {isa::Argument::Kind::element, dtype_of<typename Scalar::PrimType>, {ref(scalar)}, 0};
  } else {
    return {isa::Argument::Kind::value, dtype_of<Element>, {}, scalar_bits(static_cast<Element>(scalar))};
  }
}

/// Source `index` of a call that takes a tensor and a scalar in either order.
template <int index, int scalar_index, class Source, class Other>
ASCSIM_API isa::Argument either(const Source& source, const Other&, std::uint32_t block_stride = 1,
                                std::uint32_t repeat_stride = kBlocksPerVector) {
  static_assert(is_local_tensor<Source> || is_local_tensor<Other>,
                "one of the two sources must be a LocalTensor");
  if constexpr (is_local_tensor<Source> && (!is_local_tensor<Other> || index != scalar_index)) {
    return lanes_of(source, block_stride, repeat_stride);
  } else {
    return scalar_for<typename Other::PrimType>(source);
  }
}

/// The two sources of such a call; the strides are the tensor's.
struct Sources {
  isa::Argument first;
  isa::Argument second;
};

template <int scalar_index, class First, class Second>
ASCSIM_API Sources either_order(const First& src0, const Second& src1, std::uint32_t block_stride = 1,
                                std::uint32_t repeat_stride = kBlocksPerVector) {
  return {api::either<0, scalar_index>(src0, src1, block_stride, repeat_stride),
          api::either<1, scalar_index>(src1, src0, block_stride, repeat_stride)};
}

}  // namespace ascsim::api
