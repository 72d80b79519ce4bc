#include "models/vf/scheduler.h"

#include <algorithm>
#include <cstdint>

namespace ascsim {
namespace {

using isa::RegisterOp;

constexpr Cycles kJitterScale = 4;
/// What an entry of the memo costs beside its instructions, counted in instructions.
constexpr std::size_t kEntryWeight = 16;

constexpr std::uint64_t pair(std::uint32_t high, std::uint32_t low) {
  return std::uint64_t{high} << 32 | low;
}

/// Runs the program again with a bank for every block.
VfTime with_conflicts(const VfSpec& spec, MicroProgram program, const MicroSchedule& schedule,
                      isa::VfRegisters& registers) {
  if (!schedule.met_conflict && std::ranges::none_of(program.ops, &MicroOp::conflict_cycles))
    return {schedule.cycles};
  for (MicroEdge& edge : program.edges) {
    edge.cycles -= std::min(edge.cycles, program.ops[edge.from].conflict_cycles);
  }
  for (MicroOp& op : program.ops) {
    op.banks = 0;
    op.latency -= op.conflict_cycles;
    op.interval -= op.conflict_cycles;
    op.conflict_cycles = 0;
  }
  return {schedule.cycles,
          schedule.cycles - std::min(schedule.cycles, run_pipeline(spec, program, registers).cycles)};
}

}  // namespace

VfTime VfScheduler::schedule(isa::VectorFunction& function, const isa::Memory& memory,
                             std::uint32_t head_start, Jitter& jitter) {
  std::shared_ptr<const VfSchedule>& planned = function.plan().schedule;
  std::shared_ptr<const VfSchedule> schedule = planned && !verify_ ? planned : find(function, memory, jitter);
  if (planned && verify_ && *planned != *schedule) stop_for_stale("schedule of a shared program");
  if (!planned && !jitter.on()) planned = schedule;
  VfTime time = schedule->time;
  time.cycles -= head_start;
  function.set_schedule(std::move(schedule), head_start);
  return time;
}

std::shared_ptr<const VfSchedule> VfScheduler::find(const isa::VectorFunction& function,
                                                    const isa::Memory& memory, Jitter& jitter) {
  const VfAccesses& accesses = finder_.find(function, memory);
  const auto fresh = [&] { return compute(function, accesses, jitter); };
  if (jitter.on()) return fresh().schedule;
  return schedules_.get(digest(function, accesses), function.ops().size() + kEntryWeight, fresh, verify_)
      .schedule;
}

VfTime VfScheduler::time(const isa::Instruction& call, isa::VfRegisters& registers) const {
  MicroProgram program = lower(chip_, call);
  const MicroSchedule schedule = run_pipeline(chip_.vf, program, registers);
  return with_conflicts(chip_.vf, std::move(program), schedule, registers);
}

/// Of everything that lowering reads.
Digest VfScheduler::digest(const isa::VectorFunction& function, const VfAccesses& accesses) const {
  const std::uint32_t bank_bits = kBanksPerGroup * chip_.ub.bank_groups * kBlockBytes - kBlockBytes;
  Digest all;
  for (const RegisterOp& op : function.ops()) {
    // Each instruction apart, so that the host can overlap them.
    Digest one;
    const std::uint64_t shape = static_cast<std::uint64_t>(op.type) << 16 | op.result_count << 8 |
                                static_cast<int>(op.result_class[0]) << 4 |
                                static_cast<int>(op.result_class[1]);
    one.add(reinterpret_cast<std::uintptr_t>(op.definition),
            shape << 32 | std::uint32_t{op.options} << 16 | op.block_stride);
    one.add(pair(op.address & bank_bits, op.ub_bytes), pair(op.sources[0], op.sources[1]));
    one.add(pair(op.sources[2], op.sources[3]), pair(op.sources[4], op.sources[5]));
    all.add(one.value());
  }
  for (const isa::LoopMark& mark : function.marks())
    all.add(pair(mark.op, mark.unroll), static_cast<int>(mark.kind));
  for (const VfAccesses::Ordered& edge : accesses.ordered)
    all.add(pair(edge.earlier, edge.later), UINT64_MAX);
  for (const VfAccesses::Indexed& access : accesses.indexed)
    all.add(pair(access.op, access.use.beats), access.use.banks);
  return all;
}

VfScheduler::Shared VfScheduler::compute(const isa::VectorFunction& function, const VfAccesses& accesses,
                                         Jitter& jitter) {
  Lowered lowered = lower(chip_, function, accesses);
  for (MicroOp& op : lowered.program.ops) {
    if (op.kind == MicroOp::Kind::load || op.kind == MicroOp::Kind::store) {
      op.delay = static_cast<std::uint16_t>(jitter.delay(kJitterScale));
    }
  }
  const MicroSchedule run = run_pipeline(chip_.vf, lowered.program, function.registers());
  VfSchedule schedule{++computed_};
  schedule.spans.reserve(lowered.position.size());
  for (const std::uint32_t position : lowered.position) {
    schedule.spans.push_back(
        {run.starts[position], run.starts[position] + lowered.program.ops[position].latency});
  }
  schedule.time = with_conflicts(chip_.vf, std::move(lowered.program), run, function.registers());
  schedule.time.vectors = lowered.vectors;
  schedule.time.masks = lowered.masks;
  return {std::make_shared<const VfSchedule>(std::move(schedule))};
}

}  // namespace ascsim
