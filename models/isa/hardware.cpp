#include "models/isa/hardware.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>

namespace ascsim::isa {
namespace {

const Constraint& kOwnArchitecture =
    constrain({.calls = "Mutex, scalar atomics, Nop, the special registers and others",
               .rule = "A call exists only on the architectures that its page names",
               .kind = Kind::unsupported,
               .breach = Breach::stop});

}  // namespace

const Refusal kNoSuchCall{.rule = &kOwnArchitecture, .fix = "it needs --arch {there}"};

void refuse(Capability needed, const char* api, const char* form, const Refusal& refusal) {
  const auto* const there = std::ranges::find(kCapabilities, true, needed);
  const std::string call = form != nullptr ? fmt::format("{} with {}", api, form) : api;
  const auto filled = [&](const char* text) {
    return fmt::format(fmt::runtime(text), fmt::arg("call", call), fmt::arg("here", name(hardware().arch)),
                       fmt::arg("there", there != std::end(kCapabilities) ? name(there->arch) : "another"));
  };
  if (refusal.rule == nullptr) stop(Kind::unsupported, filled(refusal.message), filled(refusal.fix));
  breach(*refusal.rule, filled(refusal.message), filled(refusal.fix));
}

}  // namespace ascsim::isa
