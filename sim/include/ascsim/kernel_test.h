// What `ascsim test` puts before a library's kernel tests and their kernel.
#pragma once

#include "tikicpulib.h"

namespace ascsim::api {

struct ChosenKey {
  operator std::uint64_t() const { return tiling_key(); }  // NOLINT(google-explicit-constructor)
};

}  // namespace ascsim::api

/// A test chooses its key at run time. This is one word, so that `#if` takes it as 0.
inline constexpr ::ascsim::api::ChosenKey ascsim_chosen_key;
#define TILING_KEY_VAR ascsim_chosen_key
