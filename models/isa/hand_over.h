// The one way in which ascsim itself makes a pipe wait for another.
#pragma once

#include "models/isa/scalar.h"
#include "models/machine/flags.h"

namespace ascsim::isa {

/// Makes `to` wait for what `from` has been given so far, through an event ID that no program can use.
/// `send` queues each of the two instructions.
template <class Send>
void hand_over(Pipe from, Pipe to, Send send) {
  send(Sync::set_flag(from, to, kAutomaticEventId));
  send(Sync::wait_flag(from, to, kAutomaticEventId));
}

/// The same, as a part of the running `LibraryCall`.
inline void hand_over(Pipe from, Pipe to) {
  hand_over(from, to, [](const Sync& sync) { issue(sync); });
}

}  // namespace ascsim::isa
