#include "models/core/mte.h"

#include <algorithm>

#include "models/memory/gm_space.h"

namespace ascsim {
namespace {

/// A burst that crosses a boundary pays for whole units at both ends.
float overfetch(Range burst, std::uint64_t alignment) {
  const Range padded{burst.begin & ~(alignment - 1), (burst.end + alignment - 1) & ~(alignment - 1)};
  if (padded.begin == burst.begin || padded.size() == alignment) return 1;
  return static_cast<float>(padded.size()) /
         static_cast<float>(round_up(burst.size(), L2Cache::kSectorBytes));
}

/// As `std::ceil`, for which not every host has an instruction.
Cycles whole_cycles(double time) {
  const auto whole = static_cast<std::int64_t>(time);
  return whole + (static_cast<double>(whole) < time ? 1 : 0);
}

/// The host would otherwise stall on these bytes when the transfer ends. Longer runs it foresees by itself.
void prefetch(Range gm_bytes) {
  if (gm_bytes.size() > 8 * kCacheLineBytes) return;
  const auto* allocation = isa::GmSpace::instance().allocation_near(gm_bytes.begin);
  for (std::uint64_t at = gm_bytes.begin; allocation != nullptr && at < gm_bytes.end; at += kCacheLineBytes)
    __builtin_prefetch(allocation->at(at));
}

}  // namespace

Mte::Mte(const sc_core::sc_module_name& name, const CoreParts& core, const MteSpec& spec, GlobalMemory& gm)
    : PipeUnit(name, core), spec_(spec), gm_(gm) {}

inline void Mte::begin(const Step& step) {
  const GmSpec& gm = core_.context.spec.gm;
  bursts_.clear();
  next_burst_ = 0;
  const isa::Instruction& transfer = *step.instruction;
  for (const isa::Access& access : transfer.footprint()) {
    if (access.space != Space::gm) continue;
    mode_ = access.mode;
    prefetch(access.hull());
    access.region.for_each_run([&](Range run) {
      const float factor = std::max(overfetch(run, gm.alignment_bytes), 1.0F);
      for (; run.begin < run.end; run.begin += gm.round_bytes) {
        bursts_.push_back({{run.begin, std::min(run.end, run.begin + gm.round_bytes)}, factor});
      }
    });
  }
  // A copy that repeats or pads its source has more bytes in UB than in GM.
  const double least = std::max(as_double(transfer.work().bursts) * spec_.burst_cycles,
                                as_double(transfer.ub_bytes()) / spec_.bytes_per_cycle);
  least_cycles_per_byte_ = least / as_double(std::max<std::uint64_t>(transfer.gm_bytes(), 1));
  // Back to back, the fractions of a cycle carry over.
  if (step.start != whole_cycles(time_)) time_ = as_double(step.start);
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
                                         as_double(bytes) * least_cycles_per_byte_});
  time_ = std::max(alone, service.done);
  step.contention += static_cast<std::int64_t>(time_ - alone);
  if (next_burst_ < bursts_.size()) return {false, whole_cycles(time_)};

  step.contention += static_cast<std::int64_t>(service.load_cycles);
  step.end = whole_cycles(std::max(time_ + latency + service.load_cycles, set_up_at_));
  time_ = std::max(time_, set_up_at_);
  return {true, whole_cycles(time_)};
}

void Mte::completed(const Step& step) {
  if (step.pipe == Pipe::mte3) gm_.written.notify();
}

}  // namespace ascsim
