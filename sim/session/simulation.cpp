#include "sim/session/simulation.h"

#include <utility>

#include "models/isa/c_call.h"
#include "sim/check/checker.h"

namespace ascsim {

Simulation::Simulation(ChipSpec spec, SimulationOptions options)
    : Environment(spec_),
      spec_(std::move(spec)),
      on_host_stop_(std::move(options.on_host_stop)),
      chip_(*this, observers_, options.model) {
  Environment::current = this;
  if (!options.check) return;
  checker_ = std::make_unique<check::Checker>(spec_, findings_);
  observers_.add(*checker_);
}

Simulation::~Simulation() = default;

LaunchResult Simulation::launch(const LaunchInfo& launch, const std::function<void()>& kernel) {
  Environment::current = this;
  findings_.set_launch(launches_++);
  return chip_.launch(launch, kernel);
}

void Simulation::report(Finding finding) {
  const bool fatal = finding.fatal;
  // An instruction knows only its name in the C++ API.
  const char* const c_call = isa::c_call();
  if (c_call != nullptr && finding.message.find(c_call) == std::string::npos)
    finding.message.insert(0, std::string(c_call) + ": ");
  if (fatal) last_fatal_ = finding.message;
  findings_.add(std::move(finding), fatal ? 1 : 0);
}

void Simulation::stop_host() {
  if (on_host_stop_) on_host_stop_();
  throw Stopped(last_fatal_);
}

}  // namespace ascsim
