#include "traces/profile/profile.h"

namespace ascsim::traces {

Totals& Totals::operator+=(const Totals& other) {
  cycles += other.cycles;
  task_duration_us += other.task_duration_us;
  instructions += other.instructions;
  vf_instructions += other.vf_instructions;
  bytes_in += other.bytes_in;
  bytes_out += other.bytes_out;
  traffic.read_from_l2 += other.traffic.read_from_l2;
  traffic.read_from_gm += other.traffic.read_from_gm;
  traffic.written_to_gm += other.traffic.written_to_gm;
  bound_cycles += other.bound_cycles;
  for (const Pipe pipe : kPipes) {
    critical[pipe] += other.critical[pipe];
    for (std::size_t i = 0; i < kCauseCount; ++i) pipes[pipe].items[i] += other.pipes[pipe].items[i];
  }
  return *this;
}

Track track_of(const Activity& activity) {
  if (activity.function == 0) return Track(index(activity.pipe));
  switch (activity.definition->unit) {
    case isa::Unit::vf_load: return Track::vf_load;
    case isa::Unit::vf_store: return Track::vf_store;
    case isa::Unit::vf_control: return Track::vf_control;
    default: return Track::vf_execute;
  }
}

Track track_of(const Event& event, const Activity& activity) {
  const bool scalar = event.kind == Event::Kind::scalar_code || event.kind == Event::Kind::full_queue;
  return scalar ? Track::s : track_of(activity);
}

Cause cause_of(const Event& event, const Activity& activity) {
  if (event.kind == Event::Kind::scalar_code) return Cause::work;
  return event.kind == Event::Kind::full_queue ? Cause::full_queue : activity.cause;
}

const char* vendor_name(Track track) {
  constexpr const char* kNames[kTrackCount] = {"SCALAR", "VECTOR", "MTE2",   "MTE3",
                                               "RVECLD", "RVECEX", "RVECST", "RVECSU"};
  return kNames[static_cast<std::size_t>(track)];
}

}  // namespace ascsim::traces
