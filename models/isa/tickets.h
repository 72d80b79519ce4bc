// Flags that count. With them a part of ascsim makes a pipe wait for one earlier point of another.
#pragma once

#include "models/isa/issuer.h"
#include "models/machine/flags.h"

namespace ascsim::isa {

/// The number of a set between two pipes. 0 stands for no work.
using Ticket = std::uint64_t;

/// Use it through `block_local`, inside a `LibraryCall`.
class Tickets {
 public:
  /// Stands for all that `from` has been given so far.
  Ticket mark(Pipe from, Pipe to) {
    issue(Sync::set_flag(from, to, kCountingEventId));
    return ++counts_[from][to].sets;
  }

  void await(Pipe from, Pipe to, Ticket ticket) {
    for (Ticket& waits = counts_[from][to].waits; waits < ticket; ++waits)
      issue(Sync::wait_flag(from, to, kCountingEventId));
  }

  void hand_over(Pipe from, Pipe to) { await(from, to, mark(from, to)); }

 private:
  struct Counts {
    Ticket sets = 0;
    Ticket waits = 0;
  };

  PerPipe<PerPipe<Counts>> counts_;
};

}  // namespace ascsim::isa
