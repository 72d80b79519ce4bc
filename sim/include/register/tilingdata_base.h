// Tiling data that the host defines field by field. The result has the layout of the same C structure, so a
// kernel may copy the bytes into its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "models/isa/dtype.h"

namespace ascsim::runtime {

/// Copies nothing, and says so on standard error, if `capacity` is too small.
void save_tiling_data(void* buffer, std::size_t capacity, const void* data, std::size_t bytes);

/// After SetDataPtr, the fields belong in the caller's buffer. They are copied there when the structure ends,
/// or when the tiling function does.
void divert_tiling_data(const void* data, std::size_t bytes, void* buffer);
void deliver_tiling_data(const void* data);
void deliver_all_tiling_data();

template <class Data>
struct TilingData {
  std::size_t GetDataSize() const { return sizeof(Data); }
  void SaveToBuffer(void* buffer, std::size_t capacity) const {
    save_tiling_data(buffer, capacity, static_cast<const Data*>(this), sizeof(Data));
  }
  void SetDataPtr(void* buffer) const {
    divert_tiling_data(static_cast<const Data*>(this), sizeof(Data), buffer);
  }
};

/// A structure as `ascsim op` declares it for the kernel.
struct TilingStruct {
  std::string op;
  std::string name;
  std::string body;
  int depth = 0;  // of the structures inside it

  /// While a registered structure is constructed to be described, each of its fields reports here.
  static inline TilingStruct* listener = nullptr;
  static inline int nesting = 0;
};

std::vector<TilingStruct (*)()>& registered_tiling_structs();

/// `count` is 0 unless the field is an array.
void note_tiling_field(DType type, const char* type_name, const char* name, std::size_t count);

template <class T>
T tiling_field(const char* type_name, const char* name, std::size_t count) {
  if (TilingStruct::listener == nullptr) return T{};
  note_tiling_field(dtype_of<T>, type_name, name, count);
  ++TilingStruct::nesting;
  T value{};
  --TilingStruct::nesting;
  return value;
}

template <class Data>
TilingStruct describe_tiling_struct(const char* op, const char* name) {
  TilingStruct description{op, name, "", 0};
  TilingStruct::listener = &description;
  [[maybe_unused]] const Data data;
  TilingStruct::listener = nullptr;
  return description;
}

}  // namespace ascsim::runtime

// Other programs may pass such a structure to a kernel, which needs it to be trivial to copy.
#ifdef ASCSIM_OPERATOR_HOST
#define ASCSIM_TILING_DATA_END(Name) \
  ~Name() { ::ascsim::runtime::deliver_tiling_data(this); }
#else
#define ASCSIM_TILING_DATA_END(Name) void SetDataPtr(void*) = delete;
#endif

// The constructor keeps the padding between fields zero, so that equal runs give equal bytes.
#define BEGIN_TILING_DATA_DEF(Name)                                    \
  struct Name : ::ascsim::runtime::TilingData<Name> {                  \
    Name() { std::memset(static_cast<void*>(this), 0, sizeof(Name)); } \
    ASCSIM_TILING_DATA_END(Name)

#define TILING_DATA_FIELD_DEF(Type, name)                             \
  Type name = ::ascsim::runtime::tiling_field<Type>(#Type, #name, 0); \
  void set_##name(Type ascsim_value) { name = ascsim_value; }         \
  Type get_##name() const { return name; }

#define TILING_DATA_FIELD_DEF_ARR(Type, count, name)                                              \
  Type name[count] = {::ascsim::runtime::tiling_field<Type>(#Type, #name, count)};                \
  void set_##name(const Type* ascsim_values) { std::memmove(name, ascsim_values, sizeof(name)); } \
  Type* get_##name() { return name; }                                                             \
  const Type* get_##name() const { return name; }

#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) \
  Type name = ::ascsim::runtime::tiling_field<Type>(#Type, #name, 0);

// clang-format off
#define END_TILING_DATA_DEF };
// clang-format on

/// `op` is the operator, or `Operator_KEY` for the structure of one tiling key.
#define REGISTER_TILING_DATA_CLASS(op, Name)                       \
  [[maybe_unused]] static const auto ascsim_tiling_##op##Name =    \
      ::ascsim::runtime::registered_tiling_structs().emplace_back( \
          [] { return ::ascsim::runtime::describe_tiling_struct<Name>(#op, #Name); });
