#include "models/isa/constraint.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "models/isa/scalar.h"

namespace ascsim::isa {
namespace {

std::deque<Constraint>& registry() {
  static std::deque<Constraint> all;
  return all;
}

}  // namespace

const Constraint& constrain(const Constraint& constraint) { return registry().emplace_back(constraint); }

std::vector<const Constraint*> constraints() {
  std::vector<const Constraint*> sorted;
  for (const Constraint& constraint : registry()) sorted.push_back(&constraint);
  std::ranges::sort(sorted, {}, [](const Constraint* entry) {
    return std::pair<std::string_view, std::string_view>(entry->calls, entry->rule);
  });
  return sorted;
}

void breach(const Constraint& constraint, std::string_view message, std::string_view fix) {
  if (in_kernel() && !constraint.applies_to(core().arch)) return;
  if (fix.empty()) fix = constraint.rule;
  switch (constraint.breach) {
    case Breach::warning: return warn(constraint.kind, message, fix);
    case Breach::error: return error(constraint.kind, message, fix);
    case Breach::stop:
    case Breach::compile_error: stop(constraint.kind, message, fix);
  }
}

}  // namespace ascsim::isa
