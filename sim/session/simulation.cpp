#include "sim/session/simulation.h"

#include <algorithm>
#include <utility>

#include "models/isa/c_call.h"
#include "sim/check/bounds/retrace.h"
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

std::optional<Site> Simulation::doubtful_pointer() {
  if (!checker_) return std::nullopt;
  const auto& by_block = checker_->overruns().trails().doubts().by_block;
  return by_block.empty() ? std::nullopt : by_block.begin()->second.doubt;
}

std::vector<Finding> Simulation::retrace(LaunchInfo launch, const std::function<void()>& kernel) {
  const check::Trails::Doubts& doubts = checker_->overruns().trails().doubts();
  // Blocks may depend on each other through a race too.
  const bool has_error = std::ranges::any_of(
      findings_.all(), [](const Finding& each) { return each.severity == Severity::error; });
  if (!doubts.blocks_meet && launch.mix.cubes == 0 && !has_error) {
    for (const auto& [block, trail] : doubts.by_block) launch.only_blocks.push_back(block);
  }
  const check::Retrace with_tags(*this, checker_->overruns(), doubts.by_block);
  chip_.launch(launch, kernel);
  return with_tags.findings();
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
