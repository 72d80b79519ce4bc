#include "sim/check/races/unfinished.h"

#include "sim/check/races/race_wording.h"

namespace ascsim::check {

void check_unfinished(Ordering& ordering, UbRaces& ub) {
  for (const auto& [place, step] : ordering.take_unfinished()) {
    const isa::Instruction& instruction = *step->instruction;
    const RaceEnd end{.site = step->site, .block = place.block, .pipe = step->pipe, .call = call_of(*step)};
    // Its own clock is unknown. But scalar code that has run since it was issued cannot have waited for it.
    Clock clock;
    for (const Pipe pipe : kPipes) clock.own[pipe] = pipe == Pipe::s ? step->index : UINT64_MAX;
    for (const isa::Access& access : instruction.footprint()) {
      if (access.space == Space::ub && !access.bound)
        ub.check({place, {end, step->index}, clock, false}, access);
    }
  }
}

}  // namespace ascsim::check
