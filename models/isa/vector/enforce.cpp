#include "models/isa/vector/enforce.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <string_view>
#include <utility>

namespace ascsim::isa::enforce {
namespace {

const Constraint& kRepeatCount = constrain(
    {.calls = "Vector calls on tensors",
     .rule = "The number of repeats is at most 255, except in ReduceSum, ReduceMax, ReduceMin and GatherMask",
     .breach = Breach::stop});
const Constraint& kSomeWork = constrain(
    {.calls = "Vector calls on tensors",
     .rule = "A count or a number of repeats is not 0, for which only dav-2201 promises to do nothing",
     .kind = Kind::non_portable,
     .breach = Breach::warning,
     .only_on = Arch::dav_3510});

/// The documentation of these has no such warning.
constexpr std::string_view kMayBeEmpty[] = {"Ands", "Compares", "Mull", "Neg", "Ors", "Prelu"};

}  // namespace

void out_of_range(const Constraint& constraint, const char* api, const char* argument, std::int64_t value,
                  std::int64_t low, std::int64_t high) {
  breach(constraint,
         fmt::format("{}: {} is {}, outside its range of {} to {}", api, argument, value, low, high),
         &constraint == &kRepeatCount && value > high ? "split the work into several calls" : "");
}

void no_work(const char* api, const char* argument) {
  if (!users_call() || raw_call() || std::ranges::count(kMayBeEmpty, std::string_view(api)) != 0) return;
  breach(kSomeWork,
         fmt::format("{}: {} is 0, and dav-3510 does not promise to leave dst alone then", api, argument),
         "skip the call when it has nothing to do");
}

void repeat_count(const char* api, const char* argument, std::int64_t repeats) {
  range(kRepeatCount, api, argument, repeats, 0, UINT8_MAX);
  if (repeats == 0) no_work(api, argument);
}

void apart(const Constraint& constraint, const Instruction& instruction, const char* first,
           const char* second) {
  for (const Access& a : instruction.footprint()) {
    if (a.bound || std::strcmp(a.operand, first) != 0) continue;
    for (const Access& b : instruction.footprint()) {
      if (b.bound || a.space != b.space || std::strcmp(b.operand, second) != 0) continue;
      if (const auto common = common_bytes(a.region, b.region)) {
        return breach(constraint,
                      fmt::format("{}: {} and {} share {} [{:#x}, {:#x}), and this call allows no overlap",
                                  instruction.definition().api, first, second, name(a.space), common->begin,
                                  common->end),
                      fmt::format("give {} a buffer of its own", first));
      }
    }
  }
}

bool meets(const Instruction& instruction, const char* operand, Range bytes) {
  return std::ranges::any_of(instruction.footprint(), [&](const Access& access) {
    return !access.bound && access.hull().overlaps(bytes) && access.space == Space::ub &&
           std::strcmp(access.operand, operand) == 0 &&
           common_bytes(access.region, {bytes.begin, bytes.size()});
  });
}

void at_execution(const Constraint& constraint, Memory& memory, std::string message) {
  if (!memory.fault.empty()) return;
  memory.fault_kind = constraint.kind;
  memory.fault = std::move(message);
}

}  // namespace ascsim::isa::enforce
