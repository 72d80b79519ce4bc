// What a forked process does before it replays a launch, and how it names sites to its parent.
#pragma once

#include <sys/resource.h>
#include <unistd.h>

#include <boost/container/static_vector.hpp>

#include "models/events/site.h"

namespace ascsim {

/// Site numbers differ between processes; return addresses do not.
using Frames = boost::container::static_vector<const void*, kMaxFrames>;
Frames pack(Site site);
Site unpack(const Frames& frames);

/// Silences its output, closes the descriptors above `last_kept`, and drops the signal handlers.
void leave_the_program(int last_kept);
/// `seconds` of processor time, for a replay whose data makes it spin. It can open no file afterwards.
void limit_replay(rlim_t seconds);

}  // namespace ascsim
