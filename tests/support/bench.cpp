#include "tests/support/bench.h"

#include <fmt/core.h>

#include <utility>

#include "models/isa/scalar.h"
#include "models/memory/gm_space.h"
#include "sim/session/simulation.h"

namespace ascsim::test {

Bench::Bench(Arch arch, BenchOptions options) : options_(std::move(options)) {
  static const ChipSpec kChips[] = {load_soc(default_soc(Arch::dav_2201)),
                                    load_soc(default_soc(Arch::dav_3510))};
  ChipSpec chip = kChips[arch == Arch::dav_2201 ? 0 : 1];
  chip.cores = kCores;
  if (!options_.caches) {
    chip.cold = {};
    chip.gm.l2_kept_between_launches = 0;
  }
  if (options_.adjust) options_.adjust(chip);
  simulation_ = std::make_unique<Simulation>(
      chip, SimulationOptions{options_.check,
                              {options_.jitter, options_.max_cycles, options_.self_check, options_.threads,
                               false, options_.caches.value_or(Caches::kept)}});
  if (options_.observer != nullptr) simulation_->observers().add(*options_.observer);
}

Bench::~Bench() = default;

void* Bench::allocate(std::size_t bytes) { return simulation_->gm->allocate(bytes); }

LaunchResult Bench::run(const std::function<void()>& kernel, std::uint32_t blocks, bool batch_mode) {
  return simulation_->launch({.kernel = "kernel",
                              .blocks = blocks,
                              .auto_sync = options_.auto_sync,
                              .batch_mode = batch_mode,
                              .mix = options_.mix},
                             kernel);
}

const std::vector<Finding>& Bench::findings() const { return simulation_->findings().all(); }

std::string Bench::report() const {
  std::string text;
  for (const Finding& finding : findings())
    text += fmt::format("{}: {}\n", name(finding.kind), finding.message);
  return text;
}

void write_ub(std::uint32_t offset, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  isa::issue(isa::Sync::barrier_all());
  // Not as a pointer, which would have to stay in one buffer.
  std::memcpy(isa::access_ub(isa::UbRef::at(offset), bytes, Mode::write, isa::ScalarPath::tensor), from,
              bytes);
  isa::issue(isa::Sync::barrier_all());
}

void read_ub(std::uint32_t offset, void* to, std::size_t bytes) {
  isa::issue(isa::Sync::barrier_all());
  std::memcpy(to, isa::core().ub + offset, bytes);
}

}  // namespace ascsim::test
