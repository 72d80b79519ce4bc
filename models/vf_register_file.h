// The vector and mask registers of dav-3510, as timing sees them.
#pragma once

#include <cstdint>
#include <systemc>
#include <vector>

#include "models/isa/vector_function.h"

namespace ascsim {

/// Registers are renamed, so only true dependences hold an instruction back.
class VfRegisterFile : public sc_core::sc_module {
 public:
  explicit VfRegisterFile(const sc_core::sc_module_name& name) : sc_module(name) {}

  void begin(const isa::VectorFunction& function) {
    ready_.resize(std::max(ready_.size(), function.ops().size() * isa::kMaxResults + 1));
  }

  /// The earliest cycle at which every source of `op` can be forwarded to it.
  std::uint32_t sources_ready(const isa::RegisterOp& op) const {
    std::uint32_t time = 0;
    for (int i = 0; i < op.source_count; ++i) time = std::max(time, ready_[op.sources[i]]);
    return time;
  }

  void write_results(std::uint32_t op, std::uint32_t ready) {
    for (int i = 0; i < isa::kMaxResults; ++i) ready_[isa::VectorFunction::value_of(op, i)] = ready;
  }

 private:
  std::vector<std::uint32_t> ready_;  // by value number
};

}  // namespace ascsim
