#include "sim/check/unfinished.h"

namespace ascsim::check {

void check_unfinished(Ordering& ordering, UbRaces& ub) {
  for (const auto& [place, step] : ordering.take_unfinished()) {
    const isa::Instruction& instruction = *step->instruction;
    const char* own_name =
        instruction.is_vector_function() ? "a vector function" : instruction.definition().api;
    const RaceEnd end{.site = step->site,
                      .block = place.block,
                      .pipe = step->pipe,
                      .call = step->library_call != nullptr ? step->library_call : own_name};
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
