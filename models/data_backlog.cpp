#include "models/data_backlog.h"

#include <algorithm>

namespace ascsim {
namespace {

constexpr std::size_t kMostEntries = 1 << 14;
/// With fewer for each core, there is nothing to bring together.
constexpr std::size_t kLeastPerCore = 4;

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

/// A loop walks through a few tensors side by side, and leaves one range for each.
void DataBacklog::note(std::vector<GmUse>& uses, const GmUse& use) {
  for (std::size_t i = uses.size() - std::min<std::size_t>(uses.size(), 4); i < uses.size(); ++i) {
    if (uses[i].bytes.end != use.bytes.begin || uses[i].writes != use.writes) continue;
    uses[i].bytes.end = use.bytes.end;
    return;
  }
  uses.push_back(use);
}

bool DataBacklog::append(const isa::Instruction& instruction, std::uint32_t number, std::uint8_t* ub) {
  const lanes::Call call = instruction.as_call(ub);
  if (call.kernel == nullptr) return false;
  if (cores_.size() <= number) cores_.resize(number + 1);
  Core& core = cores_[number];
  const auto place = static_cast<std::uint32_t>(entries_.size());
  if (core.count++ == 0) {
    busy_cores_.push_back(number);
    core.first = place;
  } else {
    entries_[core.last].next = place;
  }
  core.last = place;
  SizedCall& sized = entries_.emplace_back().sized;
  sized.call = call;
  sized.is_load = instruction.pipe() == Pipe::mte2;
  for (const isa::Access& access : instruction.footprint()) {
    if (access.space == Space::gm) note(core.gm_uses, {access.hull(), number, access.mode != Mode::read});
    const auto bytes = static_cast<std::uint32_t>(access.hull().size());
    if (access.mode != Mode::read) sized.dst_bytes = bytes;
    for (int i = 0; i < 3 && access.mode == Mode::read; ++i) {
      if (access.space == Space::gm ? i == 0 : call.sources[i] == ub + access.region.offset)
        sized.source_bytes[i] = std::max(sized.source_bytes[i], bytes);
    }
  }
  if (entries_.size() == kMostEntries) run_all();
  return true;
}

bool DataBacklog::cores_are_independent() const {
  std::vector<GmUse> uses;
  for (const std::uint32_t number : busy_cores_)
    uses.insert(uses.end(), cores_[number].gm_uses.begin(), cores_[number].gm_uses.end());
  std::ranges::sort(uses, {}, [](const GmUse& use) { return use.bytes.begin; });
  Reach used;
  Reach written;
  for (const GmUse& use : uses) {
    if ((use.writes ? used : written).without(use.core) > use.bytes.begin) return false;
    used.add(use.core, use.bytes.end);
    if (use.writes) written.add(use.core, use.bytes.end);
  }
  return true;
}

void DataBacklog::run_all() {
  if (entries_.size() >= kLeastPerCore * busy_cores_.size() && cores_are_independent()) {
    for (const std::uint32_t number : busy_cores_) {
      LoadForwarder forwarder;
      std::uint32_t place = cores_[number].first;
      for (std::uint32_t left = cores_[number].count; left > 0; --left) {
        const Entry& entry = entries_[place];
        place = entry.next;
        __builtin_prefetch(&entries_[place]);
        __builtin_prefetch(&entries_[place].next);
        forwarder.run(entry.sized);
      }
      forwarder.finish();
    }
  } else {
    for (const Entry& entry : entries_) entry.sized.call();
  }
  for (const std::uint32_t number : busy_cores_) {
    cores_[number].count = 0;
    cores_[number].gm_uses.clear();
  }
  busy_cores_.clear();
  entries_.clear();
}

}  // namespace ascsim
