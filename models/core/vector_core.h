// One vector core: a scalar unit that feeds three pipes, around one UB.
#pragma once

#include <systemc>

#include "models/core/mte.h"
#include "models/core/scalar_unit.h"
#include "models/core/sync_unit.h"
#include "models/core/vector_unit.h"
#include "models/memory/unified_buffer.h"

namespace ascsim {

class VectorCore : public sc_core::sc_module {
 public:
  VectorCore(const sc_core::sc_module_name& name, std::uint32_t number, RunContext& context, GlobalMemory& gm,
             VectorTiming& vector_timing, CrossCoreUnit& cross_core, BlockSource& blocks);

  /// Not for the scalar pipe.
  PipeUnit& pipe(Pipe which);

  Place place;
  UnifiedBuffer ub;
  SyncUnit sync;
  VfRegisterFile registers;
  VectorUnit vector;
  Mte mte2;
  Mte mte3;
  ScalarUnit scalar;
};

}  // namespace ascsim
