#include "traces/profile/profile.h"

namespace ascsim::traces {

Totals& Totals::operator+=(const Totals& other) {
  cycles += other.cycles;
  task_duration_us += other.task_duration_us;
  range_us = {range_us[0] + other.range_us[0], range_us[1] + other.range_us[1]};
  assumptions |= other.assumptions;
  instructions += other.instructions;
  vf_instructions += other.vf_instructions;
  bytes_in += other.bytes_in;
  bytes_out += other.bytes_out;
  traffic.read_from_l2 += other.traffic.read_from_l2;
  traffic.read_from_gm += other.traffic.read_from_gm;
  traffic.written_to_gm += other.traffic.written_to_gm;
  bound_cycles += other.bound_cycles;
  mmad_cycles += other.mmad_cycles;
  for (std::size_t slot = 0; slot < kRows; ++slot) {
    critical.items[slot] += other.critical.items[slot];
    for (std::size_t i = 0; i < kCauseCount; ++i)
      pipes.items[slot].items[i] += other.pipes.items[slot].items[i];
  }
  return *this;
}

std::vector<Pipe> Launch::pipes() const {
  std::vector<Pipe> all = both_kinds().pipes();
  std::erase_if(all, [&](Pipe pipe) { return (pipe >= Pipe::cube_s ? mix.cubes : mix.vectors) == 0; });
  return all;
}

Track track_of(const Activity& activity, const CoreKind& kind) {
  if (activity.function == 0) return row_of(activity.pipe);
  const isa::Unit unit = activity.definition->unit;
  return kind.units.size() + (unit == isa::Unit::vf_load      ? 0
                              : unit == isa::Unit::vf_store   ? 2
                              : unit == isa::Unit::vf_control ? 3
                                                              : 1);
}

Track track_of(const Event& event, const Activity& activity, const CoreKind& kind) {
  const Pipe pipe = pipe_of(event, activity);
  return index(pipe) == index(Pipe::s) ? row_of(pipe) : track_of(activity, kind);
}

Pipe pipe_of(const Event& event, const Activity& activity) {
  const bool scalar = event.kind == Event::Kind::scalar_code || event.kind == Event::Kind::full_queue;
  return scalar ? as_reported(Pipe::s, event.block) : activity.pipe;
}

Cause cause_of(const Event& event, const Activity& activity) {
  if (event.kind == Event::Kind::scalar_code) return Cause::work;
  return event.kind == Event::Kind::full_queue ? Cause::full_queue : activity.cause;
}

const char* vendor_name(Track track, const CoreKind& kind) {
  constexpr const char* kInsideVf[] = {"RVECLD", "RVECEX", "RVECST", "RVECSU"};
  const std::size_t pipes = kind.units.size();
  return track < pipes ? spec_of(kind.units[track].pipe).vendor_name : kInsideVf[track - pipes];
}

}  // namespace ascsim::traces
