#include "models/isa/modes.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "models/events/finding.h"
#include "models/isa/issuer.h"

namespace ascsim::isa {
namespace {

struct Wording {
  CoreMode mode;
  const char* state;
  const char* reset;  // null if kernels are not expected to reset it
};

constexpr Wording kWordings[] = {
    {CoreMode::atomic, "atomic mode on", "DisableDmaAtomic()"},
    {CoreMode::counter, "the mask in counter mode", "SetMaskNorm()"},
    {CoreMode::mask, "a partial mask", nullptr},
    {CoreMode::control, "the control register changed", "SetCtrlSpr, with the old value,"},
    {CoreMode::load_loop, "loop mode on for loads", "ResetLoopModePara"},
    {CoreMode::store_loop, "loop mode on for stores", "ResetLoopModePara"}};

const Wording& wording_of(CoreMode mode) { return *std::ranges::find(kWordings, mode, &Wording::mode); }

}  // namespace

Modes& modes() { return issuer().modes; }

void Modes::toggle(CoreMode mode) {
  on_ ^= bit(mode);
  // Most vector calls set the mask, too often to look up their lines.
  if ((on_ & bit(mode)) != 0 && wording_of(mode).reset != nullptr)
    sites_[static_cast<int>(mode)] = current_site();
}

void Modes::report_use(CoreMode mode) {
  inherited_ &= ~bit(mode);
  Finding finding{
      .kind = Kind::stale_state,
      .site = current_site(),
      .message = fmt::format("on a chip this call would run with {}, as an earlier kernel or block left it",
                             wording_of(mode).state),
      .fix = "begin the kernel with InitSocState() or a TPipe"};
  if (const Site site = sites_[static_cast<int>(mode)]) finding.notes.push_back({site, "it was set here"});
  report(std::move(finding));
}

void Modes::end_block() {
  for (const auto& [mode, state, reset] : kWordings) {
    if ((on_ & bit(mode)) == 0 || reset == nullptr) continue;
    report(
        {.kind = Kind::stale_state,
         .severity = Severity::warning,
         .site = sites_[static_cast<int>(mode)],
         .message = fmt::format("the kernel ends with {}, and the next kernel on the core starts so", state),
         .fix = fmt::format("call {} after the last call that needs it", reset)});
  }
  inherited_ |= std::exchange(on_, 0);
}

}  // namespace ascsim::isa
