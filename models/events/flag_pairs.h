// The one pairing of a core's flags: the n-th wait on a flag goes with its n-th set, in program order.
#pragma once

#include <utility>
#include <vector>

#include "models/events/observer.h"
#include "models/machine/flags.h"

namespace ascsim {

/// Both steps get one `pair` number, which no other pair of the core has until the wait has retired. Numbers
/// are reused newest first, so tables that they index stay small.
class FlagPairs {
 public:
  struct Flag {
    std::uint64_t sets = 0;  // as issued
    std::uint64_t waits = 0;
    isa::Sync set;
    Site last_set = 0;
    std::uint32_t oldest = 0;  // of the pairs that still lack one end
    std::uint32_t newest = 0;
  };

  void clear() {
    for (const std::size_t flag : used_) flags_[flag] = {};
    used_.clear();
    next_.clear();
    free_ = kNone;
  }

  /// At issue: fills in `ticket`, `lead` and `pair`.
  [[gnu::always_inline]] void admit(Step& step) {
    const std::size_t number = flag_index(step.sync);
    Flag& flag = flags_[number];
    if ((flag.sets | flag.waits) == 0) used_.push_back(number);
    const bool is_set = step.sync.kind == isa::SyncKind::set_flag;
    step.ticket = ++(is_set ? flag.sets : flag.waits);
    step.lead = static_cast<std::int32_t>(flag.sets - flag.waits);
    if (is_set) {
      flag.set = step.sync;
      flag.last_set = step.site;
    }
    const std::int32_t lacking = is_set ? step.lead : -step.lead;
    if (lacking <= 0) {
      step.pair = std::exchange(flag.oldest, next_[flag.oldest]);
      return;
    }
    step.pair = take();
    (lacking == 1 ? flag.oldest : next_[flag.newest]) = step.pair;
    flag.newest = step.pair;
  }

  /// Once every observer has seen the wait retire.
  void release(const Step& wait) { next_[wait.pair] = std::exchange(free_, wait.pair); }

  const isa::PerFlag<Flag>& flags() const { return flags_; }

 private:
  static constexpr std::uint32_t kNone = UINT32_MAX;

  std::uint32_t take() {
    if (free_ != kNone) return std::exchange(free_, next_[free_]);
    next_.push_back(kNone);
    return static_cast<std::uint32_t>(next_.size() - 1);
  }

  std::uint32_t free_ = kNone;
  std::vector<std::uint32_t> next_;  // by pair: in its flag's queue, or among the free
  std::vector<std::size_t> used_;
  isa::PerFlag<Flag> flags_;
};

}  // namespace ascsim
