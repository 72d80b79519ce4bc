// The vector and mask registers of a dav-3510 core, and their renaming.
#pragma once

#include <systemc>
#include <vector>

#include "models/events/site.h"
#include "models/vf/physical_registers.h"
#include "models/vf/registers.h"
#include "models/vf/vector_function.h"

namespace ascsim {

class VfRegisterIf : public virtual sc_core::sc_interface, public isa::VfRegisters {
 public:
  /// Warns if the function, called at `site`, has more live values than a program can name.
  virtual void check(const isa::VectorFunction& function, Site site, Spill vectors, Spill masks) const = 0;
};

/// Timing counts the chip's physical registers. Values lie in as many slots as a function needs, so that one
/// which would spill still gets its results.
class VfRegisterFile final : public sc_core::sc_module, public VfRegisterIf {
 public:
  VfRegisterFile(const sc_core::sc_module_name& name, const VfSpec& spec)
      : sc_module(name), spec_(spec), physical_(spec) {}

  void rename(std::span<const isa::RegisterOp> ops, std::span<const std::uint32_t> last_use,
              isa::Renaming& names) override;
  isa::Renaming rename(std::span<const isa::Bundle> bundles, std::size_t values) override;
  std::uint8_t* slots(std::uint32_t count, std::uint8_t undefined_byte) override;
  PhysicalRegisters& free_physical_registers() override { return physical_ = PhysicalRegisters(spec_); }
  void check(const isa::VectorFunction& function, Site site, Spill vectors, Spill masks) const override;

 private:
  struct alignas(64) Slot {
    std::uint8_t bytes[kVectorBytes];
  };

  const VfSpec& spec_;
  std::vector<Slot> slots_;
  std::vector<std::uint32_t> free_;
  PhysicalRegisters physical_;
};

}  // namespace ascsim
