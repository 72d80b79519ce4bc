#include "sim/check/rules/result_registers.h"

#include <fmt/core.h>

#include <string_view>
#include <utility>

#include "models/events/breach.h"

namespace ascsim::check {
namespace {

const isa::Constraint& kWaited = isa::constrain(
    {.calls = "asc_get_reduce_max_cnt, asc_get_reduce_min_cnt, asc_get_rsvd_count, asc_get_vms4_sr",
     .rule = "The scalar unit has waited for the instruction whose result it reads",
     .kind = Kind::stale_state});

struct Register {
  isa::CostClass written_by;
  std::string_view read_by;
};

constexpr Register kKnown[ResultRegisters::kRegisters] = {
    {isa::CostClass::reduce_max, "asc_get_reduce_max_cnt"},
    {isa::CostClass::reduce_max, "asc_get_reduce_min_cnt"},
    {isa::CostClass::gather_mask, "asc_get_rsvd_count"},
    {isa::CostClass::merge, "asc_get_vms4_sr"}};

}  // namespace

void ResultRegisters::follow(Place place, const Step& step, const Clock& scalar_clock) {
  for (std::size_t i = 0; i < kRegisters; ++i) {
    Writer& writer = writers_[place.core][i];
    if (step.instruction) {
      if (step.instruction->definition().cost == kKnown[i].written_by)
        writer = {step.index, step.site, step.library_call};
    } else if (writer.stamp > scalar_clock.own[Pipe::v] && kKnown[i].read_by == step.library_call) {
      Finding finding = finding_of(
          kWaited, step.site,
          fmt::format("{} may read its register before {} has written it", step.library_call, writer.call),
          "call asc_sync() first, or notify and wait from PIPE_V to PIPE_S");
      finding.notes.push_back({writer.site, "the register is written here"});
      findings_.add(std::move(finding));
    }
  }
}

}  // namespace ascsim::check
