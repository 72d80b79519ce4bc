// A memory transfer engine: MTE2 (GM to UB) or MTE3 (UB to GM).
#pragma once

#include <vector>

#include "models/core/pipe_unit.h"
#include "models/memory/global_memory.h"

namespace ascsim {

/// A transfer takes GM in rounds, so that cores share it fairly. The next may start while this one's last
/// bytes are still on their way.
class Mte : public PipeUnit {
 public:
  Mte(const sc_core::sc_module_name& name, const CoreParts& core, const MteSpec& spec, GlobalMemory& gm);

 private:
  Progress run(Step& step) override;
  void completed(const Step& step) override;
  void begin(const Step& step);

  const MteSpec& spec_;
  GlobalMemory& gm_;

  // Of the transfer under way.
  std::vector<GlobalMemory::Burst> bursts_;  // none is longer than a round
  std::size_t next_burst_ = 0;
  Mode mode_ = Mode::read;
  double least_cycles_per_byte_ = 0;  // of GM: for its bursts, and for what it writes to UB
  double set_up_at_ = 0;
  double time_ = 0;
};

}  // namespace ascsim
