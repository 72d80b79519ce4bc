// The V pipe: memory-based instructions and, on dav-3510, vector functions.
#pragma once

#include "models/core/pipe_unit.h"
#include "models/core/vector_timing.h"
#include "models/vf/register_file.h"

namespace ascsim {

class VectorUnit : public PipeUnit {
 public:
  VectorUnit(const sc_core::sc_module_name& name, const CoreParts& core, VectorTiming& timing);

  sc_core::sc_port<VfRegisterInterface> registers{"registers"};

  /// An empty one, for the scalar unit to record.
  std::unique_ptr<isa::VectorFunction> new_function() {
    return std::make_unique<isa::VectorFunction>(timing_.cache, *registers[0]);
  }

  /// VFs that have been queued and have not ended.
  std::uint32_t functions = 0;

 private:
  Progress run(Step& step) override;
  Progress run_as_function(Step& step);
  bool timed_by_data(const Step& step) const override;
  void completed(const Step& step) override;

  VectorTiming& timing_;
};

}  // namespace ascsim
