// What the instructions that move or reduce elements have in common.
#pragma once

#include <cstdint>
#include <cstring>
#include <memory>

#include "models/isa/instruction.h"

namespace ascsim::isa {

inline constexpr TypeSet kMoved8{DType::i8, DType::u8};
inline constexpr TypeSet kMoved16And32{DType::i16, DType::u16, DType::f16, DType::bf16,
                                       DType::i32, DType::u32, DType::f32};
inline constexpr TypeSet kMoved8To64 = kMoved8 | kMoved16And32 | TypeSet{DType::i64, DType::u64};
inline constexpr TypeSet kMovedMinifloats{DType::f4_e2m1, DType::f4_e1m2, DType::hif8,
                                          DType::f8_e8m0, DType::f8_e5m2, DType::f8_e4m3};

/// A `memcpy` of one element that compiles to a single move.
inline void move_element(std::uint8_t* to, const std::uint8_t* from, std::uint32_t size) {
  switch (size) {
    case 1: *to = *from; break;
    case 2: std::memmove(to, from, 2); break;
    case 4: std::memmove(to, from, 4); break;
    default: std::memmove(to, from, 8); break;
  }
}

template <class T>
T load_element(const std::uint8_t* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return value;
}

/// An element's bytes, zero-extended.
inline std::uint64_t bits_at(const std::uint8_t* from, std::uint32_t size) {
  switch (size) {
    case 2: return load_element<std::uint16_t>(from);
    case 4: return load_element<std::uint32_t>(from);
    default: return load_element<std::uint64_t>(from);
  }
}

/// `Memory::touch` for a write whose place depends on data, with a fault if it leaves the buffer of `dst`.
std::uint8_t* touch_within(Memory& memory, UbRef dst, std::uint64_t offset, std::uint32_t bytes);

/// With no repeats or no active lanes a call does nothing, but it is still checked and still sets the mask.
inline void issue_unless_empty(std::unique_ptr<Instruction> instruction) {
  if (instruction->work().repeats != 0) issue(std::move(instruction));
}

}  // namespace ascsim::isa
