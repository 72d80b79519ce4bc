#include "ascsim/api/narrow.h"

#include <fmt/core.h>

#include "models/isa/constraint.h"
#include "models/isa/scalar.h"

namespace ascsim::api {
namespace {

using isa::Breach;
using isa::constrain;
using isa::Constraint;

const Constraint& kCountFits =
    constrain({.calls = "Parameter structs, the C API and the built-ins",
               .rule = "A count or a length fits the field or parameter that takes it"});
const Constraint& kStrideFits =
    constrain({.calls = "Parameter structs, the C API and the built-ins",
               .rule = "A stride or a padding fits the field or parameter that takes it",
               .breach = Breach::warning});

}  // namespace

void report_truncated(const char* field, std::int64_t value, std::int64_t kept, Severity severity) {
  if (!isa::in_kernel()) return;
  isa::breach(
      severity == Severity::error ? kCountFits : kStrideFits,
      fmt::format("{} cannot hold {}, which the chip takes as {}", field, value, kept),
      "split the work into several calls; for a copy, DataCopyPad with DataCopyExtParams has wider fields");
}

}  // namespace ascsim::api
