// Tiling data that the host defines field by field. The result has the layout of the same C structure, so a
// kernel may copy the bytes into its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace ascsim::runtime {

/// Copies nothing, and says so on standard error, if `capacity` is too small.
void save_tiling_data(void* buffer, std::size_t capacity, const void* data, std::size_t bytes);

template <class Data>
struct TilingData {
  std::size_t GetDataSize() const { return sizeof(Data); }
  void SaveToBuffer(void* buffer, std::size_t capacity) const {
    save_tiling_data(buffer, capacity, static_cast<const Data*>(this), sizeof(Data));
  }
};

}  // namespace ascsim::runtime

// The constructor keeps the padding between fields zero, so that equal runs give equal bytes.
#define BEGIN_TILING_DATA_DEF(Name)                   \
  struct Name : ::ascsim::runtime::TilingData<Name> { \
    Name() { std::memset(static_cast<void*>(this), 0, sizeof(Name)); }

#define TILING_DATA_FIELD_DEF(Type, name)                     \
  Type name;                                                  \
  void set_##name(Type ascsim_value) { name = ascsim_value; } \
  Type get_##name() const { return name; }

#define TILING_DATA_FIELD_DEF_ARR(Type, count, name)                                              \
  Type name[count];                                                                               \
  void set_##name(const Type* ascsim_values) { std::memmove(name, ascsim_values, sizeof(name)); } \
  Type* get_##name() { return name; }                                                             \
  const Type* get_##name() const { return name; }

#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) Type name;

// clang-format off
#define END_TILING_DATA_DEF };
// clang-format on

/// The vendor's framework looks the structure up by operator. Here host and kernel name it themselves.
#define REGISTER_TILING_DATA_CLASS(op, Name) static_assert(sizeof(Name) > 0);
