#include "models/vf/accesses.h"

#include <algorithm>
#include <array>
#include <utility>

namespace ascsim {
namespace {

using isa::RegisterOp;
using isa::Unit;

constexpr std::uint32_t kMaxGroups = 32;
/// Gathers and scatters reach the quarters of a bank separately.
constexpr std::uint32_t kSubBankBytes = 8;
constexpr std::uint32_t kSubBanks = kBlockBytes / kSubBankBytes;

std::uint64_t bank_of(const UbSpec& ub, std::uint64_t block) {
  return std::uint64_t{1} << (block & (kBanksPerGroup * ub.bank_groups - 1));
}

/// Indexed accesses count as one vector at their base.
std::uint32_t blocks_of(const RegisterOp& op) {
  if (op.block_stride != 1 || is_indexed(op)) return kBlocksPerVector;
  return static_cast<std::uint32_t>(
      std::clamp<std::uint64_t>(ceil_div(op.ub_bytes, kBlockBytes), 1, 2 * kBlocksPerVector));
}

}  // namespace

BankUse bank_use(const UbSpec& ub, std::uint64_t address, std::uint32_t block_stride, std::uint32_t blocks) {
  BankUse use;
  std::array<std::uint16_t, kMaxGroups> requests{};
  for (std::uint32_t i = 0; i < (block_stride == 0 ? 1 : blocks); ++i) {
    const std::uint64_t block = address / kBlockBytes + std::uint64_t{i} * block_stride;
    use.banks |= bank_of(ub, block);
    use.beats = std::max(use.beats, ++requests[block & (ub.bank_groups - 1)]);
  }
  if (blocks <= kBlocksPerVector) use.conflicts = static_cast<std::uint16_t>(use.beats - 1);
  return use;
}

BankUse bank_use(const UbSpec& ub, const RegisterOp& access) {
  BankUse use = bank_use(ub, access.address, access.block_stride, blocks_of(access));
  // A load of two vectors reads both banks of every group at once.
  if (access.definition->unit == Unit::vf_load && blocks_of(access) > kBlocksPerVector) use.beats = 1;
  return use;
}

const VfAccesses& VfAccessFinder::find(const isa::VectorFunction& function, const isa::Memory& memory) {
  found_.ordered.clear();
  found_.indexed.clear();
  if (function.may_reload()) find_ordered(function.ops());
  if (function.is_indexed() && !function.interrupted()) find_indexed(function, memory);
  return found_;
}

void VfAccessFinder::find_ordered(const std::vector<RegisterOp>& ops) {
  blocks_.resize(ub_.bytes / kBlockBytes);
  for (std::uint32_t number = 0; number < ops.size(); ++number) {
    const RegisterOp& op = ops[number];
    const bool store = op.definition->unit == Unit::vf_store;
    if (!store && op.definition->unit != Unit::vf_load) continue;
    auto meet = [&, seen = std::array<std::uint64_t, 2>{}](std::uint64_t stamp, bool was_store) mutable {
      if (stamp < first_ || stamp == first_ + number || std::exchange(seen[was_store], stamp) == stamp)
        return;
      const RegisterOp& other = ops[stamp - first_];
      const bool overlaps =
          other.address < op.address + op.ub_bytes && op.address < other.address + other.ub_bytes;
      if (other.variable == op.variable && overlaps) {
        found_.ordered.push_back({static_cast<std::uint32_t>(stamp - first_), number});
      }
    };
    std::uint64_t index = op.address / kBlockBytes;
    for (std::uint32_t left = blocks_of(op); left > 0 && index < blocks_.size();
         --left, index += op.block_stride) {
      Block& block = blocks_[index];
      meet(block.last_store, true);
      if (store) meet(block.last_load, false);
      (store ? block.last_store : block.last_load) = first_ + number;
    }
  }
  first_ += ops.size();
}

void VfAccessFinder::find_indexed(const isa::VectorFunction& function, const isa::Memory& memory) {
  Range written{memory.ub_bytes, 0};
  for (const isa::Access& access : function.footprint()) {
    if (access.mode == Mode::read) continue;
    written.begin = std::min(written.begin, access.region.offset);
    written.end = std::max(written.end, std::min<std::uint64_t>(access.region.hull().end, memory.ub_bytes));
  }
  const std::vector<std::uint8_t> saved(memory.ub + written.begin,
                                        memory.ub + std::max(written.begin, written.end));
  isa::VectorResults results = *memory.results;
  isa::Memory trial{.ub = memory.ub, .ub_bytes = memory.ub_bytes, .results = &results, .rehearsal = true};
  function.execute(trial);
  std::ranges::copy(saved, memory.ub + written.begin);

  std::vector<std::uint32_t> words;
  for (auto touch = trial.touched.begin(); touch != trial.touched.end();) {
    const std::uint32_t op = touch->op;
    const bool indexed = is_indexed(function.ops()[op]);
    words.clear();
    for (; touch != trial.touched.end() && touch->op == op; ++touch) {
      for (std::uint32_t word = touch->offset / kSubBankBytes;
           indexed && word * kSubBankBytes < touch->offset + touch->bytes; ++word) {
        words.push_back(word);
      }
    }
    if (!indexed) continue;
    // Lanes that share a word are merged; other words of one sub-bank of a group take turns.
    std::ranges::sort(words);
    words.erase(std::unique(words.begin(), words.end()), words.end());
    BankUse use;
    std::array<std::uint16_t, kMaxGroups * kSubBanks> requests{};
    for (const std::uint32_t word : words) {
      use.banks |= bank_of(ub_, word / kSubBanks);
      use.beats = std::max(use.beats, ++requests[word & (ub_.bank_groups * kSubBanks - 1)]);
    }
    use.conflicts = static_cast<std::uint16_t>(use.beats - 1);
    found_.indexed.push_back({op, use});
  }
}

}  // namespace ascsim
