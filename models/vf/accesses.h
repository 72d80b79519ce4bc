// What timing needs to know about a VF's loads and stores: the banks that they use, and their order.
#pragma once

#include <cstdint>
#include <vector>

#include "models/machine/chip_spec.h"
#include "models/vf/vector_function.h"

namespace ascsim {

/// On dav-3510 consecutive blocks go round the bank groups, and each round takes the other bank of a group.
inline constexpr std::uint32_t kBanksPerGroup = 2;

struct BankUse {
  std::uint64_t banks = 0;      // one bit each
  std::uint16_t beats = 1;      // a port moves one block of each group in a cycle
  std::uint16_t conflicts = 0;  // the beats beyond what its size needs
};

BankUse bank_use(const UbSpec& ub, std::uint64_t address, std::uint32_t block_stride,
                 std::uint32_t blocks = kBlocksPerVector);
BankUse bank_use(const UbSpec& ub, const isa::RegisterOp& access);

struct VfAccesses {
  /// The hardware orders two accesses to the same bytes that go through one register.
  struct Ordered {
    std::uint32_t earlier;
    std::uint32_t later;
  };
  /// A gather or scatter.
  struct Indexed {
    std::uint32_t op;
    BankUse use;
  };

  // Both in program order.
  std::vector<Ordered> ordered;
  std::vector<Indexed> indexed;
};

class VfAccessFinder {
 public:
  explicit VfAccessFinder(const UbSpec& ub) : ub_(ub) {}

  /// Indices are data, so a function that has any is tried out on `memory`, which is then put back.
  const VfAccesses& find(const isa::VectorFunction& function, const isa::Memory& memory);

 private:
  void find_ordered(const std::vector<isa::RegisterOp>& ops);
  void find_indexed(const isa::VectorFunction& function, const isa::Memory& memory);

  struct Block {
    std::uint64_t last_load = 0;  // `first_` plus an instruction's number
    std::uint64_t last_store = 0;
  };

  const UbSpec& ub_;
  VfAccesses found_;
  std::vector<Block> blocks_;
  std::uint64_t first_ = 1;  // counts on from function to function, so `blocks_` is never cleared
};

}  // namespace ascsim
