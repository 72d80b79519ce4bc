#include "models/core/mte.h"

#include <fmt/core.h>

#include <algorithm>

#include "models/memory/l2_cache.h"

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
void prefetch(const std::uint8_t* first, std::uint64_t bytes) {
  if (bytes > 8 * kCacheLineBytes) return;
  for (std::uint64_t at = 0; at < bytes; at += kCacheLineBytes) __builtin_prefetch(first + at);
}

}  // namespace

Mte::Mte(const sc_core::sc_module_name& name, RunContext& context, const Place& place, const MteSpec& spec)
    : PipeUnit(name, context, place), gm("gm"), spec_(spec) {
  gm.bind(*static_cast<tlm::tlm_bw_transport_if<>*>(this));
  payload_.set_extension(&round_);
}

void Mte::drop() {
  PipeUnit::drop();
  bursts_.clear();
  next_burst_ = 0;
}

inline void Mte::begin(const Step& step) {
  const GmSpec& memory = context_.spec.gm;
  bursts_.clear();
  next_burst_ = 0;
  const isa::Instruction& transfer = *step.instruction;
  for (const isa::Access& access : transfer.footprint()) {
    if (access.space != Space::gm) continue;
    round_.request.mode = access.mode;
    gm_base_ = transfer.gm_base();
    prefetch(gm_base_ + access.region.offset, access.hull().size());
    access.region.for_each_run([&](Range run) {
      const float factor = std::max(overfetch(run, memory.alignment_bytes), 1.0F);
      for (; run.begin < run.end; run.begin += memory.round_bytes) {
        bursts_.push_back({{run.begin, std::min(run.end, run.begin + memory.round_bytes)}, factor});
      }
    });
  }
  // A copy that repeats or pads its source has more bytes in UB than in GM.
  least_cycles_ = std::max(as_double(transfer.work().bursts) * spec_.burst_cycles,
                           as_double(transfer.local_bytes()) / spec_.bytes_per_cycle);
  if (transfer.work().cycles != 0) least_cycles_ = transfer.work().cycles;
  round_.request.core = place_.core;
  round_.request.bypass_l2 = transfer.work().bypass_l2;
  payload_.set_command(transfer.stores_gm() ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND);
  // Back to back, the fractions of a cycle carry over.
  if (step.start != whole_cycles(time_)) time_ = as_double(step.start);
  time_ += as_double(context_.translation(place_, step.pipe));
  set_up_at_ = time_ + spec_.setup_cycles;
}

[[gnu::always_inline]] inline void Mte::transport(Range burst, sc_core::sc_time& delay) {
  const auto bytes = static_cast<unsigned>(burst.size());
  payload_.set_address(burst.begin);
  payload_.set_data_ptr(gm_base_ + burst.begin);
  payload_.set_data_length(bytes);
  payload_.set_streaming_width(bytes);
  payload_.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
  gm->b_transport(payload_, delay);
}

[[gnu::noinline]] void Mte::finish_round(sc_core::sc_time delay) {
  round_.service = {};
  payload_.clear_extension(&round_);
  for (const GmRound::Burst& burst : round_.request.bursts) {
    if (&burst != round_.request.bursts.data()) transport(burst.bytes, delay);
    round_.service.bytes += as_double(burst.bytes.size());
    if (payload_.is_response_ok()) continue;
    report({.kind = Kind::out_of_bounds,
            .site = blocked()->site,
            .message = fmt::format("GM answers {} at offset {:#x}", payload_.get_response_string(),
                                   burst.bytes.begin)});
  }
  payload_.set_extension(&round_);
  round_.service.done = time_ + context_.cycles_in(delay);
}

PipeUnit::Progress Mte::run(Step& step) {
  if (next_burst_ == bursts_.size()) {
    // Inside an AI Core nothing waits for GM, and one copy ends before the next starts.
    if (const isa::Instruction& copy = *step.instruction; copy.work().cycles != 0 && copy.gm_bytes() == 0) {
      step.end = step.start + context_.spec.cube.load_latency_cycles + whole_cycles(copy.work().cycles);
      return {true, step.end};
    }
    begin(step);
    // After a translation. A request for so late a time would hold up the earlier ones of other pipes.
    if (time_ > as_double(step.start + 1) && !bursts_.empty()) return {false, whole_cycles(time_)};
  }
  const std::size_t first = next_burst_;
  std::uint64_t bytes = 0;
  while (next_burst_ < bursts_.size() && bytes < context_.spec.gm.round_bytes) {
    bytes += bursts_[next_burst_++].bytes.size();
  }
  const GmRound::Service& service = round_.service;
  if (bytes != 0) {
    round_.request.bursts = std::span(bursts_).subspan(first, next_burst_ - first);
    round_.request.time = time_;
    round_.served = false;
    sc_core::sc_time delay;
    transport(bursts_[first].bytes, delay);
    if (!round_.served) finish_round(delay);
  } else {
    round_.service = {};
  }
  const std::uint64_t gm_bytes = step.instruction->gm_bytes();
  const double least =
      gm_bytes == 0 ? least_cycles_ : as_double(bytes) * (least_cycles_ / as_double(gm_bytes));
  const double latency = spec_.latency_cycles + service.miss_cycles;
  const double alone = time_ + std::max({service.bytes / spec_.bytes_per_cycle,
                                         service.lines * latency / spec_.requests_in_flight, least});
  time_ = std::max(alone, service.done);
  step.contention += static_cast<std::int64_t>(time_ - alone);
  if (next_burst_ < bursts_.size()) return {false, whole_cycles(time_)};

  step.contention += static_cast<std::int64_t>(service.load_cycles);
  step.end = whole_cycles(std::max(time_ + latency + service.load_cycles, set_up_at_));
  if (set_up_at_ > time_) context_.costs.add(spec_.setup_cycles, set_up_at_ - time_);
  time_ = std::max(time_, set_up_at_);
  return {true, whole_cycles(time_)};
}

}  // namespace ascsim
