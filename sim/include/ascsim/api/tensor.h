// LocalTensor and GlobalTensor: typed views of UB and GM.
#pragma once

#include <cstdint>

#include "ascsim/runtime.h"
#include "kernel_tiling/configs.h"
#include "models/isa/dtype.h"
#include "models/isa/operand.h"

namespace AscendC {

// clang-format off
enum class TPosition : std::uint8_t {
  GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC, SPM, SHM = SPM, TSCM,
  C2PIPE2GM, C2PIPE2LOCAL, MAX
};
// clang-format on
using QuePosition = TPosition;

enum class CacheMode : std::uint8_t { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL, CACHE_MODE_PERSISTENT = 4 };
enum CacheRwMode { READ = 1, WRITE = 2, RW = 3 };

using TTagType = std::int32_t;
inline constexpr int K_MAX_DIM = 8;

template <class T>
class LocalTensor;
template <class T>
class GlobalTensor;

}  // namespace AscendC

namespace ascsim::api {

/// A buffer of a queue or a TBuf. It lives in the TPipe or TBufPool that made it.
struct Buffer {
  enum class State : std::uint8_t { free, held, queued, fixed };  // fixed: a TBuf's

  std::uint32_t offset = 0;
  std::uint32_t bytes = 0;
  std::int32_t tag = 0;
  State state = State::free;
  std::int8_t event_id = -1;  // of the flag that the buffer's next taker waits for; -1: none
  Pipe event_from = Pipe::s;
  Pipe event_to = Pipe::s;
  Buffer* next_queued = nullptr;
};

/// The part of a LocalTensor that does not depend on its element type.
struct LocalView {
  isa::UbRef place;
  std::uint32_t bytes = 0;
  AscendC::TPosition position = AscendC::TPosition::VECCALC;
  Buffer* buffer = nullptr;  // null for a tensor that was built from an address
};

LocalView view_at(AscendC::TPosition position, std::uint32_t address, std::uint64_t bytes);
std::uint64_t host_address(const LocalView& view);
void warn_of_persistent_mode();
void warn_used_after_free(const Buffer& buffer);
Buffer& buffer_of(const LocalView& view, const char* api);
void copy_shape(std::uint32_t* to, const std::uint32_t* from, std::uint8_t rank);

// The access itself happens in the library, where the hooks on raw pointers do not count it again.
void load(isa::UbRef place, void* to, std::uint32_t bytes);
void store(isa::UbRef place, const void* from, std::uint32_t bytes);
void load(isa::GmRef place, void* to, std::uint32_t bytes);
void store(isa::GmRef place, const void* from, std::uint32_t bytes);

/// For `operator()`, which must return a true reference: templates deduce from it. The hooks on raw pointers
/// then see whether it is read or written, and `is_lent` tells them that the compiler synchronises it.
void* lend(isa::UbRef place, std::uint32_t bytes);
void* lend(isa::GmRef place, std::uint32_t bytes);
bool is_lent(const void* address);

/// A `__gm__` constant is part of the kernel's binary, which a chip holds in GM. Gives the address of its
/// copy in GM, and any other address unchanged.
void* gm_address(const volatile void* address);

void print_tensor(isa::UbRef place, DType type, std::uint32_t count);
std::int32_t save_tensor(isa::UbRef place, std::uint32_t bytes, const char* path);

template <class T>
inline constexpr std::uint64_t element_bits = bits_of(dtype_of<T>) == 4 ? 4 : 8 * sizeof(T);

template <class T>
constexpr std::uint64_t bytes_of(std::uint64_t count) {
  return element_bits<T> == 4 ? count / 2 : count * sizeof(T);
}

template <class T>
constexpr std::uint64_t count_in(std::uint64_t bytes) {
  return bytes * 8 / element_bits<T>;
}

template <class T, class Place>
ASCSIM_API T load_element(Place base, std::uint64_t index) {
  T value;
  load(base + bytes_of<T>(index), &value, sizeof(T));
  if constexpr (dtype_of<T> == DType::i4) {
    auto& pair = reinterpret_cast<std::uint8_t&>(value);
    pair = (pair >> index % 2 * 4) & 0xF;
  }
  return value;
}

template <class T, class Place>
ASCSIM_API void store_element(Place base, std::uint64_t index, T value) {
  const Place place = base + bytes_of<T>(index);
  if constexpr (dtype_of<T> == DType::i4) {
    const unsigned shift = index % 2 * 4;
    auto& nibble = reinterpret_cast<std::uint8_t&>(value);
    std::uint8_t pair;
    load(place, &pair, 1);
    nibble = (pair & ~(0xF << shift)) | (nibble & 0xF) << shift;
  }
  store(place, &value, sizeof(T));
}

/// The layout of a TensorTrait that names none.
struct NoLayout {
  constexpr std::uint32_t GetSize() const { return 0; }
};

}  // namespace ascsim::api

namespace AscendC {

template <class T, TPosition pos = TPosition::GM, class LayoutType = ascsim::api::NoLayout>
struct TensorTrait {
  using LiteType = T;
  using LiteLayoutType = LayoutType;
  static constexpr TPosition tPos = pos;

  constexpr TensorTrait(const LayoutType& t = {}) : layout_(t) {}
  constexpr LayoutType& GetLayout() { return layout_; }
  constexpr const LayoutType& GetLayout() const { return layout_; }
  constexpr void SetLayout(const LayoutType& t) { layout_ = t; }

 private:
  LayoutType layout_;
};

template <class T, TPosition pos, class LayoutType>
constexpr auto MakeTensorTrait(const LayoutType& t) {
  return TensorTrait<T, pos, LayoutType>(t);
}

template <class T>
struct is_tensorTrait {
  static constexpr bool value = false;
  using Element = T;
};
template <class T, TPosition pos, class LayoutType>
struct is_tensorTrait<TensorTrait<T, pos, LayoutType>> {
  static constexpr bool value = true;
  using Element = T;
};
template <class T>
inline constexpr bool is_tensorTrait_v = is_tensorTrait<T>::value;

template <class T>
using PrimT = typename is_tensorTrait<T>::Element;

struct ShapeInfo {
  ShapeInfo() = default;
  ASCSIM_API ShapeInfo(std::uint8_t dim, const std::uint32_t extents[], std::uint8_t originalDim,
                       const std::uint32_t originalExtents[], DataFormat format)
      : shapeDim(dim), originalShapeDim(originalDim), dataFormat(format) {
    ascsim::api::copy_shape(shape, extents, dim);
    ascsim::api::copy_shape(originalShape, originalExtents, originalDim);
  }
  ASCSIM_API ShapeInfo(std::uint8_t dim, const std::uint32_t extents[], DataFormat format = DataFormat::ND)
      : ShapeInfo(dim, extents, dim, extents, format) {}

  std::uint8_t shapeDim = 0;
  std::uint8_t originalShapeDim = 0;
  std::uint32_t shape[K_MAX_DIM] = {};
  std::uint32_t originalShape[K_MAX_DIM] = {};
  DataFormat dataFormat = DataFormat::ND;
};

inline std::uint64_t GetShapeSize(const ShapeInfo& shapeInfo) {
  std::uint64_t size = 1;
  for (int axis = 0; axis < shapeInfo.shapeDim; ++axis) size *= shapeInfo.shape[axis];
  return size;
}

/// The older way to place a tensor by hand; see `LocalTensor::SetAddr`.
struct TBuffAddr {
  std::uint32_t dataLen = 0;
  std::uint32_t bufferAddr = 0;
  std::uint8_t* bufferHandle = nullptr;
  std::uint8_t logicPos = static_cast<std::uint8_t>(TPosition::VECCALC);
};

template <class T>
class LocalTensor {
 public:
  using PrimType = PrimT<T>;

  LocalTensor() = default;
  ASCSIM_API explicit LocalTensor(const ascsim::api::LocalView& view) : address_(view) {}
  ASCSIM_API LocalTensor(TPosition pos, std::uint32_t addr, std::uint32_t tileSize)
      : address_(ascsim::api::view_at(pos, addr, bytes_of(tileSize))) {}
  template <class Trait = T, class LayoutType = typename Trait::LiteLayoutType>
  ASCSIM_API LocalTensor(std::uint32_t addr, const LayoutType& layout = {})
      : LocalTensor(Trait::tPos, addr, layout.GetSize()) {}

  /// `dst = a + b`: an expression is any type with `template <class T> assign_to(const LocalTensor<T>&)`.
  template <class Expression>
  ASCSIM_API auto operator=(const Expression& expression) -> decltype(expression.assign_to(*this)) {
    return expression.assign_to(*this);
  }

  ASCSIM_API LocalTensor operator[](std::uint32_t offset) const {
    const std::uint64_t skipped = bytes_of(offset);
    LocalTensor rest = *this;
    rest.address_.place = address_.place + skipped;
    rest.address_.bytes = skipped < address_.bytes ? address_.bytes - skipped : 0;
    return rest;
  }
  template <class U>
  ASCSIM_API LocalTensor<U> ReinterpretCast() const {
    return LocalTensor<U>(address_);
  }

  ASCSIM_API PrimType GetValue(std::uint32_t index) const {
    return ascsim::api::load_element<PrimType>(place(), index);
  }
  template <class S>
  ASCSIM_API void SetValue(std::uint32_t index, const S value) const {
    ascsim::api::store_element(place(), index, static_cast<PrimType>(value));
  }
  ASCSIM_API PrimType& operator()(std::uint32_t offset) const {
    return *static_cast<PrimType*>(ascsim::api::lend(place() + bytes_of(offset), sizeof(PrimType)));
  }

  ASCSIM_API std::uint64_t GetPhyAddr(std::uint32_t offset = 0) const {
    return ascsim::api::host_address(address_) + bytes_of(offset);
  }
  ASCSIM_API std::int32_t GetPosition() const { return static_cast<std::int32_t>(address_.position); }
  ASCSIM_API std::uint32_t GetSize() const { return ascsim::api::count_in<PrimType>(address_.bytes); }
  ASCSIM_API std::uint32_t GetLength() const { return address_.bytes; }
  ASCSIM_API void SetSize(std::uint32_t size) { address_.bytes = bytes_of(size); }
  ASCSIM_API void SetBufferLen(std::uint32_t dataLen) { SetSize(dataLen); }
  ASCSIM_API void SetUserTag(TTagType tag) { ascsim::api::buffer_of(address_, "SetUserTag").tag = tag; }
  ASCSIM_API TTagType GetUserTag() const { return ascsim::api::buffer_of(address_, "GetUserTag").tag; }
  ASCSIM_API void SetShapeInfo(const ShapeInfo& shapeInfo) { shape_ = shapeInfo; }
  ASCSIM_API ShapeInfo GetShapeInfo() const { return shape_; }

  template <class S>
  ASCSIM_API void SetAddrWithOffset(const LocalTensor<S>& src, std::uint32_t offset) {
    address_ = src[offset].view();
  }
  ASCSIM_API void SetAddr(const ascsim::api::LocalView& address) { address_ = address; }
  ASCSIM_API void SetAddr(const TBuffAddr& address) {
    address_ =
        ascsim::api::view_at(static_cast<TPosition>(address.logicPos), address.bufferAddr, address.dataLen);
  }
  ASCSIM_API void InitBuffer(std::uint32_t bufferOffset, std::uint32_t bufferSize) {
    address_ = ascsim::api::view_at(address_.position, bufferOffset, bytes_of(bufferSize));
  }

  ASCSIM_API void Print() const { Print(GetSize()); }
  ASCSIM_API void Print(std::uint32_t len) const {
    ascsim::api::print_tensor(place(), ascsim::dtype_of<PrimType>, len);
  }
  ASCSIM_API std::int32_t ToFile(const char* fileName) const {
    return ascsim::api::save_tensor(place(), address_.bytes, fileName);
  }
  template <class String>
  ASCSIM_API std::int32_t ToFile(const String& fileName) const {
    return ToFile(fileName.c_str());
  }

  // These two are ascsim's own.
  ASCSIM_API const ascsim::api::LocalView& view() const { return address_; }
  ASCSIM_API ascsim::isa::UbRef place() const {
    if (address_.buffer != nullptr && address_.buffer->state == ascsim::api::Buffer::State::free) {
      ascsim::api::warn_used_after_free(*address_.buffer);
    }
    return address_.place;
  }

  ascsim::api::LocalView address_;  // template libraries pass it to another tensor's SetAddr

 private:
  ASCSIM_API static constexpr std::uint64_t bytes_of(std::uint64_t count) {
    return ascsim::api::bytes_of<PrimType>(count);
  }

  ShapeInfo shape_;
};

template <class T>
class GlobalTensor {
 public:
  using PrimType = PrimT<T>;

  ASCSIM_API void SetGlobalBuffer(PrimType* buffer, std::uint64_t bufferSize = 0) {
    place_.address = ascsim::api::gm_address(buffer);
    size_ = bufferSize;
  }

  ASCSIM_API GlobalTensor operator[](std::uint64_t offset) const {
    GlobalTensor rest = *this;
    rest.place_ = at(offset);
    rest.size_ = offset < size_ ? size_ - offset : 0;
    return rest;
  }
  template <class U>
  ASCSIM_API GlobalTensor<U> ReinterpretCast() const {
    GlobalTensor<U> cast;
    cast.place_ = place_;
    cast.size_ = size_ * ascsim::api::element_bits<PrimType> / ascsim::api::element_bits<PrimT<U>>;
    return cast;
  }

  ASCSIM_API PrimType GetValue(std::uint64_t offset) const {
    return ascsim::api::load_element<PrimType>(place_, offset);
  }
  ASCSIM_API void SetValue(std::uint64_t offset, PrimType value) const {
    ascsim::api::store_element(place_, offset, value);
  }
  ASCSIM_API PrimType& operator()(std::uint64_t offset) const {
    return *static_cast<PrimType*>(ascsim::api::lend(at(offset), sizeof(PrimType)));
  }

  ASCSIM_API const PrimType* GetPhyAddr() const { return GetPhyAddr(0); }
  ASCSIM_API PrimType* GetPhyAddr(std::uint64_t offset) const {
    return static_cast<PrimType*>(at(offset).address);
  }
  ASCSIM_API std::uint64_t GetSize() const { return size_; }
  ASCSIM_API void SetShapeInfo(const ShapeInfo& shapeInfo) { shape_ = shapeInfo; }
  ASCSIM_API ShapeInfo GetShapeInfo() const { return shape_; }

  template <CacheRwMode rwMode = CacheRwMode::RW>
  ASCSIM_API void SetL2CacheHint(CacheMode mode) {
    if (mode == CacheMode::CACHE_MODE_PERSISTENT) ascsim::api::warn_of_persistent_mode();
    place_.bypass_l2 = mode == CacheMode::CACHE_MODE_DISABLE;
  }

  // This one is ascsim's own.
  ASCSIM_API ascsim::isa::GmRef place() const { return place_; }

 private:
  template <class U>
  friend class GlobalTensor;

  ASCSIM_API ascsim::isa::GmRef at(std::uint64_t offset) const {
    return place_ + ascsim::api::bytes_of<PrimType>(offset);
  }

  ascsim::isa::GmRef place_;
  std::uint64_t size_ = 0;
  ShapeInfo shape_;
};

}  // namespace AscendC

namespace ascsim::api {

template <class T>
ASCSIM_API isa::UbRef ref(const AscendC::LocalTensor<T>& tensor) {
  return tensor.place();
}

template <class T>
ASCSIM_API isa::GmRef ref(const AscendC::GlobalTensor<T>& tensor) {
  return tensor.place();
}

}  // namespace ascsim::api
