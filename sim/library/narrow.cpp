#include "ascsim/api/narrow.h"

#include <fmt/core.h>

#include <map>
#include <string_view>

#include "ascsim/narrowing.h"
#include "models/events/breach.h"
#include "models/events/finding.h"
#include "models/isa/constraint.h"
#include "models/isa/issuer.h"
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

namespace ascsim::narrowing {
namespace {

const isa::Constraint& kSurvivesCast = isa::constrain(
    {.calls = "Parameter structs, and the counts and strides of calls",
     .rule = "A value fits the 8 or 16 bits to which the kernel casts it, or of the variable that holds it",
     .breach = isa::Breach::warning});

constexpr const char* kFix = "split the work into several calls, so that each value fits";

struct Loss {
  std::int64_t value = 0;
  std::int64_t kept = 0;
  Site site = 0;
};

using Losses = std::map<std::string_view, Loss>;  // by the name of the variable

}  // namespace

void report_field(const char* name, bool is_count, std::int64_t value, std::int64_t kept) {
  api::report_truncated(name, value, kept, is_count ? Severity::error : Severity::warning);
}

void report_cast(const char* what, std::int64_t value, std::int64_t kept) {
  if (isa::in_kernel())
    isa::breach(kSurvivesCast, fmt::format("the cast of {} turns {} into {}", what, value, kept), kFix);
}

void note_store(const char* name, std::int64_t value, std::int64_t kept) {
  if (!isa::in_kernel()) return;
  Losses& losses = isa::block_local<Losses>();
  if (value != kept) {
    losses[name] = {value, kept, current_site()};
  } else {
    losses.erase(name);
  }
}

void check_load(const char* name, std::int64_t value) {
  if (!isa::in_kernel()) return;
  const Losses& losses = isa::block_local<Losses>();
  const auto loss = losses.find(name);
  if (loss == losses.end() || loss->second.kept != value) return;
  Finding finding =
      finding_of(kSurvivesCast, current_site(),
                 fmt::format("{} is {} here, because it cannot hold {}", name, value, loss->second.value));
  finding.notes.push_back({loss->second.site, "it was given that value here"});
  finding.fix = kFix;
  report(std::move(finding));
}

}  // namespace ascsim::narrowing
