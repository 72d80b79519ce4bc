// The vector and mask registers of dav-3510 that a program can name. Renaming is in vf_pipeline.cpp.
#pragma once

#include <systemc>

#include "models/events/site.h"
#include "models/vf/lowering.h"

namespace ascsim {

class VfRegisterFile : public sc_core::sc_module {
 public:
  VfRegisterFile(const sc_core::sc_module_name& name, const VfSpec& spec) : sc_module(name), spec_(spec) {}

  /// Warns if the function, called at `site`, has more live values than there are registers.
  void check(const isa::VectorFunction& function, Site site, Spill vectors, Spill masks) const;

 private:
  const VfSpec& spec_;
};

}  // namespace ascsim
