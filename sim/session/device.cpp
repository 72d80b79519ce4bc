#include "sim/session/device.h"

#include <cstdlib>
#include <utility>

#include "models/isa/c_call.h"
#include "models/isa/scalar.h"
#include "sim/check/checker.h"
#include "sim/session/session.h"

namespace ascsim {

const ChipSpec& active_chip() { return Device::current()->spec(); }

Device::Device(ChipSpec spec, DeviceOptions options) : spec_(std::move(spec)), options_(std::move(options)) {
  current_ = this;
  active = this;
  if (!options_.check) return;
  checker_ = std::make_unique<check::Checker>(spec_, findings_);
  observers_.add(*checker_);
}

Device::~Device() {
  if (current_ != this) return;
  current_ = nullptr;
  active = nullptr;
}

LaunchResult Device::launch(const LaunchInfo& launch, const std::function<void()>& kernel) {
  if (!chip_) chip_ = std::make_unique<Chip>(spec_, observers_, options_.jitter);
  findings_.set_launch(launches_++);
  launching_ = true;
  const LaunchResult result = chip_->launch(launch, kernel, options_.max_cycles);
  launching_ = false;
  return result;
}

void Device::cut_short() {
  if (std::exchange(launching_, false)) observers_.on_launch_end(chip_->so_far());
}

void Device::report(Finding finding) {
  const bool fatal = finding.fatal;
  // An instruction knows only its name in the C++ API.
  const char* const c_call = isa::c_call();
  if (c_call != nullptr && finding.message.find(c_call) == std::string::npos)
    finding.message.insert(0, std::string(c_call) + ": ");
  findings_.add(std::move(finding), fatal ? 1 : 0);
}

void Device::abandon() {
  if (isa::in_kernel()) chip_->abandon();
  if (options_.quit) options_.quit();
  std::abort();
}

}  // namespace ascsim
