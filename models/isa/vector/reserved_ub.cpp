#include "models/isa/vector/reserved_ub.h"

#include <algorithm>
#include <span>
#include <string_view>

namespace ascsim::isa {
namespace {

constexpr std::string_view kHighLevelOn2201[] = {"Digamma", "DropOut", "LayerNorm", "Lgamma",
                                                 "Power",   "Select",  "Sign"};
constexpr std::string_view kHighLevelOn3510[] = {"AdjustSoftMaxRes", "AscendAntiQuant", "TopK"};

}  // namespace

std::uint32_t reserved_ub_used(const Instruction& instruction, const char* call, Arch arch) {
  const bool older = arch == Arch::dav_2201;
  if (call != nullptr) {
    using Names = std::span<const std::string_view>;
    const Names names = older ? Names(kHighLevelOn2201) : Names(kHighLevelOn3510);
    return std::ranges::count(names, std::string_view(call)) != 0 ? kReservedUbBytes : 0;
  }
  const auto* use = dynamic_cast<const ReservedUbUse*>(&instruction);
  if (use == nullptr) return 0;
  return older ? use->reserved_on_2201 : use->reserved_on_3510;
}

}  // namespace ascsim::isa
