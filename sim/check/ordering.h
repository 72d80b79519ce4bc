// The happens-before order of a launch, built from its synchronisation alone and never from its timing.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "models/events/observer.h"
#include "models/isa/fifo.h"
#include "models/isa/flags.h"
#include "sim/check/clock.h"

namespace ascsim::check {

class Ordering {
 public:
  explicit Ordering(std::uint32_t cores) : cores_(cores) {}

  void begin_launch(std::uint32_t blocks);
  void begin_block(Place place);
  void issue(Place place, const Step& step);
  /// Returns what is known to have finished when `step` runs.
  const Clock& retire(Place place, const Step& step);

  const Clock& scalar_clock(Place place) const { return cores_[place.core].clocks[Pipe::s]; }
  /// An uncached scalar access: a write hands the core's earlier work to whoever reads the word later.
  void meet_at(Place place, std::uint64_t gm_offset, Mode mode, Stamp stamp);

 private:
  /// What the scalar unit knew when it issued the step `index`.
  struct Handover {
    Stamp index;
    Clock clock;
  };

  struct Round {
    SharedStamps stamps;
    std::uint64_t arrivals = 0;
  };

  struct Core {
    PerPipe<Clock> clocks;
    PerPipe<isa::Fifo<Handover>> handovers;
    PerPipe<bool> up_to_date;
    alignas(64) isa::PerFlag<isa::Fifo<Clock>> flags;
    std::array<Clock, isa::kMutexIds> mutexes;
    std::array<isa::Fifo<std::shared_ptr<Round>>, isa::kCrossCoreIds> rounds;
  };

  void synchronise(Place place, const Step& step);
  void join_round(Place place, const Step& set, const Clock& released);

  std::uint32_t blocks_ = 0;
  std::vector<Core> cores_;
  std::map<std::tuple<int, std::uint64_t, std::uint64_t, std::uint64_t>, std::shared_ptr<Round>> open_rounds_;
  std::unordered_map<std::uint64_t, SharedStamps> words_;
};

}  // namespace ascsim::check
