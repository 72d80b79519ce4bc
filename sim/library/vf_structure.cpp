// The rules for a `__simd_vf__` function that only its source shows. The rewriter finds the breaches.
#include <fmt/core.h>

#include "ascsim/launch.h"
#include "models/isa/constraint.h"

namespace ascsim::api {
namespace {

const isa::Constraint& kByValue =
    isa::constrain({.calls = "__simd_vf__",
                    .rule = "No parameter is a reference, a pointer to a function or a pointer to GM",
                    .kind = Kind::non_portable,
                    .breach = isa::Breach::warning,
                    .only_on = Arch::dav_3510});
const isa::Constraint& kNotNested =
    isa::constrain({.calls = "__simd_vf__",
                    .rule = "The function calls no other __simd_vf__ function",
                    .kind = Kind::non_portable,
                    .breach = isa::Breach::warning,
                    .only_on = Arch::dav_3510});

}  // namespace

void report_vf_parameter(int number, const char* kind) {
  breach(kByValue, fmt::format("parameter {} of this vector function is {}", number, kind),
         "pass numbers and __ubuf__ pointers, by value");
}

void report_nested_vf(const char* callee) {
  breach(kNotNested, fmt::format("this vector function calls {}, which is __simd_vf__ too", callee),
         fmt::format("declare {} __simd_callee__", callee));
}

}  // namespace ascsim::api
