// Raw and `Reg::` accesses that leave their buffer in UB.
#pragma once

#include <boost/circular_buffer.hpp>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "models/events/finding.h"
#include "models/vf/vector_function.h"
#include "sim/check/bounds/address_plan.h"
#include "sim/check/bounds/buffers.h"

namespace ascsim::check {

class Overruns {
 public:
  /// In a replay with tags, it gets each block's findings in place of the run's log.
  class Judge {
   public:
    virtual void end_block(std::uint32_t block, const Trail& trail, const FindingLog& findings) = 0;

   protected:
    ~Judge() = default;
  };

  Overruns(FindingLog& findings, const Buffers& buffers, std::uint32_t cores)
      : findings_(findings), buffers_(buffers), cores_(cores) {}

  void set_judge(Judge* judge);
  Trails& trails() { return trails_; }

  void begin_block(Place place);
  /// Does nothing if the core runs no block.
  void end_block(std::uint32_t number);
  void take_address(Place place, Range buffer);

  void scalar_access(Place place, const ScalarEvent& event);
  void thread_access(Place place, const ThreadAccess& access);
  /// For a call of the C API or a built-in, whose operands are pointers.
  void issue_by_pointers(Place place, const Step& step);
  /// Addresses are known when a function is issued, and which lanes are active when it retires.
  void issue(Place place, const Step& step, const isa::VectorFunction& function);
  void retire(Place place, const Step& step, const isa::VectorFunction& function);

 private:
  struct Issued {
    std::uint64_t index = 0;
    std::shared_ptr<const AddressPlan> plan;
    std::vector<Suspect> runs;
  };

  struct Overrun {
    Site site = 0;
    const char* call = "";
    Mode mode = Mode::read;
    Range bytes;
    Range home;
  };

  /// Accesses of one operand in the source. Each began where the one before had ended, or after a stride that
  /// it had just taken within `home`.
  struct Run {
    Range last{UINT64_MAX, UINT64_MAX};
    boost::circular_buffer<std::uint64_t> strides{4};
    Range home;
  };

  struct Core {
    std::optional<std::uint32_t> block;
    std::span<const std::uint8_t> ub;
    Origins origins;
    Trail trail;
    std::map<std::pair<Site, std::uint32_t>, Run> runs;
    std::deque<Issued> issued;
    FindingLog for_judge;
  };

  FindingLog& log_of(Place place) { return judge_ != nullptr ? cores_[place.core].for_judge : findings_; }
  /// `access` has no `home` yet.
  void follow(Place place, std::uint32_t operand, Overrun access, Origins::Home claimed);
  void doubt(Place place, Site site);
  /// Whether an access with no buffer is through a pointer that was made from a plain number.
  bool is_number(Place place) const { return judge_ != nullptr && cores_[place.core].origins.has_numbers(); }
  /// The buffer in which the run of such an access began, if it has left that.
  std::optional<Range> run_out(Place place, Site site, std::uint32_t operand, Range bytes);
  void check_lanes(Place place, const Step& step, const isa::VectorFunction& function,
                   const std::vector<Suspect>& suspects, Severity of_stores);
  void report(Place place, const Overrun& overrun, Severity severity);

  FindingLog& findings_;
  const Buffers& buffers_;
  std::vector<Core> cores_;
  std::unordered_map<std::uint64_t, std::shared_ptr<const AddressPlan>> plans_;
  Trails trails_;
  Judge* judge_ = nullptr;
};

}  // namespace ascsim::check
