// How register instructions are added to the VF whose body is running.
#pragma once

#include <cstdint>
#include <functional>

#include "models/isa/issuer.h"
#include "models/vf/vector_function.h"

namespace ascsim::isa {

/// Only dav-3510 ever has one.
inline VectorFunction* function_being_recorded() {
  return Issuer::running != nullptr ? Issuer::running->recording : nullptr;
}

/// Appends one instruction to the VF that is being recorded. Name the sources before the results:
///   Recorder(kAdd, type, kernel, caller).use(a).use(b).use(mask).define(dst);
/// Outside a VF, on dav-2201, or for a type that the instruction lacks, it stops the run.
class Recorder {
 public:
  [[gnu::always_inline]] Recorder(const Definition& definition, DType type, RegisterKernel kernel,
                                  const void* caller)
      : Recorder(append(definition, type, kernel, caller)) {}

  RegisterOp& op() { return op_; }
  Recorder& use(const Register& source) {
    const auto first_own = static_cast<std::uint32_t>(first_result_);
    const std::uint64_t own = source.value - (first_result_ - first_own);
    op_.sources[sources_] = own < first_own ? static_cast<std::uint32_t>(own) : unwritten(op_, source.value);
    op_.source_count = ++sources_;
    return *this;
  }
  Recorder& define(Register& result, RegisterClass kind = RegisterClass::vector) {
    op_.result_class[results_] = kind;
    result.value = first_result_ + results_;
    op_.result_count = ++results_;
    return *this;
  }

  /// For a load or store: checks the pointer and sets `address` and `variable`. `bytes` bounds the access.
  Recorder& at(const void* pointer, std::uint32_t bytes, std::uint32_t alignment, const Register& variable);

 private:
  struct Appended {
    RegisterOp& op;
    std::uint64_t first_result;
  };

  [[noreturn, gnu::cold]] static void refuse(const Definition& definition, DType type);
  /// The value number of a register that this function has not written.
  [[gnu::cold]] static std::uint32_t unwritten(const RegisterOp& op, std::uint64_t value);

  [[gnu::always_inline]] static Appended append(const Definition& definition, DType type,
                                                RegisterKernel kernel, const void* caller) {
    VectorFunction* const function = function_being_recorded();
    if (function == nullptr || !definition.on_3510.contains(type)) refuse(definition, type);
    RegisterOp& op = function->append(definition, caller);
    op.kernel = kernel;
    op.type = type;
    return {op, function->draft().last_result()};
  }
  explicit Recorder(Appended appended) : op_(appended.op), first_result_(appended.first_result) {}

  // Nothing is read back from the instruction, so that these can stay in the host's registers.
  RegisterOp& op_;
  std::uint64_t first_result_;  // the function's serial number, and a value number in the low half
  std::uint8_t sources_ = 0;
  std::uint8_t results_ = 0;
};

/// Repeats the instruction that the call made from this recipe in an earlier recording, if there is one.
/// `result` is null if the call has none.
[[gnu::always_inline]] inline bool repeat(VectorFunction& function, const Recipe& recipe, Register* result) {
  if (!function.draft().repeat(recipe)) return false;
  if (result != nullptr) result->value = function.draft().last_result();
  return true;
}

/// For a call that `repeat` has not known. `record` makes it, and returns whether that appended one
/// instruction and did nothing else, such as report a finding. `recipe_of` takes the function.
template <class MakeRecipe, class Record>
[[gnu::always_inline]] inline void record_repeatable(Register* result, MakeRecipe&& recipe_of,
                                                     Record&& record) {
  VectorFunction* const function = function_being_recorded();
  if (function != nullptr && function->draft().following() &&
      function->draft().begin_call(recipe_of(*function))) {
    if (result != nullptr) result->value = function->draft().last_result();
    return;
  }
  // From one place only, so that a finding has the same site each time. Outside a VF it does not return.
  const bool repeatable = record();
  function_being_recorded()->draft().end_call(repeatable);
}

void record_barrier(MemClass earlier, MemClass later, const void* caller);

/// Runs `print` when the VF executes, with `shown` as its first source if there is one.
void record_print(const Register* shown, std::function<void(const Operands&)> print, const void* caller);

}  // namespace ascsim::isa
