#include "models/exec/data_backlog.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <utility>

namespace ascsim {
namespace {

constexpr std::uint64_t kLeastBytes = 2048;
/// Fewer are moved sooner than a thread starts.
constexpr std::uint64_t kBytesPerThread = 2 << 20;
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

}  // namespace

DataBacklog::DataBacklog(bool enabled, std::uint32_t threads)
    : least_bytes_(enabled ? kLeastBytes : UINT64_MAX),
      threads_(threads != 0 ? threads : std::max(1U, std::thread::hardware_concurrency())) {}

bool DataBacklog::append(const isa::Instruction& instruction, std::uint32_t core, std::uint8_t* ub) {
  const lanes::Call call = instruction.as_call(ub);
  if (call.kernel == nullptr) return false;
  if (shares_.size() <= core) shares_.resize(core + 1);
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
  if (share.calls.empty()) busy_cores_.push_back(core);
  share.calls.push_back(call);
  order_.push_back(core);
  bytes_ += instruction.local_bytes();
  if (order_.size() == kMostCalls) run_all();
  return true;
}

bool DataBacklog::cores_are_independent() const {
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

void DataBacklog::run_core_by_core() {
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t taken = next++; taken < busy_cores_.size(); taken = next++) {
      for (const lanes::Call& call : shares_[busy_cores_[taken]].calls) call();
    }
  };
  // No thread outlives this call, so the program can still fork.
  std::vector<std::future<void>> others;
  while (others.size() + 1 <
         std::min<std::uint64_t>({threads_, busy_cores_.size(), bytes_ / kBytesPerThread}))
    others.push_back(std::async(work));
  work();
}

void DataBacklog::run_all() {
  if (order_.size() >= kLeastPerCore * busy_cores_.size() && cores_are_independent()) {
    run_core_by_core();
  } else {
    std::vector<std::uint32_t> done(shares_.size());
    for (const std::uint32_t core : order_) shares_[core].calls[done[core]++]();
  }
  for (const std::uint32_t core : busy_cores_) {
    shares_[core].calls.clear();
    shares_[core].uses.clear();
  }
  busy_cores_.clear();
  order_.clear();
  bytes_ = 0;
}

}  // namespace ascsim
