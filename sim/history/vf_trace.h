// Every register and UB access of one run of a vector function.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "models/vf/vector_function.h"

namespace ascsim::history {

class VfTrace final : private isa::VfTap {
 public:
  struct Piece {
    std::uint64_t offset = 0;  // in UB
    std::vector<std::uint8_t> bytes;

    Range range() const { return {offset, offset + bytes.size()}; }
  };
  struct alignas(64) Register {
    std::array<std::uint8_t, kVectorBytes> bytes{};
  };

  /// Rehearses the function, which must not have been interrupted, on `ub`.
  VfTrace(const isa::VectorFunction& function, std::vector<std::uint8_t> ub, isa::VectorResults results);

  const isa::RegisterOp& op(std::uint32_t number) const { return function.ops()[number]; }
  const Register& value(std::uint32_t number) const { return values_[number]; }
  bool is_mask(std::uint32_t value) const;
  const std::vector<Piece>& loads(std::uint32_t op) const { return loads_[op]; }
  const std::vector<Piece>& stores(std::uint32_t op) const { return stores_[op]; }
  /// The last instruction before `end` that stored to this byte.
  std::optional<std::uint32_t> last_store(std::uint64_t offset, std::uint32_t end) const;

  /// One instruction on its own, with copies of its inputs that may be changed.
  class Again final : private isa::VfPorts {
   public:
    Again(const VfTrace& trace, std::uint32_t op);
    void run();

    std::array<Register, isa::kMaxSources> sources;
    std::vector<Piece> loads;
    std::array<Register, isa::kMaxResults> results;
    std::vector<Piece> stores;

   private:
    void load(std::uint64_t offset, void* to, std::uint32_t bytes) override;
    void store(std::uint64_t offset, const void* from, std::uint32_t bytes) override;
    isa::Memory& memory() override { return memory_; }
    void breach(const isa::Constraint& /*constraint*/, std::string /*message*/) override {}
    void hold(std::uint32_t /*bytes*/) override {}

    const isa::RegisterOp& op_;
    const isa::VectorResults before_;
    isa::VectorResults registers_;
    isa::Memory memory_;
  };

  const isa::VectorFunction& function;

 private:
  void loaded(std::uint32_t op, std::uint64_t offset, std::span<const std::uint8_t> bytes) override;
  void stored(std::uint32_t op, std::uint64_t offset, std::span<const std::uint8_t> bytes) override;
  void executed(std::uint32_t op, const isa::Operands& operands) override;

  mutable std::vector<std::uint8_t> ub_;
  isa::VectorResults results_;
  std::vector<Register> values_;
  std::vector<std::vector<Piece>> loads_;
  std::vector<std::vector<Piece>> stores_;
  std::vector<std::uint64_t> squeezed_;  // the AR register after each instruction
  const std::uint64_t first_squeezed_;
};

/// The type of the elements in the sources of an instruction.
inline DType source_type(const isa::RegisterOp& op) {
  return op.source_type != DType::none ? op.source_type : op.type;
}

}  // namespace ascsim::history
