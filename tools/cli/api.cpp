#include <fmt/core.h>

#include <iterator>

#include "models/events/finding.h"
#include "models/isa/constraint.h"
#include "models/isa/definition.h"
#include "tools/cli/command_line.h"

namespace ascsim::tools {
namespace {

using isa::Unit;

constexpr char kIntroduction[] = R"(# API coverage

`ascsim api` prints this page from the instruction definitions. A call that is not here, and is not one of the
[tensor, queue, synchronisation and scalar calls](resources.md), fails with a message that names it. A call has
several rows where its forms differ. Types are written as `f16` for `half`, `u8` for `uint8_t`, and so on.
)";

std::string short_name(DType type) {
  constexpr const char* kNames[] = {"",     "bool", "i4",   "i8",   "u8",   "i16", "u16", "i32",
                                    "u32",  "i64",  "u64",  "f16",  "bf16", "f32", "f64", "e4m3",
                                    "e5m2", "e8m0", "hif8", "e2m1", "e1m2", "c32", "c64"};
  static_assert(std::size(kNames) == std::size(kDTypes));
  return kNames[static_cast<int>(type)];
}

std::string types_text(TypeSet types) {
  if (types == TypeSet::any()) return "any";
  if (types.empty()) return "no";
  std::string text;
  for (std::size_t i = 1; i < std::size(kDTypes); ++i) {
    if (types.contains(static_cast<DType>(i)))
      text += (text.empty() ? "" : " ") + short_name(static_cast<DType>(i));
  }
  return text.empty() ? "yes" : text;
}

std::string cell(std::string text) {
  for (std::size_t at = text.find_first_of("|*<"); at != std::string::npos;
       at = text.find_first_of("|*<", at + 2))
    text.insert(at, "\\");
  return text;
}

void print_section(const char* title, bool (*holds)(Unit)) {
  fmt::print("\n## {}\n\n| Call | What it does | dav-2201 | dav-3510 |\n|---|---|---|---|\n", title);
  for (const isa::Definition* entry : isa::definitions()) {
    if (!holds(entry->unit)) continue;
    fmt::print("| `{}` | {} | {} | {} |\n", entry->api, cell(entry->summary), types_text(entry->on_2201),
               types_text(entry->on_3510));
  }
}

constexpr char kConstraintsIntroduction[] = R"(
## Constraints

These rules restate the constraints that the vendor documents for each call. The last column says what a program that
breaks one gets. A `non-portable` warning marks a rule that kernels known to run on a chip break, or whose breach need
not change a result.

| Calls | Rule | Architecture | If broken |
|---|---|---|---|
)";

std::string breach_text(const isa::Constraint& constraint) {
  if (constraint.breach == isa::Breach::compile_error) return "compile error";
  return fmt::format("`{}` {}", name(constraint.kind),
                     constraint.breach == isa::Breach::warning ? "warning" : "error");
}

void print_constraints() {
  fmt::print("{}", kConstraintsIntroduction);
  for (const isa::Constraint* entry : isa::constraints()) {
    fmt::print("| {} | {} | {} | {} |\n", cell(entry->calls), cell(entry->rule),
               entry->only_on ? name(*entry->only_on) : "both", breach_text(*entry));
  }
}

int api(const Command& command, const Words& arguments) {
  if (!parse_plain_command(command, arguments).operands.empty())
    throw std::runtime_error("api takes no operands");
  fmt::print("{}", kIntroduction);
  print_section("Transfers (MTE2 and MTE3)",
                [](Unit unit) { return unit == Unit::mte2 || unit == Unit::mte3; });
  print_section("Memory-based vector instructions", [](Unit unit) { return unit == Unit::vector; });
  print_section("Register instructions",
                [](Unit unit) { return unit >= Unit::vf_load && unit <= Unit::vf_control; });
  print_section("Cube core (MTE2, MTE3, MTE1, M and FIX)", [](Unit unit) { return unit >= Unit::cube_mte2; });
  print_section("High-level library", [](Unit unit) { return unit == Unit::composed; });
  print_constraints();
  return kClean;
}

const bool kAdded =
    add_command({"api", "", "List the calls that ascsim has, with their types, as Markdown.", api});

}  // namespace
}  // namespace ascsim::tools
