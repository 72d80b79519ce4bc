#include "sim/check/order/polling.h"

#include <algorithm>
#include <utility>

namespace ascsim::check {

void Polling::begin_launch() {
  fetched_words_.clear();
  announcements_.clear();
}

bool Polling::waits_for_stores(const isa::Sync& on_scalar_unit) const {
  return on_scalar_unit.kind == isa::SyncKind::barrier_all ||
         (on_scalar_unit.kind == isa::SyncKind::wait_flag &&
          (on_scalar_unit.from() == Pipe::mte3 || on_scalar_unit.from() == Pipe::fix));
}

void Polling::take_over(Core& core) { taking_over_.insert(std::exchange(core.awaiting_load, 0)); }

bool Polling::access(Place place, const ScalarEvent& event) {
  Core& core = cores_[place.core];
  const std::uint64_t word = event.access.bytes.begin;
  const bool cleaned = std::exchange(core.cleaned, false);
  if (event.access.mode != Mode::read) {
    if (std::exchange(core.stores_awaited, false)) announcements_.insert(word);
    if (core.written.size() == kRecentWrites) core.written.erase(core.written.begin());
    core.written.push_back(word);
    return fetched_words_.contains(word);  // in the model, a poll sees the value before the clean
  }
  if (!cleaned) return false;

  fetching_.insert(event.site);
  fetched_words_.insert(word);
  if (announcements_.contains(word)) core.awaiting_load = event.site;
  const std::pair fetch(event.site, word);
  if (std::ranges::count(core.fetched, fetch) != 0) {
    repeating_.insert(event.site);
  } else if (core.fetched.size() < kRecentFetches) {
    core.fetched.push_back(fetch);
  }
  return true;
}

std::vector<std::uint64_t> Polling::clean(Place place, std::optional<std::uint64_t> gm_offset) {
  Core& core = cores_[place.core];
  core.cleaned = true;
  const auto first = std::partition(core.written.begin(), core.written.end(), [&](std::uint64_t word) {
    return gm_offset && word / kCacheLineBytes != *gm_offset / kCacheLineBytes;
  });
  std::vector<std::uint64_t> published(first, core.written.end());
  core.written.erase(first, core.written.end());
  return published;
}

}  // namespace ascsim::check
