// A rule from the constraints section of a call's documentation. Checks and the coverage page read one entry.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "models/isa/fault.h"
#include "models/machine/machine.h"

namespace ascsim::isa {

/// What happens to a program that breaks the rule.
enum class Breach : std::uint8_t {
  error,
  stop,  // an error, after which the call has no defined way to go on
  warning,
  compile_error,  // the call's header refuses it
};

struct Constraint {
  const char* calls = "";  // as users write them, with commas between: "Compare, Compares"
  const char* rule = "";   // a sentence without its full stop
  Kind kind = Kind::bad_argument;
  Breach breach = Breach::error;
  std::optional<Arch> only_on{};

  constexpr bool applies_to(Arch arch) const { return !only_on || *only_on == arch; }
};

/// Adds a constraint to `constraints()` and returns it:
///   const Constraint& kWholeBlocks = constrain({.calls = "Brcb", .rule = "..."});
const Constraint& constrain(const Constraint& constraint);

/// Every constraint, ordered by its calls.
std::vector<const Constraint*> constraints();

/// Reports, at the user's line, that the running call broke the rule. `message` says how, with the values.
/// Does nothing in a kernel whose architecture lacks the rule.
[[gnu::cold]] void breach(const Constraint& constraint, std::string_view message, std::string_view fix = {});

}  // namespace ascsim::isa
