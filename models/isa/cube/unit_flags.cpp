#include "models/isa/cube/unit_flags.h"

#include <fmt/core.h>

#include "models/isa/cube/composed.h"

namespace ascsim::isa::cube {
namespace {

constexpr int kFlips = 3;

const Constraint& kSettings =
    constrain({.calls = "Mmad, Fixpipe", .rule = "unitFlag is 0, 2 or 3", .breach = Breach::stop});
const Constraint& kTakeTurns = constrain({.calls = "Mmad, Fixpipe",
                                          .rule = "With unit flags, a Fixpipe follows an Mmad with 3 on the "
                                                  "same fractals, and the next Mmad a Fixpipe with 3",
                                          .kind = Kind::deadlock});

Pipe other_than(Pipe pipe) { return pipe == Pipe::m ? Pipe::fix : Pipe::m; }

}  // namespace

template <class Visit>
void UnitFlags::for_each_in(const Region& bytes, Visit visit) {
  fractals_.resize(cube_spec().l0c_bytes / kResultFractalBytes);
  bytes.for_each_run([&](Range run) {
    for (std::uint64_t at = run.begin / kResultFractalBytes; at * kResultFractalBytes < run.end; ++at)
      visit(fractals_[at], at);
  });
}

void UnitFlags::before(Pipe pipe, const Region& bytes, int setting) {
  if (setting == 0 || !core().on_cube) return;
  if (setting != 2 && setting != kFlips) breach(kSettings, fmt::format("unitFlag is {}", setting));
  Ticket last = 0;
  std::optional<std::uint64_t> stuck;
  for_each_in(bytes, [&](const Fractal& fractal, std::uint64_t number) {
    if (fractal.full == (pipe == Pipe::fix)) {
      last = std::max(last, fractal.since);
    } else if (!stuck) {
      stuck = number * kResultFractalBytes;
    }
  });
  if (stuck && pipe == Pipe::fix) {
    breach(kTakeTurns,
           fmt::format("this copy waits for the unit flag of L0C {:#x}, which no earlier Mmad sets", *stuck),
           "give the last Mmad of the K loop a unitFlag of 3, and read no more than it computes");
  } else if (stuck) {
    breach(kTakeTurns,
           fmt::format("this Mmad waits for the unit flag of L0C {:#x}, which no earlier Fixpipe clears",
                       *stuck),
           "give each Mmad but the last of the K loop a unitFlag of 2, and drain the whole result with a "
           "unitFlag of 3");
  }
  const LibraryCall call("unitFlag");
  block_local<Tickets>().await(other_than(pipe), pipe, last);
}

void UnitFlags::after(Pipe pipe, const Region& bytes, int setting) {
  if (setting != kFlips || !core().on_cube) return;
  const LibraryCall call("unitFlag");
  const Ticket ticket = block_local<Tickets>().mark(pipe, other_than(pipe));
  for_each_in(bytes, [&](Fractal& fractal, std::uint64_t /*number*/) {
    fractal = {pipe == Pipe::m, ticket};
  });
}

void clear_unit_flags() { block_local<UnitFlags>().clear(); }

}  // namespace ascsim::isa::cube
