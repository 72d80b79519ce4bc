#include "models/exec/data_batch.h"

#include <algorithm>
#include <span>

namespace ascsim {
namespace {

/// Fewer are moved sooner than a thread starts.
constexpr std::uint64_t kBytesPerThread = 2 << 20;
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

void DataBatch::add(const lanes::Call& call, std::uint32_t core) {
  if (shares_.size() <= core) shares_.resize(core + 1);
  if (shares_[core].calls.empty()) busy_cores_.push_back(core);
  shares_[core].calls.push_back(call);
  order_.push_back(core);
}

void DataBatch::add(const isa::Instruction& instruction, const lanes::Call& call, std::uint32_t core) {
  add(call, core);
  Share& share = shares_[core];
  for (const isa::Access& access : instruction.footprint()) {
    if (access.space != Space::gm) continue;
    // A loop walks through a few tensors side by side, and leaves one range for each.
    const bool writes = access.mode != Mode::read;
    const auto last_few = std::span(share.uses).last(std::min<std::size_t>(share.uses.size(), 4));
    const auto walk = std::ranges::find_if(last_few, [&](const GmUse& use) {
      return use.bytes.end == access.region.offset && use.writes == writes;
    });
    if (walk != last_few.end()) {
      walk->bytes.end = access.end;
    } else {
      share.uses.push_back({access.hull(), core, writes});
    }
  }
  bytes_ += instruction.local_bytes();
}

bool DataBatch::cores_are_independent() const {
  std::vector<GmUse> uses;
  for (const std::uint32_t core : busy_cores_)
    uses.insert(uses.end(), shares_[core].uses.begin(), shares_[core].uses.end());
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

void DataBatch::start(std::uint32_t helpers) {
  core_by_core_ = order_.size() >= kLeastPerCore * busy_cores_.size() && cores_are_independent();
  taken_ = 0;
  const std::uint64_t tasks = core_by_core_ ? busy_cores_.size() : 1;
  while (helpers_.size() < std::min<std::uint64_t>({helpers, tasks, bytes_ / kBytesPerThread}))
    helpers_.push_back(std::async([this] { work(); }));
}

void DataBatch::work() {
  if (core_by_core_) {
    for (std::size_t task = taken_++; task < busy_cores_.size(); task = taken_++) {
      for (const lanes::Call& call : shares_[busy_cores_[task]].calls) call();
    }
  } else if (taken_++ == 0) {
    std::vector<std::uint32_t> done(shares_.size());
    for (const std::uint32_t core : order_) shares_[core].calls[done[core]++]();
  }
}

void DataBatch::finish() {
  if (order_.empty()) return;
  work();
  helpers_.clear();
  for (const std::uint32_t core : busy_cores_) {
    shares_[core].calls.clear();
    shares_[core].uses.clear();
  }
  busy_cores_.clear();
  order_.clear();
  bytes_ = 0;
}

}  // namespace ascsim
