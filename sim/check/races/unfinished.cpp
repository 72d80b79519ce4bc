#include "sim/check/races/unfinished.h"

#include <algorithm>

#include "sim/check/races/race_wording.h"

namespace ascsim::check {

void check_unfinished(Ordering& ordering, LocalRaces& ub) {
  for (const auto& [place, step] : ordering.take_unfinished()) {
    const isa::Instruction& instruction = *step->instruction;
    const RaceEnd end{.site = step->site, .block = place.block, .pipe = step->pipe, .call = call_of(*step)};
    // Its own clock is unknown. But scalar code that has run since it was issued cannot have waited for it.
    Clock clock;
    std::ranges::fill(clock.own.items, UINT64_MAX);
    clock.own[Pipe::s] = step->index;
    for (const isa::Access& access : instruction.footprint()) {
      if (access.space != Space::gm && !access.bound)
        ub.check({place, {end, step->index}, clock, false}, access);
    }
  }
}

}  // namespace ascsim::check
