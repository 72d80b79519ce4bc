// ListTensorDesc: how a list of tensors is passed as one argument.
#pragma once

#include <cstdint>

#include "ascsim/api/tensor.h"

namespace ascsim::api {

/// In GM, as 64-bit words: the byte offset of the pointers; for each tensor its rank and index (32 bits
/// each) and its shape; then the pointers.
class TensorList {
 public:
  struct Entry {
    std::uint64_t rank = 0;
    std::uint64_t index = 0;
    std::uint64_t* shape = nullptr;
    void* data = nullptr;
  };

  void open(void* data, std::uint32_t length, std::uint32_t count);
  std::uint32_t size() const { return size_; }
  void* data(std::uint32_t index) const;
  void describe(std::uint32_t index, Entry& entry) const;
  static std::uint64_t extent(const Entry& entry, std::uint32_t axis);

 private:
  std::uint64_t word(std::uint64_t index) const;

  std::uint64_t* words_ = nullptr;
  std::uint64_t first_pointer_ = 0;
  std::uint32_t size_ = 0;
};

}  // namespace ascsim::api

namespace AscendC {

template <class T>
class TensorDesc {
 public:
  ASCSIM_API void SetShapeAddr(std::uint64_t* shapePtr) { entry_.shape = shapePtr; }
  ASCSIM_API std::uint64_t GetDim() const { return entry_.rank; }
  ASCSIM_API std::uint64_t GetIndex() const { return entry_.index; }
  ASCSIM_API std::uint64_t GetShape(std::uint32_t offset) const {
    return ascsim::api::TensorList::extent(entry_, offset);
  }
  ASCSIM_API T* GetDataPtr() const { return static_cast<T*>(entry_.data); }
  ASCSIM_API GlobalTensor<T> GetDataObj() const {
    std::uint64_t size = 1;
    for (std::uint32_t axis = 0; axis < entry_.rank; ++axis) size *= GetShape(axis);
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(GetDataPtr(), size);
    return tensor;
  }

 private:
  friend class ListTensorDesc;
  ascsim::api::TensorList::Entry entry_;
};

class ListTensorDesc {
 public:
  ListTensorDesc() = default;
  ASCSIM_API ListTensorDesc(void* data, std::uint32_t length = UINT32_MAX,
                            std::uint32_t shapeSize = UINT32_MAX) {
    Init(data, length, shapeSize);
  }
  ASCSIM_API void Init(void* data, std::uint32_t length = UINT32_MAX, std::uint32_t shapeSize = UINT32_MAX) {
    list_.open(data, length, shapeSize);
  }

  ASCSIM_API std::uint32_t GetSize() const { return list_.size(); }
  template <class T>
  ASCSIM_API T* GetDataPtr(std::uint32_t index) const {
    return static_cast<T*>(list_.data(index));
  }
  template <class T>
  ASCSIM_API void GetDesc(TensorDesc<T>& desc, std::uint32_t index) const {
    list_.describe(index, desc.entry_);
  }

 private:
  ascsim::api::TensorList list_;
};

}  // namespace AscendC
