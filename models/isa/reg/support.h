// What the register instructions share: their definitions, and the handling of masks and lanes.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

#include "models/isa/constraint.h"
#include "models/isa/lanes/lanes.h"
#include "models/isa/numbers/formats.h"
#include "models/isa/reg/shape.h"
#include "models/vf/recorder.h"

/// In a function that an API template calls: the user's call.
#define ASCSIM_CALLER __builtin_return_address(0)

namespace ascsim::isa::reg {

using Byte = std::uint8_t;

inline constexpr std::uint32_t kMaskBytes = kVectorBytes / 8;
inline constexpr std::uint32_t kMaskWords = kMaskBytes / 8;
inline constexpr std::uint32_t kPairBytes = 2 * kVectorBytes;

inline constexpr TypeSet kInt8{DType::i8, DType::u8};
inline constexpr TypeSet kInt16{DType::i16, DType::u16};
inline constexpr TypeSet kInt32{DType::i32, DType::u32};
inline constexpr TypeSet kInt64{DType::i64, DType::u64};
inline constexpr TypeSet kIntegers = kInt8 | kInt16 | kInt32 | kInt64;
inline constexpr TypeSet kFloats{DType::f16, DType::f32};
inline constexpr TypeSet kBfloat{DType::bf16};
inline constexpr TypeSet kComplex{DType::c32, DType::c64};
inline constexpr TypeSet kReals = kIntegers | kFloats | kBfloat;

/// Defines an instruction that only dav-3510 has.
const Definition& instruction(const char* api, const char* mnemonic, const char* summary, CostClass cost,
                              TypeSet types = TypeSet::any(), Unit unit = Unit::vf_execute);

/// A Recorder whose kernel can ask for `lane_bytes(op)` and `variant(op)`.
class Recording : public Recorder {
 public:
  [[gnu::always_inline]] Recording(const Definition& definition, DType type, RegisterKernel kernel,
                                   const void* caller, std::uint32_t lane_bytes, std::uint32_t variant = 0,
                                   std::uint64_t scalar = 0)
      : Recorder(definition, type, kernel, caller) {
    op().options = static_cast<std::uint16_t>(lane_bytes | variant << 4);
    op().scalar = scalar;
  }

  Recording& use(const Register& source) {
    Recorder::use(source);
    return *this;
  }
  /// Uses a mask outside whose lanes the sources named so far have no effect.
  Recording& gate(const Register& mask, Flow flow = Flow::same_lane) {
    op().lanes.flow = flow;
    op().lanes.gate = op().source_count;
    return use(mask);
  }
  Recording& flow(Flow flow) {
    op().lanes.flow = flow;
    return *this;
  }
  Recording& reach(std::uint64_t bytes) {
    op().lanes.reach = bytes < kVectorBytes ? bytes : kVectorBytes;
    return *this;
  }

  void use_all(const Register* source, Shape shape) {
    use(source[0]);
    if (shape.paired()) use(source[1]);
  }
  void define_all(Register* result, Shape shape) {
    define(result[0]);
    if (shape.paired()) define(result[1]);
  }
};

/// The calls, beside the arithmetic, that have recipes. The numbers keep their forms apart from its.
enum class Family : std::uint8_t { load = 0x80, store, create_mask, update_mask };

constexpr std::uint64_t form_of(Family family, Shape shape, std::uint8_t mode) {
  return std::uint64_t{static_cast<std::uint8_t>(family)} << 56 | std::uint64_t{mode} << 24 |
         shape.registers << 16 | shape.element_bytes << 8 | static_cast<std::uint8_t>(shape.type);
}

inline std::uint32_t lane_bytes(const RegisterOp& op) { return op.options & 15U; }
template <class T = std::uint32_t>
T variant(const RegisterOp& op) {
  return static_cast<T>(op.options >> 4);
}

/// An instruction that runs a lane kernel keeps it in `helper`, and its flags as the variant.
inline void set_lane_kernel(RegisterOp& op, lanes::Kernel kernel) {
  op.helper = reinterpret_cast<void (*)()>(kernel);
}
inline lanes::Kernel lane_kernel(const RegisterOp& op) { return reinterpret_cast<lanes::Kernel>(op.helper); }

/// The bytes from a UB pointer to the end of UB: the bound of an access whose address depends on data.
std::uint32_t rest_of_ub(const void* pointer, const Definition& definition);

template <class T>
T element(const Byte* vector, std::size_t index) {
  T value;
  std::memcpy(&value, vector + index * sizeof(T), sizeof(T));
  return value;
}
template <class T>
void set_element(Byte* vector, std::size_t index, T value) {
  std::memcpy(vector + index * sizeof(T), &value, sizeof(T));
}

/// Calls `body` with a zero of the unsigned type that has `bytes` bytes.
template <class Body>
decltype(auto) with_width(std::uint32_t bytes, Body&& body) {
  switch (bytes) {
    case 1: return body(std::uint8_t{});
    case 2: return body(std::uint16_t{});
    case 4: return body(std::uint32_t{});
    default: return body(std::uint64_t{});
  }
}

inline std::uint64_t element_bits(const Byte* vector, std::uint32_t index, std::uint32_t bytes) {
  return with_width(bytes,
                    [&](auto zero) -> std::uint64_t { return element<decltype(zero)>(vector, index); });
}
inline void set_element_bits(Byte* vector, std::uint32_t index, std::uint32_t bytes, std::uint64_t bits) {
  with_width(bytes, [&](auto zero) { set_element(vector, index, static_cast<decltype(zero)>(bits)); });
}

/// A mask register, as an instruction with lanes of `lane_bytes` sees it: only a lane's lowest bit counts.
class Mask {
 public:
  Mask(const Byte* bits, std::uint32_t lane_bytes) : bits_(bits), lane_bytes_(lane_bytes) {}

  /// The bits of a word that count.
  static std::uint64_t lane_bits(std::uint32_t lane_bytes) {
    static constexpr std::uint64_t kBits[] = {~0ULL, 0x5555555555555555, 0x1111111111111111,
                                              0x0101010101010101};
    return kBits[std::countr_zero(lane_bytes)];
  }

  bool operator[](std::uint32_t lane) const {
    const std::uint32_t bit = lane * lane_bytes_;
    return (bits_[bit / 8] >> bit % 8 & 1) != 0;
  }
  bool full() const { return (~(word(0) & word(1) & word(2) & word(3)) & lane_bits(lane_bytes_)) == 0; }
  bool any_in_block(std::uint32_t block) const {
    return (element<std::uint32_t>(bits_, block) & lane_bits(lane_bytes_)) != 0;
  }

  /// Calls `body(begin, end)` for each longest run of bytes that belong to active lanes.
  template <class Body>
  void for_each_run(Body&& body) const {
    std::uint32_t begin = 0;
    std::uint64_t inside = 0;
    for (std::uint32_t i = 0; i < kMaskWords; ++i) {
      const std::uint64_t active = byte_bits(i);
      for (std::uint64_t edges = active ^ (active << 1 | inside); edges != 0; edges &= edges - 1) {
        const std::uint32_t edge = i * 64 + std::countr_zero(edges);
        if (inside != 0) body(begin, edge);
        begin = edge;
        inside ^= 1;
      }
    }
    if (inside != 0) body(begin, kVectorBytes);
  }

  /// `result` takes active lanes from `active` and the others from `inactive`. It may be either of them.
  void select(Byte* result, const Byte* active, const Byte* inactive) const;
  void zero_inactive(Byte* vector) const {
    if (!full()) select(vector, vector, kZeros);
  }

 private:
  alignas(64) static constexpr Byte kZeros[kVectorBytes]{};

  std::uint64_t word(std::uint32_t index) const { return element<std::uint64_t>(bits_, index); }
  /// One bit for each byte of an active lane.
  std::uint64_t byte_bits(std::uint32_t index) const {
    return (word(index) & lane_bits(lane_bytes_)) * ((1U << lane_bytes_) - 1);
  }

  const Byte* bits_;
  std::uint32_t lane_bytes_;
};

/// Makes `bytes` bytes of `to` by following each bit of `from` with a zero, or with a copy of itself.
void spread_bits(Byte* to, const Byte* from, std::uint32_t bytes, bool repeat);
/// Makes `bytes` bytes of `to` from the even bits of `from`.
void keep_even_bits(Byte* to, const Byte* from, std::uint32_t bytes);
/// Makes a mask register from one bit for each lane.
void expand_mask(Byte* mask, const Byte* packed, std::uint32_t lane_bytes, bool repeat);

void fill(Byte* vector, std::uint64_t bits, std::uint32_t lane_bytes);
/// Between two registers and the 512 bytes in which their lanes alternate.
void zip(Byte* both, const Byte* even, const Byte* odd, std::uint32_t lane_bytes);
void unzip(Byte* even, Byte* odd, const Byte* both, std::uint32_t lane_bytes);
/// Between a register with `wide`-byte lanes and the packed `narrow`-byte parts at `place` in each lane.
/// `widen` zeroes the rest.
void narrow(Byte* packed, const Byte* vector, std::uint32_t wide, std::uint32_t narrow,
            std::uint32_t place = 0);
void widen(Byte* vector, const Byte* packed, std::uint32_t wide, std::uint32_t narrow,
           std::uint32_t place = 0);

/// Hands a kernel its operands in order, with the elements of a pair joined as they would be in memory.
class Joined {
 public:
  explicit Joined(const Operands& operands) : operands_(operands) {}

  const Byte* next() { return operands_.source[sources_++]; }
  const Byte* next(bool paired, std::uint32_t lane_bytes) {
    if (!paired) return next();
    Byte* const both = joined_[sources_ / 2];
    zip(both, operands_.source[sources_], operands_.source[sources_ + 1], lane_bytes);
    sources_ += 2;
    return both;
  }

  /// Where to compute the result; `finish` then puts it in place.
  Byte* result(bool paired) { return paired ? result_ : operands_.result[0]; }
  void finish(bool paired, std::uint32_t lane_bytes) {
    if (paired) unzip(operands_.result[0], operands_.result[1], result_, lane_bytes);
  }

 private:
  const Operands& operands_;
  int sources_ = 0;
  alignas(64) Byte joined_[kMaxSources / 2][kPairBytes];
  alignas(64) Byte result_[kPairBytes];
};

// The steps from which the chip's library composes longer calls.
void record_interleave(DType type, std::uint32_t lane_bytes, bool inverse, Register& dst0, Register& dst1,
                       const Register& src0, const Register& src1, const void* caller);
void record_mask_interleave(std::uint32_t lane_bytes, bool inverse, Register& dst0, Register& dst1,
                            const Register& src0, const Register& src1, const void* caller);

/// Ends a MERGING call whose ZEROING form went to `computed`.
void record_merge(Shape shape, Register* dst, const Register* computed, const Register& mask,
                  const void* caller);

/// For an interleave whose two results go to one register.
void report_one_destination(const Definition& definition);

/// As RoundMode has it: "CAST_RINT".
const char* spelling(numbers::Round round);

/// For MERGING in a call that is documented only with ZEROING.
void warn_of_merging(const Definition& definition);

}  // namespace ascsim::isa::reg
