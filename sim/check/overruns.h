// Raw and `Reg::` accesses that leave their buffer in UB.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "models/events/finding.h"
#include "models/isa/vector_function.h"
#include "sim/check/buffers.h"
#include "sim/check/pointer_walk.h"

namespace ascsim::check {

class Overruns {
 public:
  Overruns(FindingLog& findings, const Buffers& buffers, std::uint32_t cores)
      : findings_(findings), buffers_(buffers), cores_(cores) {}

  void begin_block(Place place) { cores_[place.core] = {}; }
  void end_block(Place place);
  void declare(Place place, Range buffer);
  void take_address(Place place, Range buffer);

  void scalar_access(Place place, const ScalarEvent& event);
  /// For a call of the C API or a built-in, whose operands are pointers.
  void issue_by_pointers(Place place, const Step& step);
  /// Addresses are known when a function is issued, and which lanes are active when it retires.
  void issue(Place place, const Step& step, const isa::VectorFunction& function);
  void retire(Place place, const Step& step, const isa::VectorFunction& function);

 private:
  /// A load or store that may reach beyond `home`.
  struct Suspect {
    std::uint32_t op = 0;
    Range home;
  };

  /// What the addresses of a program show. It is the same for tile after tile.
  struct Plan {
    std::vector<Suspect> suspects;
    std::vector<std::uint32_t> first_ops;  // of each access in its source
  };

  struct Issued {
    std::uint64_t index = 0;
    std::shared_ptr<const Plan> plan;
    std::vector<Suspect> across_calls;
  };

  struct Overrun {
    Site site = 0;
    const char* call = "";
    Mode mode = Mode::read;
    Range bytes;
    Range home;
    Severity severity = Severity::error;
  };

  struct Walker {
    PointerWalk walk;
    std::uint64_t index = 0;  // of the step before its last access
    /// A loop may fill one buffer after another, so a run into the next stands only if it stops short.
    std::optional<Overrun> unless_it_fills;
  };

  struct Core {
    std::span<const std::uint8_t> ub;
    Targets targets;
    std::map<std::pair<Site, std::uint32_t>, Walker> operands;
    std::unordered_map<Site, std::vector<Walker>> functions;
    std::deque<Issued> issued;
  };

  const Targets& targets_of(Place place);
  /// `access` has no `home` yet. `index` is that of the last step.
  void follow(Place place, std::uint32_t operand, Overrun access, std::uint64_t index);
  static Plan make_plan(const isa::VectorFunction& function, const Targets& targets);
  void check_lanes(Place place, const Step& step, const isa::VectorFunction& function,
                   const std::vector<Suspect>& suspects);
  /// Whether what the load finds outside its buffer changes what the function stores.
  bool matters(Place place, Site site, const isa::VectorFunction& function, const Suspect& load);
  void report(Place place, const Overrun& overrun);

  FindingLog& findings_;
  const Buffers& buffers_;
  std::vector<Core> cores_;
  std::unordered_map<Site, int> harmless_loads_;  // how often each has been found so; -1 once it mattered
  std::unordered_map<std::uint64_t, std::shared_ptr<const Plan>> plans_;
};

}  // namespace ascsim::check
