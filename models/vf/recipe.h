// What a register call made its instruction from. With the same again, it would make the same instruction.
#pragma once

#include <cstdint>
#include <optional>

#include "models/isa/operand.h"

namespace ascsim::isa {

/// As a call gives it.
struct Recipe {
  const void* caller = nullptr;
  std::uint64_t form = 0;     // which call it is, with its template arguments
  std::uint64_t context = 0;  // what it reads beside its arguments
  std::uint64_t scalar = 0;
  const Register* sources[4] = {};  // the form decides which are null
};

/// As it is kept: a recording reads one for each instruction, so its size counts. Value numbers count from
/// `serial`, which is that of the function being recorded.
class KnownRecipe {
 public:
  /// Nothing if a source holds no value of this function.
  static std::optional<KnownRecipe> of(const Recipe& recipe, std::uint64_t serial) {
    KnownRecipe known;
    known.caller_ = recipe.caller;
    known.form_ = recipe.form;
    known.context_ = recipe.context;
    known.scalar_ = recipe.scalar;
    for (int i = 0; i < 4; ++i) {
      if (recipe.sources[i] != nullptr)
        known.sources_[i] = static_cast<std::uint16_t>(recipe.sources[i]->value - serial);
    }
    return known.is(recipe, serial) ? std::optional(known) : std::nullopt;
  }

  [[gnu::always_inline]] bool is(const Recipe& recipe, std::uint64_t serial) const {
    return caller_ == recipe.caller && form_ == recipe.form && context_ == recipe.context &&
           scalar_ == recipe.scalar && holds(recipe.sources[0], serial + sources_[0]) &&
           holds(recipe.sources[1], serial + sources_[1]) && holds(recipe.sources[2], serial + sources_[2]) &&
           holds(recipe.sources[3], serial + sources_[3]);
  }

 private:
  [[gnu::always_inline]] static bool holds(const Register* source, std::uint64_t value) {
    return source == nullptr || source->value == value;
  }

  const void* caller_ = nullptr;
  std::uint64_t form_ = 0;
  std::uint64_t context_ = 0;
  std::uint64_t scalar_ = 0;
  std::uint16_t sources_[4] = {};
};

}  // namespace ascsim::isa
