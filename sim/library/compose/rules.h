// Checks of a high-level call's arguments against its documented constraints.
#pragma once

#include <cstdint>
#include <string_view>

#include "models/isa/constraint.h"
#include "models/isa/dtype.h"

namespace ascsim::compose {

using isa::Breach;
using isa::constrain;
using isa::Constraint;

/// Words each breach as "API: ...".
class Rules {
 public:
  explicit Rules(const char* api) : api_(api) {}

  const char* api() const { return api_; }

  void require(const Constraint& rule, bool holds, std::string_view otherwise) const {
    if (!holds) broken(rule, otherwise);
  }
  void require(const Constraint& rule, const char* argument, std::int64_t value, std::int64_t low,
               std::int64_t high) const;
  void require_multiple(const Constraint& rule, const char* argument, std::uint64_t value,
                        std::uint64_t unit) const;
  void require_type(const Constraint& rule, const char* operand, DType type, TypeSet allowed) const;
  /// For a `form` of the call that needs `Capabilities::extended_library`.
  void require_extended(const Constraint& rule, const char* form, const char* fix = "") const;
  [[gnu::cold]] void broken(const Constraint& rule, std::string_view how, std::string_view fix = {}) const;

 private:
  const char* api_;
};

}  // namespace ascsim::compose
