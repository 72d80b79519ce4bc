#include "models/data_backlog.h"

#include <algorithm>
#include <utility>

namespace ascsim {
namespace {

/// Several tiles for each core, and few enough that the instructions themselves stay in the host's cache.
constexpr std::size_t kMostEntries = 1536;
/// Fewer than this hold about one tile for each core, so there is nothing to bring together.
constexpr std::size_t kFewEntries = 64;

/// How far some ranges reach, for all cores but any one.
class Reach {
 public:
  std::uint64_t without(std::uint32_t core) const { return core == leader_ ? second_ : first_; }

  void add(std::uint32_t core, std::uint64_t end) {
    if (core != leader_) second_ = std::max(second_, std::min(first_, end));
    if (end <= first_) return;
    first_ = end;
    leader_ = core;
  }

 private:
  std::uint64_t first_ = 0;
  std::uint64_t second_ = 0;  // of the cores other than the leader
  std::uint32_t leader_ = 0;
};

}  // namespace

void DataBacklog::add(std::unique_ptr<isa::Instruction> instruction, std::uint32_t core, isa::Memory& memory) {
  for (const isa::Access& access : instruction->footprint()) {
    if (access.space == Space::gm) gm_uses_.push_back({access.hull(), core, access.mode != Mode::read});
  }
  entries_.push_back({std::move(instruction), &memory, core});
  if (entries_.size() == kMostEntries) execute_all();
}

bool DataBacklog::cores_are_independent() {
  std::ranges::sort(gm_uses_, {}, [](const GmUse& use) { return use.bytes.begin; });
  Reach used;
  Reach written;
  for (const GmUse& use : gm_uses_) {
    if ((use.writes ? used : written).without(use.core) > use.bytes.begin) return false;
    used.add(use.core, use.bytes.end);
    if (use.writes) written.add(use.core, use.bytes.end);
  }
  return true;
}

void DataBacklog::execute_all() {
  if (entries_.size() > kFewEntries && cores_are_independent())
    std::ranges::stable_sort(entries_, {}, &Entry::core);
  for (const Entry& entry : entries_) entry.instruction->execute(*entry.memory);
  entries_.clear();
  gm_uses_.clear();
}

}  // namespace ascsim
