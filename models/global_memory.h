// GM as the transfer engines see it: one channel whose bandwidth all cores share.
#pragma once

#include <systemc>

#include "models/run_context.h"

namespace ascsim {

class GlobalMemory : public sc_core::sc_module {
 public:
  GlobalMemory(const sc_core::sc_module_name& name, const RunContext& context);

  void begin_launch() { free_at_ = 0; }

  /// Queues `bytes` behind what other cores have asked for, and returns when the last has crossed.
  double reserve(double time, std::uint64_t bytes);

  /// Notified after each write, for cores that wait on a word.
  sc_core::sc_event written;

 private:
  const double cycles_per_byte_;
  double free_at_ = 0;
};

}  // namespace ascsim
