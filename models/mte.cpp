#include "models/mte.h"

#include <algorithm>
#include <cmath>

namespace ascsim {
namespace {

/// A burst that crosses a boundary pays for whole units at both ends.
float overfetch(Range burst, std::uint64_t alignment) {
  const Range padded{burst.begin & ~(alignment - 1), (burst.end + alignment - 1) & ~(alignment - 1)};
  if (padded.begin == burst.begin || padded.size() == alignment) return 1;
  return static_cast<float>(padded.size()) /
         static_cast<float>(round_up(burst.size(), L2Cache::kSectorBytes));
}

/// More than the bytes in GM for a copy that repeats or pads its source.
std::uint64_t ub_bytes(const isa::Instruction& transfer) {
  std::uint64_t bytes = 0;
  for (const isa::Access& access : transfer.footprint()) {
    if (access.space == Space::ub) bytes += access.region.runs() * access.region.bytes;
  }
  return bytes;
}

}  // namespace

Mte::Mte(const sc_core::sc_module_name& name, const CoreParts& core, const MteSpec& spec, GlobalMemory& gm)
    : PipeUnit(name, core), spec_(spec), gm_(gm) {}

void Mte::begin(const Step& step) {
  const GmSpec& gm = core_.context.spec.gm;
  bursts_.clear();
  next_burst_ = 0;
  std::uint64_t gm_bytes = 0;
  for (const isa::Access& access : step.instruction->footprint()) {
    if (access.space != Space::gm || access.region.empty()) continue;
    mode_ = access.mode;
    gm_bytes += access.region.runs() * access.region.bytes;
    access.region.for_each_run([&](Range run) {
      const float factor = std::max(overfetch(run, gm.alignment_bytes), 1.0F);
      for (; run.begin < run.end; run.begin += gm.round_bytes) {
        bursts_.push_back({{run.begin, std::min(run.end, run.begin + gm.round_bytes)}, factor});
      }
    });
  }
  const double least = std::max(static_cast<double>(step.instruction->work().bursts) * spec_.burst_cycles,
                                static_cast<double>(ub_bytes(*step.instruction)) / spec_.bytes_per_cycle);
  least_cycles_per_byte_ = least / static_cast<double>(std::max<std::uint64_t>(gm_bytes, 1));
  // Back to back, the fractions of a cycle carry over.
  if (const auto start = static_cast<double>(step.start); start != std::ceil(time_)) time_ = start;
  set_up_at_ = time_ + spec_.setup_cycles;
}

PipeUnit::Progress Mte::run(Step& step) {
  if (next_burst_ == bursts_.size()) begin(step);
  const std::size_t first = next_burst_;
  std::uint64_t bytes = 0;
  while (next_burst_ < bursts_.size() && bytes < core_.context.spec.gm.round_bytes) {
    bytes += bursts_[next_burst_++].bytes.size();
  }
  const auto round = std::span(bursts_).subspan(first, next_burst_ - first);
  const GlobalMemory::Service service =
      gm_.serve({round, time_, core_.place.core, mode_, step.instruction->work().bypass_l2});

  const double latency = spec_.latency_cycles + service.miss_cycles;
  const double alone = time_ + std::max({service.bytes / spec_.bytes_per_cycle,
                                         service.lines * latency / spec_.requests_in_flight,
                                         static_cast<double>(bytes) * least_cycles_per_byte_});
  time_ = std::max(alone, service.done);
  step.contention += static_cast<Cycles>(time_ - alone);
  if (next_burst_ < bursts_.size()) return {false, static_cast<Cycles>(std::ceil(time_))};

  step.contention += static_cast<Cycles>(service.load_cycles);
  step.end = static_cast<Cycles>(std::ceil(std::max(time_ + latency + service.load_cycles, set_up_at_)));
  time_ = std::max(time_, set_up_at_);
  return {true, static_cast<Cycles>(std::ceil(time_))};
}

void Mte::completed(const Step& step) {
  if (step.pipe == Pipe::mte3) gm_.written.notify();
}

}  // namespace ascsim
