#include "models/exec/data_backlog.h"

#include <algorithm>

namespace ascsim {
namespace {

constexpr std::size_t kMostCalls = 1 << 13;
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

struct GmUse {
  Range bytes;
  std::uint32_t core = 0;
  bool writes = false;
};

/// A loop walks through a few tensors side by side, and leaves one range for each.
void note(std::vector<GmUse>& uses, const GmUse& use) {
  for (std::size_t i = uses.size() - std::min<std::size_t>(uses.size(), 4); i < uses.size(); ++i) {
    if (uses[i].bytes.end != use.bytes.begin || uses[i].core != use.core || uses[i].writes != use.writes)
      continue;
    uses[i].bytes.end = use.bytes.end;
    return;
  }
  uses.push_back(use);
}

}  // namespace

bool DataBacklog::append(const isa::Instruction& instruction, std::uint32_t core, std::uint8_t* ub) {
  SizedCall sized{.call = instruction.as_call(ub), .pipe = instruction.pipe()};
  if (sized.call.kernel == nullptr) return false;
  for (const isa::Access& access : instruction.footprint()) {
    const auto bytes = static_cast<std::uint32_t>(access.hull().size());
    if (access.mode != Mode::read) sized.dst_bytes = bytes;
    for (int i = 0; i < 3 && access.mode == Mode::read; ++i) {
      if (access.space == Space::gm ? i == 0 : sized.call.sources[i] == ub + access.region.offset)
        sized.source_bytes[i] = std::max(sized.source_bytes[i], bytes);
    }
  }
  if (calls_.size() <= core) calls_.resize(core + 1);
  if (calls_[core].empty()) busy_cores_.push_back(core);
  calls_[core].push_back(sized);
  order_.push_back(core);
  if (order_.size() == kMostCalls) run_all();
  return true;
}

bool DataBacklog::cores_are_independent() const {
  std::vector<GmUse> uses;
  for (const std::uint32_t core : busy_cores_) {
    for (const SizedCall& sized : calls_[core]) {
      if (sized.pipe == Pipe::mte2) note(uses, {sized.read(0), core, false});
      if (sized.pipe == Pipe::mte3) note(uses, {sized.written(), core, true});
    }
  }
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
  if (order_.size() >= kLeastPerCore * busy_cores_.size() && cores_are_independent()) {
    Forwarder forwarder;
    for (const std::uint32_t core : busy_cores_) {
      for (const SizedCall& sized : calls_[core]) forwarder.run(sized);
      forwarder.finish();
    }
  } else {
    std::vector<std::uint32_t> done(calls_.size());
    for (const std::uint32_t core : order_) calls_[core][done[core]++].call();
  }
  for (const std::uint32_t core : busy_cores_) calls_[core].clear();
  busy_cores_.clear();
  order_.clear();
}

}  // namespace ascsim
