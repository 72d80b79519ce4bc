// A chip with its checker and its findings.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "models/chip.h"
#include "models/events/observers.h"

namespace ascsim {

namespace check {
class Checker;
}

struct DeviceOptions {
  bool check = true;
  std::optional<std::uint64_t> jitter{};
  Cycles max_cycles = 0;
  /// Ends the process, for a fault in host code.
  std::function<void()> quit{};
};

/// Only one exists at a time.
class Device final : private FaultSink {
 public:
  static constexpr std::uint64_t kMaxBlocks = 65535;

  Device(ChipSpec spec, DeviceOptions options);
  ~Device();
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  static Device* current() { return current_; }

  const ChipSpec& spec() const { return spec_; }
  Observers& observers() { return observers_; }
  FindingLog& findings() { return findings_; }
  /// Null if the checks are off.
  check::Checker* checker() { return checker_.get(); }

  LaunchResult launch(const LaunchInfo& launch, const std::function<void()>& kernel);
  bool launching() const { return launching_; }
  /// Tells the observers that the launch in progress, if there is one, will never return.
  void cut_short();

 private:
  void report(Finding finding) override;
  [[noreturn]] void abandon() override;

  static inline Device* current_ = nullptr;

  const ChipSpec spec_;
  const DeviceOptions options_;
  FindingLog findings_;
  Observers observers_;
  std::unique_ptr<check::Checker> checker_;
  std::unique_ptr<Chip> chip_;  // built at the first launch
  std::uint32_t launches_ = 0;
  bool launching_ = false;
};

}  // namespace ascsim
