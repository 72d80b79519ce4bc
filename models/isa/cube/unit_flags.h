// Unit flags: a bit for each part of L0C, by which Mmad and Fixpipe wait for each other without events.
#pragma once

#include <vector>

#include "models/isa/tickets.h"

namespace ascsim::isa::cube {

/// They are followed in program order, fractal by fractal, and each wait becomes one for a whole instruction.
class UnitFlags {
 public:
  /// Around the issue of an instruction of M or FIX that uses `bytes` of L0C, with its `unitFlag`.
  void before(Pipe pipe, const Region& bytes, int setting);
  void after(Pipe pipe, const Region& bytes, int setting);
  void clear() { fractals_.clear(); }

 private:
  struct Fractal {
    bool full = false;
    Ticket since = 0;  // of the instruction that flipped it
  };

  template <class Visit>
  void for_each_in(const Region& bytes, Visit visit);

  std::vector<Fractal> fractals_;
};

}  // namespace ascsim::isa::cube
