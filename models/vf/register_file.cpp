#include "models/vf/register_file.h"

#include <fmt/core.h>

#include "models/events/finding.h"

namespace ascsim {

void VfRegisterFile::check(const isa::VectorFunction& function, Site site, Spill vectors, Spill masks) const {
  const auto warn_of = [&](Spill spill, const char* kind, std::uint32_t registers) {
    if (spill.most_live == 0) return;
    report({.kind = Kind::limit,
            .severity = Severity::warning,
            .site = site_within(site, function.ops()[spill.op].caller),
            .message = fmt::format(
                "this vector function holds {} {} values at once, and the chip has {} such registers: the "
                "compiler will spill some to UB, which the cycle count leaves out",
                spill.most_live, kind, registers),
            .fix = "split the function, or compute each value nearer to its use"});
  };
  warn_of(vectors, "RegTensor", spec_.vector_registers);
  warn_of(masks, "MaskReg", spec_.mask_registers);
}

}  // namespace ascsim
