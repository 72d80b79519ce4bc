#include "models/isa/vector/reserved_ub.h"

#include <algorithm>
#include <span>
#include <string_view>

#include "models/machine/capabilities.h"

namespace ascsim::isa {
namespace {

// The high-level calls that do so, on cores without and with vector registers.
constexpr std::string_view kWithoutRegisters[] = {"Digamma", "DropOut", "LayerNorm", "Lgamma",
                                                  "Power",   "Select",  "Sign"};
constexpr std::string_view kWithRegisters[] = {"AdjustSoftMaxRes", "AscendAntiQuant", "TopK"};

}  // namespace

std::uint32_t reserved_ub_used(const Instruction& instruction, const char* call, Arch arch) {
  const bool has_registers = capabilities(arch).vector_registers;
  if (call != nullptr) {
    using Names = std::span<const std::string_view>;
    const Names names = has_registers ? Names(kWithRegisters) : Names(kWithoutRegisters);
    return std::ranges::count(names, std::string_view(call)) != 0 ? kReservedUbBytes : 0;
  }
  const auto* use = dynamic_cast<const ReservedUbUse*>(&instruction);
  if (use == nullptr) return 0;
  return has_registers ? use->reserved_with_registers : use->reserved_without_registers;
}

}  // namespace ascsim::isa
