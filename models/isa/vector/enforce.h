// The forms of check that the constraints of vector calls and copies share.
#pragma once

#include <cstdint>
#include <string>

#include "models/isa/constraint.h"
#include "models/isa/instruction.h"
#include "models/isa/issuer.h"

namespace ascsim::isa::enforce {

/// False for a step of a high-level call, which has constraints of its own.
inline bool users_call() { return issuer().library_call == nullptr; }
/// Whether it is a function of the C API or a built-in.
inline bool raw_call() { return issuer().hidden_from_compiler; }

[[gnu::cold]] void out_of_range(const Constraint& constraint, const char* api, const char* argument,
                                std::int64_t value, std::int64_t low, std::int64_t high);

inline void range(const Constraint& constraint, const char* api, const char* argument, std::int64_t value,
                  std::int64_t low, std::int64_t high) {
  if (value < low || value > high) out_of_range(constraint, api, argument, value, low, high);
}

/// For a count or a number of repeats of 0, which only dav-2201 promises to skip.
[[gnu::cold]] void no_work(const char* api, const char* argument);

/// The number of repeats fits its field and is not 0.
void repeat_count(const char* api, const char* argument, std::int64_t repeats);

/// The two declared operands share no byte.
void apart(const Constraint& constraint, const Instruction& instruction, const char* first,
           const char* second);

/// Whether the declared operand has a byte in this range of UB.
bool meets(const Instruction& instruction, const char* operand, Range bytes);

/// For a rule that only the data can break. `message` goes on from the name of the call.
[[gnu::cold]] void at_execution(const Constraint& constraint, Memory& memory, std::string message);

}  // namespace ascsim::isa::enforce
