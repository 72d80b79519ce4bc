// Shares the cycles of a VF out among its instructions.
#pragma once

#include <cstdint>
#include <vector>

#include "models/support/memo.h"
#include "models/vf/vector_function.h"
#include "traces/profile/activity.h"

namespace ascsim::traces {

class FunctionShares {
 public:
  struct Share {
    ActivityId activity = 0;
    std::uint32_t count = 0;
    Cycles cycles = 0;

    bool operator==(const Share&) const = default;
  };
  struct Split {
    std::vector<Share> shares;  // one for each activity
    Cycles shared = 0;          // the rest, which is launch and drain, stays with the VF
    Cycles at_barriers = 0;

    bool operator==(const Split&) const = default;
  };

  /// Of the time from `first` to `last`, counted from the launch. `own_id` is the VF's own activity.
  /// The result is valid until the next call.
  const Split& of(ActivityTable& activities, ActivityId own_id, const isa::VectorFunction& function,
                  Cycles first, Cycles last);

 private:
  Split compute(ActivityTable& activities, ActivityId own_id, const isa::VectorFunction& function,
                Cycles first, Cycles last);

  static constexpr std::size_t kRememberedInstructions = 1 << 18;

  Memo<Split> splits_{"profile of a vector function", kRememberedInstructions};
  std::vector<std::uint32_t> places_;  // by activity: where its share was last put
};

}  // namespace ascsim::traces
