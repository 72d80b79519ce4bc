#include "sim/library/compose/reuse.h"

#include <algorithm>

#include "sim/check/checker.h"
#include "sim/session/simulation.h"

namespace ascsim::compose {
namespace {

[[maybe_unused]] const Constraint& kSourceIsSpent =
    constrain({.calls = "Sin, Cos, Lgamma, Digamma, Exp (Taylor), ReduceSum and the other reductions of an "
                        "axis, ReduceXorSum, LayerNorm, "
                        "DeepNorm, GroupNorm, LayerNormGrad, LayerNormGradBeta",
               .rule = "With isReuseSource, no result depends on what the source holds after the call",
               .kind = Kind::uninitialized,
               .breach = Breach::warning});

Range hull(const Tile& tile) { return {tile.place.offset, tile.place.offset + tile.bytes()}; }

}  // namespace

void reuse_source(const Tile& source, std::initializer_list<Tile> results) {
  check::Checker* const checker = Simulation::current()->checker();
  const auto lies_in_it = [&](const Tile& result) { return hull(result).overlaps(hull(source)); };
  if (checker != nullptr && std::ranges::none_of(results, lies_in_it))
    checker->reuse_source(isa::core().block_index, hull(source), current_site());
}

}  // namespace ascsim::compose
