// A chip with its GM, its checker and its findings. It never exits, forks or takes a signal.
#pragma once

#include <functional>
#include <memory>
#include <stdexcept>

#include "models/chip.h"
#include "models/machine/chip_spec.h"

namespace ascsim {

namespace check {
class Checker;
}

struct SimulationOptions {
  bool check = true;
  ModelOptions model{};
  /// Called for a fault in host code that leaves no way to go on. If it returns, `Stopped` is thrown.
  std::function<void()> on_host_stop{};
};

/// Several may exist, and take turns: calls from kernel and host code go to the one that was made or launched
/// last.
class Simulation final : public Environment {
 public:
  static constexpr std::uint64_t kMaxBlocks = 65535;

  class Stopped : public std::runtime_error {
    using runtime_error::runtime_error;
  };

  Simulation(ChipSpec spec, SimulationOptions options);
  ~Simulation();
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;

  /// Null if there is none, or if the model runs inside another SystemC program.
  static Simulation* current() { return dynamic_cast<Simulation*>(Environment::current); }

  const ChipSpec& spec() const { return spec_; }
  Observers& observers() { return observers_; }
  FindingLog& findings() { return findings_; }
  /// Null if the checks are off.
  check::Checker* checker() { return checker_.get(); }

  /// It may be called again after a launch that did not finish.
  LaunchResult launch(const LaunchInfo& launch, const std::function<void()>& kernel);
  /// The first access of the last launch whose pointer only `retrace` can hold to a buffer, if there is one.
  std::optional<Site> doubtful_pointer();
  /// Repeats that launch, for which GM must be as it was then, and returns what such pointers do wrong.
  std::vector<Finding> retrace(LaunchInfo launch, const std::function<void()>& kernel);
  void elaborate() { chip_.elaborate(); }
  void host_wrote(Range bytes) { chip_.host_wrote(bytes); }
  void rewind_caches() { chip_.rewind_caches(); }
  const StoreAudit& audit() const { return chip_.audit(); }
  bool launching() const { return chip_.launching(); }
  /// Tells the observers that the launch in progress, if there is one, will never return.
  void cut_short() { chip_.cut_short(); }

 private:
  void report(Finding finding) override;
  [[noreturn]] void stop_host() override;

  const ChipSpec spec_;
  const std::function<void()> on_host_stop_;
  FindingLog findings_;
  Observers observers_;
  Chip chip_;
  std::unique_ptr<check::Checker> checker_;
  std::string last_fatal_;
  std::uint32_t launches_ = 0;
};

}  // namespace ascsim
