// Runs one core's share of the data backlog, and leaves out the copies into UB that it can.
#pragma once

#include <boost/container/static_vector.hpp>
#include <cstdint>

#include "models/isa/lanes/call.h"
#include "models/isa/region.h"

namespace ascsim {

/// An instruction as one call, with the length of each operand.
struct SizedCall {
  lanes::Call call;
  std::uint32_t dst_bytes = 0;
  std::uint32_t source_bytes[3] = {};
  bool is_load = false;  // it copies its first source, in GM, to UB
};

/// A load is held back, and later calls read its bytes from GM. The next load into that buffer then replaces
/// it, so most are never made. Nothing else may use this core's bytes before `finish`.
class LoadForwarder {
 public:
  /// `sized` must stay where it is until `finish`.
  void run(const SizedCall& sized);
  void finish();

 private:
  struct Held {
    Range in_ub;  // as host addresses
    Range in_gm;
    const lanes::Call* copy;
  };

  const void* forwarded(const void* source, std::uint32_t bytes);
  /// Makes, and forgets, the held loads that `test` picks.
  template <class Test>
  void make_if(Test&& test);

  boost::container::static_vector<Held, 16> held_;  // none overlaps another in UB
};

}  // namespace ascsim
