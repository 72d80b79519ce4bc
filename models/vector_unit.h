// The V pipe: memory-based instructions and, on dav-3510, vector functions.
#pragma once

#include "models/pipe_unit.h"
#include "models/vf_register_file.h"

namespace ascsim {

class VectorUnit : public PipeUnit {
 public:
  VectorUnit(const sc_core::sc_module_name& name, const CoreParts& core);

  /// VFs that have been queued and have not ended.
  std::uint32_t functions = 0;

 private:
  Progress run(Step& step) override;
  void completed(const Step& step) override;

  VfRegisterFile registers_{"registers"};
};

}  // namespace ascsim
