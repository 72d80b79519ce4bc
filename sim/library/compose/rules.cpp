#include "sim/library/compose/rules.h"

#include <fmt/core.h>

#include "models/isa/hardware.h"

namespace ascsim::compose {

void Rules::require(const Constraint& rule, const char* argument, std::int64_t value, std::int64_t low,
                    std::int64_t high) const {
  if (value >= low && value <= high) return;
  broken(rule, low == high ? fmt::format("{} is {}, but it must be {}", argument, value, low)
               : value < low && high >= INT32_MAX
                   ? fmt::format("{} is {}, but it must be at least {}", argument, value, low)
                   : fmt::format("{} is {}, outside its range of {} to {}", argument, value, low, high));
}

void Rules::require_multiple(const Constraint& rule, const char* argument, std::uint64_t value,
                             std::uint64_t unit) const {
  if (value % unit == 0) return;
  broken(rule, fmt::format("{} is {}, but it must be a multiple of {}", argument, value, unit),
         fmt::format("pad it to {}", round_up(value, unit)));
}

void Rules::require_type(const Constraint& rule, const char* operand, DType type, TypeSet allowed) const {
  if (allowed.contains(type)) return;
  broken(rule, fmt::format("{} cannot be {} in this form of the call on {}", operand, name(type),
                           name(isa::hardware().arch)));
}

void Rules::require_extended(const Constraint& rule, const char* form, const char* fix) const {
  isa::require(&Capabilities::extended_library, api_, {.rule = &rule, .fix = fix}, form);
}

void Rules::broken(const Constraint& rule, std::string_view how, std::string_view fix) const {
  isa::breach(rule, fmt::format("{}: {}", api_, how), fix);
}

}  // namespace ascsim::compose
