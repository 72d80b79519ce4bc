// `Std::`, the part of the standard library that kernels may use, and the layouts built on its tuple.
#pragma once

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>

#include "ascsim/api/number_types.h"
#include "ascsim/runtime.h"

namespace ascsim::api {

void report_mixed_types(const char* api);
void report_negative_root();

template <class T, class U>
ASCSIM_API constexpr void require_one_type([[maybe_unused]] const char* api) {
  if constexpr (!std::is_same_v<std::remove_cv_t<T>, std::remove_cv_t<U>>) {
    if (!__builtin_is_constant_evaluated()) report_mixed_types(api);
  }
}

}  // namespace ascsim::api

namespace AscendC::Std {

using std::add_const, std::add_const_t, std::add_cv, std::add_cv_t, std::add_lvalue_reference,
    std::add_lvalue_reference_t, std::add_pointer, std::add_pointer_t, std::add_rvalue_reference,
    std::add_rvalue_reference_t, std::add_volatile, std::add_volatile_t, std::conditional, std::conditional_t,
    std::decay, std::decay_t, std::enable_if, std::enable_if_t, std::remove_const, std::remove_const_t,
    std::remove_cv, std::remove_cv_t, std::remove_pointer, std::remove_pointer_t, std::remove_reference,
    std::remove_reference_t, std::remove_volatile, std::remove_volatile_t, std::tuple_element,
    std::tuple_element_t;
using std::is_array, std::is_array_v, std::is_base_of, std::is_base_of_v, std::is_const, std::is_const_v,
    std::is_convertible, std::is_convertible_v, std::is_integral, std::is_integral_v, std::is_pointer,
    std::is_pointer_v, std::is_reference, std::is_reference_v, std::is_same, std::is_same_v, std::is_void,
    std::is_void_v, std::is_signed, std::is_signed_v, std::is_unsigned, std::is_unsigned_v, std::is_enum,
    std::is_enum_v, std::tuple_size, std::tuple_size_v;
using std::tuple, std::make_tuple, std::tie, std::get, std::forward, std::move, std::declval,
    std::forward_as_tuple, std::integral_constant, std::bool_constant, std::true_type, std::false_type,
    std::index_sequence, std::make_index_sequence, std::void_t;

template <class T>
using remove_cvref_t = std::remove_cv_t<std::remove_reference_t<T>>;

template <class T>
inline constexpr bool is_floating_point_v = std::is_floating_point_v<T> || ascsim::numbers::is_narrow<T>;
template <class T>
struct is_floating_point : std::bool_constant<is_floating_point_v<T>> {};

template <class T, class... Types>
inline constexpr bool is_one_of_v = (std::is_same_v<T, Types> || ...);

template <class T, class U>
using IsSame = std::bool_constant<std::is_same_v<T, U>>;

template <std::size_t value>
using Int = std::integral_constant<std::size_t, value>;

template <class T, class U>
ASCSIM_API constexpr auto max(const T& src0, const U& src1) {
  ascsim::api::require_one_type<T, U>("Std::max");
  return src0 > src1 ? src0 : src1;
}

template <class T, class U>
ASCSIM_API constexpr auto min(const T& src0, const U& src1) {
  ascsim::api::require_one_type<T, U>("Std::min");
  return src0 < src1 ? src0 : src1;
}

template <class T>
constexpr T abs(T src) {
  return src <= 0 ? 0 - src : src;
}

template <class T>
ASCSIM_API T sqrt(T src) {
  if (static_cast<double>(src) < 0) ascsim::api::report_negative_root();
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(__builtin_sqrtl(src));  // exact for every 64-bit integer
  } else {
    return __builtin_sqrtf(src);
  }
}

template <class T, class U>
constexpr auto ceil_division(T value, U unit) {
  return (value + unit - 1) / unit;
}

template <class T, class U>
constexpr auto ceil_align(T value, U unit) {
  return ceil_division(value, unit) * unit;
}

}  // namespace AscendC::Std

namespace ascsim::api {

template <class T>
inline constexpr bool is_tuple = false;
template <class... Items>
inline constexpr bool is_tuple<std::tuple<Items...>> = true;

template <class Shape>
constexpr std::size_t volume(const Shape& shape) {
  if constexpr (is_tuple<Shape>) {
    return std::apply([](const auto&... axes) { return (std::size_t{1} * ... * volume(axes)); }, shape);
  } else {
    return shape;
  }
}

/// One number that stands for several axes counts through the first of them fastest.
template <std::size_t axis = 0, class Coord, class Shape, class Stride>
constexpr std::size_t index_of(const Coord& coord, const Shape& shape, const Stride& stride) {
  if constexpr (!is_tuple<Shape>) {
    return coord * stride;
  } else if constexpr (axis == std::tuple_size_v<Shape>) {
    return 0;
  } else if constexpr (is_tuple<Coord>) {
    return index_of(std::get<axis>(coord), std::get<axis>(shape), std::get<axis>(stride)) +
           index_of<axis + 1>(coord, shape, stride);
  } else if constexpr (axis + 1 == std::tuple_size_v<Shape>) {
    return index_of(coord, std::get<axis>(shape), std::get<axis>(stride));
  } else {
    const std::size_t extent = volume(std::get<axis>(shape));
    return index_of(coord % extent, std::get<axis>(shape), std::get<axis>(stride)) +
           index_of<axis + 1>(coord / extent, shape, stride);
  }
}

}  // namespace ascsim::api

namespace AscendC {

#define ASCSIM_TUPLE_ALIAS(Name)                     \
  template <class... Ts>                             \
  using Name = std::tuple<Ts...>;                    \
  template <class... Ts>                             \
  constexpr Name<Ts...> Make##Name(const Ts&... t) { \
    return Name<Ts...>(t...);                        \
  }
ASCSIM_TUPLE_ALIAS(Shape)
ASCSIM_TUPLE_ALIAS(Stride)
ASCSIM_TUPLE_ALIAS(Coord)
#undef ASCSIM_TUPLE_ALIAS

template <class ShapeType, class StrideType>
class Layout {
 public:
  constexpr Layout(const ShapeType& shape = {}, const StrideType& stride = {})
      : shape_(shape), stride_(stride) {}

  constexpr Layout& layout() { return *this; }
  constexpr const Layout& layout() const { return *this; }
  constexpr ShapeType& GetShape() { return shape_; }
  constexpr const ShapeType& GetShape() const { return shape_; }
  constexpr StrideType& GetStride() { return stride_; }
  constexpr const StrideType& GetStride() const { return stride_; }
  constexpr std::size_t GetSize() const { return ascsim::api::volume(shape_); }

  template <class CoordType>
  constexpr auto operator()(const CoordType& coord) const {
    return ascsim::api::index_of(coord, shape_, stride_);
  }

 private:
  ShapeType shape_;
  StrideType stride_;
};

template <class T>
struct is_layout : std::false_type {};
template <class ShapeType, class StrideType>
struct is_layout<Layout<ShapeType, StrideType>> : std::true_type {};
template <class T>
inline constexpr bool is_layout_v = is_layout<T>::value;

template <class ShapeType, class StrideType>
constexpr auto MakeLayout(const ShapeType& shape, const StrideType& stride) {
  return Layout<ShapeType, StrideType>(shape, stride);
}

template <class CoordType, class ShapeType, class StrideType>
constexpr auto Crd2Idx(const CoordType& coord, const ShapeType& shape, const StrideType& stride) {
  return ascsim::api::index_of(coord, shape, stride);
}

template <class CoordType, class ShapeType, class StrideType>
constexpr auto Crd2Idx(const CoordType& coord, const Layout<ShapeType, StrideType>& layout) {
  return layout(coord);
}

}  // namespace AscendC
