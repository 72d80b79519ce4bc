#include "sim/advise/edit.h"

#include <algorithm>
#include <utility>

#include "models/isa/fault.h"
#include "models/isa/issuer.h"
#include "models/vf/recorder.h"
#include "sim/advise/census.h"

namespace ascsim::advise {
namespace {

struct BlockState {
  bool replacing = false;
  PerPipe<std::uint64_t> work;
  std::map<const Edit*, std::uint64_t> work_when_issued;
  std::set<const Edit*> put_off;
  std::map<const Edit*, std::uint64_t> trips;  // since it was last issued
  std::set<const Edit*> issued_for_one_trip;
};

void issue(const Edit& edit) {
  auto& block = isa::block_local<BlockState>();
  block.replacing = true;
  for (const Order& order : edit.orders) {
    if (order.sync.kind == isa::SyncKind::none) {
      isa::record_barrier(order.earlier, order.later, nullptr);
      continue;
    }
    isa::issue(order.sync);
    if (order.sync.kind == isa::SyncKind::set_flag)
      isa::issue(isa::Sync::wait_flag(order.sync.from(), order.sync.to(), order.sync.id));
  }
  block.replacing = false;
}

/// Loops outside a VF cannot be seen, so a hoist is imitated. Where that must order one trip from the next,
/// no real hoist would do, and the error makes the replay count as failed.
void reject_hoist() { error(Kind::limit, "the pipe has work inside the loop"); }

}  // namespace

Editor::Editor(std::span<const Edit> edits, std::span<const std::uint64_t> automatic)
    : edits_(edits), automatic_(automatic.begin(), automatic.end()) {}

const Edit* Editor::find(std::uint64_t key) const {
  const auto found = std::ranges::find(edits_, key, &Edit::key);
  return found == edits_.end() ? nullptr : &*found;
}

bool Editor::keep(const isa::Sync& /*sync*/, Site site) {
  auto& block = isa::block_local<BlockState>();
  const auto [entry, is_new] = by_site_.try_emplace(site);
  if (is_new) entry->second = find(key_of(site));
  const Edit* edit = entry->second;
  if (block.replacing || edit == nullptr) {
    ++issued_;
    return true;
  }
  if (edit->orders.empty()) return false;
  const std::uint64_t work = block.work[edit->orders.front().sync.from()];
  const auto [last, first_time] = block.work_when_issued.try_emplace(edit, work);
  const bool source_worked = std::exchange(last->second, work) != work;
  if (edit->when == When::before_waiter_work) {
    if (block.issued_for_one_trip.contains(edit)) reject_hoist();
    block.put_off.insert(edit);
  } else if (first_time || edit->when == When::always ||
             (edit->when == When::after_source_work && source_worked)) {
    if (std::exchange(block.trips[edit], 0) == 1 && edit->when == When::after_source_work) reject_hoist();
    issue(*edit);
  }
  ++block.trips[edit];
  return false;
}

bool Editor::keep_automatic(const isa::Sync& sync, Site site) {
  const bool kept = automatic_.contains(Census::automatic_key(sync, site));
  inserted_ += kept ? 1 : 0;
  return kept;
}

bool Editor::keep_barrier(const void* caller) {
  const Edit* edit = find(reinterpret_cast<std::uintptr_t>(caller));
  if (edit != nullptr) issue(*edit);
  issued_ += edit == nullptr ? 1 : 0;
  return edit == nullptr;
}

void Editor::before_work(Pipe pipe) {
  auto& block = isa::block_local<BlockState>();
  ++block.work[pipe];
  std::erase_if(block.put_off, [&](const Edit* edit) {
    const bool due = edit->orders.front().sync.to() == pipe;
    if (!due) return false;
    if (std::exchange(block.trips[edit], 0) == 1) block.issued_for_one_trip.insert(edit);
    issue(*edit);
    return true;
  });
}

void Editor::beside_loop(const void* loop, bool after) {
  for (const Edit& edit : edits_) {
    if (edit.key == reinterpret_cast<std::uintptr_t>(loop) &&
        edit.when == (after ? When::after_loop : When::before_loop))
      issue(edit);
  }
}

}  // namespace ascsim::advise
