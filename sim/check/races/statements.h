// Synchronisation as a user would write it.
#pragma once

#include <optional>
#include <string>

#include "models/events/observer.h"
#include "models/machine/flags.h"

namespace ascsim::check {

/// For a set, a wait or a barrier. The names are qualified, so the statement compiles anywhere.
std::string statement(const isa::Sync& sync);
std::string statement(isa::MemClass earlier, isa::MemClass later);

class UsedFlags {
 public:
  void add(const Step& set) {
    used_[flag_index(set.sync)] = true;
    has_queues_ |= set.origin == Origin::library;
  }
  /// An ID that is neither reserved nor in use.
  std::optional<int> free_id(Pipe from, Pipe to) const;

 private:
  isa::PerFlag<bool> used_{};
  bool has_queues_ = false;
};

}  // namespace ascsim::check
