// An instruction that runs one lane kernel over masked, strided operands.
#pragma once

#include "models/isa/lanes/lanes.h"
#include "models/isa/vector/arithmetic.h"
#include "models/isa/vector/repeats.h"
#include "models/isa/vector/reserved_ub.h"

namespace ascsim::isa {

/// The type sets that the definitions are made of.
namespace types {
inline constexpr TypeSet kFloat = kHalfAndFloat;
inline constexpr TypeSet kBfloat{DType::bf16};
inline constexpr TypeSet kSigned{DType::i16, DType::i32};
inline constexpr TypeSet kUnsigned{DType::u16, DType::u32};
inline constexpr TypeSet kBytes{DType::i8, DType::u8};
inline constexpr TypeSet kLong{DType::i64, DType::u64};
inline constexpr TypeSet kComplex{DType::c32, DType::c64};
inline constexpr TypeSet kIntegers = kBytes | kSigned | kUnsigned | kLong;
}  // namespace types

/// One of a kernel's operands, with the name that findings give it.
struct Input {
  const Argument* argument = nullptr;
  const char* name = "";
  bool may_accumulate = false;  // the exception to the overlap rule
};

/// The operands of such an instruction. A subclass says how it executes.
class LaneInstruction : public RepeatInstruction, public ReservedUbUse {
 public:
  /// The inputs are the kernel's `a`, `b` and `c`, and may be `dst` itself. At most one is a scalar.
  LaneInstruction(const Definition& definition, DType type, const Extent& extent, lanes::Kernel kernel,
                  lanes::Flags flags, const Argument& dst, const Input (&inputs)[3]);

  DType type_of(const Access& access) const final;
  std::optional<Scalar> scalar_operand() const final;

 protected:
  /// What `run` takes from outside UB's strided operands.
  struct Outside {
    std::uint64_t scalar = 0;
    const std::uint8_t* bits = nullptr;   // `c`, for a kernel that takes a bit a lane
    std::uint32_t bits_stride = 0;        // bytes a repeat
    std::uint8_t* result_bits = nullptr;  // takes the place of `dst` for a comparison
  };

  std::uint64_t scalar(const Memory& memory) const;
  void run(Memory& memory, const Outside& outside) const;
  /// `run` with the scalar alone, as one call. It has no kernel if that takes several.
  lanes::Call one_call(std::uint8_t* ub) const;

  const Layout& destination() const { return dst_; }
  /// Has no lane bits unless the input is a tensor.
  const Layout& input(int slot) const { return inputs_[slot]; }
  /// Reports a `dst`, which must be declared, that overlaps a scalar in a tensor.
  void check_scalar_apart() const;

  /// One kernel call does it all.
  bool at_once_;

 private:
  lanes::Kernel kernel_;
  lanes::Flags flags_;
  bool staged_ = false;  // operands overlap, so each repeat works on copies
  std::uint8_t element_bytes_ = 0;
  DType dst_type_ = DType::u8;  // that of a comparison's bits
  DType source_type_ = DType::none;
  DType scalar_type_ = DType::none;
  std::uint32_t element_offset_ = 0;
  std::uint64_t value_ = 0;
  Layout dst_;
  Layout inputs_[3];  // no lane bits: the scalar, or nothing
};

/// One that does nothing but run its kernel. Only these may be deferred as a call.
class Lanewise : public LaneInstruction {
 public:
  using LaneInstruction::LaneInstruction;

  void execute(Memory& memory) const final { run(memory, {.scalar = scalar(memory)}); }
  lanes::Call as_call(std::uint8_t* ub) const final { return one_call(ub); }
};

/// Reports a type that has only the count form, in a call with a mask and strides.
void require_count_form(const Definition& definition, const Extent& extent, DType type);
/// Stops the run unless the operand has the type that the others imply.
void require_type(const Definition& definition, const char* operand, const Argument& argument, DType type);
/// Stops the run unless the core takes scalars and shifts in this `form`.
void require_flexible_scalars(const Definition& definition, const char* form);
[[noreturn]] void stop_for_types(const Definition& definition, DType from, DType to);

}  // namespace ascsim::isa
