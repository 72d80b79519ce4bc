// What a transfer engine adds to its TLM transactions. A target may ignore it.
#pragma once

#include <span>
#include <tlm>

#include "models/machine/machine.h"
#include "models/support/region.h"

namespace ascsim {

/// An engine takes GM a round of bursts at a time, so that cores get equal shares. The transaction of the
/// first burst carries the whole round. If the target does not serve it, each other burst follows as a plain
/// transaction, and the delay that they add up to is the round's.
struct GmRound final : tlm::tlm_extension<GmRound> {
  struct Burst {
    Range bytes;
    float overfetch = 1;  // what it costs for being misaligned, as a factor
  };
  struct Request {
    std::span<const Burst> bursts;
    double time = 0;  // in cycles of the launch
    std::uint32_t core = 0;
    Mode mode = Mode::read;
    bool bypass_l2 = false;
  };
  struct Service {
    double bytes = 0;        // that cross to or from the core
    double lines = 0;        // each is one request
    double miss_cycles = 0;  // the latency beyond L2's, as a mean over those, were GM idle
    double load_cycles = 0;  // and what other traffic adds to it
    double done = 0;         // when the shared channels have carried it
  };

  Request request;
  Service service;
  bool served = false;

  tlm_extension_base* clone() const override { return new GmRound(*this); }
  void copy_from(const tlm_extension_base& other) override { *this = static_cast<const GmRound&>(other); }
};

}  // namespace ascsim
