// A memory inside a core, such as UB.
#pragma once

#include <span>
#include <systemc>

#include "models/machine/machine.h"

namespace ascsim {

class LocalMemoryIf : public virtual sc_core::sc_interface {
 public:
  virtual Space space() const = 0;
  /// They stay where they are, so that kernel code can point at them. The first call maps them.
  virtual std::span<std::uint8_t> bytes() = 0;
  /// Leaves nothing of the last block, which wrote only below `written_end`.
  virtual void refresh(std::uint64_t written_end) = 0;
};

class LocalMemory final : public sc_core::sc_module, public LocalMemoryIf {
 public:
  /// What a block finds: a large negative number in every signed type.
  static constexpr std::uint8_t kFreshByte = 0xCD;

  LocalMemory(const sc_core::sc_module_name& name, Space space, std::uint32_t bytes);
  ~LocalMemory() override;

  Space space() const override { return space_; }
  std::span<std::uint8_t> bytes() override;
  void refresh(std::uint64_t written_end) override;

 private:
  const Space space_;
  const std::uint32_t size_;
  std::span<std::uint8_t> bytes_;
  bool used_ = false;
};

}  // namespace ascsim
