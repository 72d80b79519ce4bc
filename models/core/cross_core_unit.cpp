#include "models/core/cross_core_unit.h"

#include <algorithm>

namespace ascsim {

CrossCoreUnit::CrossCoreUnit(const sc_core::sc_module_name& name, RunContext& context)
    : sc_module(name), cores("cores"), context_(context) {}

void CrossCoreUnit::begin_launch(const LaunchInfo& launch) {
  flags_.begin_launch(launch.blocks, launch.mix);
  sleepers_.clear();
}

void CrossCoreUnit::arrive(Place place, const Step& set) {
  const ScalarSpec& spec = context_.spec.scalar;
  const std::uint32_t& latency =
      set.sync.mode == isa::CrossCoreMode::all_cores ? spec.cross_core_cycles : spec.ai_core_cycles;
  const std::optional<Meeting> meeting = flags_.set(place.block, set.sync, [&](CrossSignal& signal) {
    signal = {std::max(signal.from, set.end + latency), place.block, set.sync, set.site};
  });
  if (!meeting) return;
  for (std::uint64_t block = meeting->receivers.begin; block < meeting->receivers.end; ++block) {
    context_.costs.add(latency, latency);
    if (const auto sleeper = sleepers_.extract(block)) cores[static_cast<int>(sleeper.mapped())]->wake();
  }
}

std::optional<CrossSignal> CrossCoreUnit::take(Place place, const isa::Sync& wait) {
  const std::optional<CrossSignal> signal = flags_.take(place.block, wait);
  if (!signal) sleepers_[place.block] = place.core;
  return signal;
}

}  // namespace ascsim
