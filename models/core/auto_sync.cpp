#include "models/core/auto_sync.h"

#include "models/memory/gm_space.h"

namespace ascsim {
namespace {

/// A compiler tells GM tensors apart, not the parts of one; this also keeps the logs short.
Region tensor_at(std::uint64_t gm_offset) {
  const auto* allocation = isa::GmSpace::current().allocation_near(gm_offset);
  return allocation != nullptr ? Region{allocation->offsets.begin, allocation->offsets.size()} : Region{};
}

}  // namespace

void AutoSync::reset() {
  newest_ = {};
  clocks_ = {};
  mutexes_ = {};
  for (Logs& logs : logs_) {
    for (Log* log : {&logs.reads, &logs.writes}) {
      log->recent_count = 0;
      log->older.clear();
    }
  }
}

void AutoSync::Log::add(const Region& region, std::uint64_t stamp) {
  if (recent_count < recent.size()) {
    recent[recent_count++] = {region, stamp};
    return;
  }
  Entry& oldest = *std::ranges::min_element(recent, {}, &Entry::stamp);
  older.add(oldest);
  oldest = {region, stamp};
}

[[gnu::always_inline]] inline bool AutoSync::Log::conflicts(const isa::Access& access,
                                                            std::uint64_t covered) const {
  for (const Entry& entry : std::span(recent.data(), recent_count)) {
    if (entry.stamp > covered && entry.region.hull().overlaps(access.hull()) &&
        common_bytes(entry.region, access.region))
      return true;
  }
  bool found = false;
  if (older.may_conflict(access.hull(), covered)) {
    older.for_each_conflict(access.region, covered,
                            [&](const Entry& /*entry*/, Range /*common*/) { return !(found = true); });
  }
  return found;
}

bool AutoSync::conflicts(Pipe earlier, std::span<const isa::Access> accesses, std::uint64_t covered) const {
  for (const isa::Access& access : accesses) {
    const Logs& logs = logs_[index(earlier) * spaces_ + index(access.space)];
    if (logs.writes.conflicts(access, covered) ||
        (access.mode != Mode::read && logs.reads.conflicts(access, covered)))
      return true;
  }
  return false;
}

inline AutoSync::Log& AutoSync::log_of(Pipe pipe, const isa::Access& access) {
  Logs& logs = logs_[index(pipe) * spaces_ + index(access.space)];
  return access.mode == Mode::read ? logs.reads : logs.writes;
}

void AutoSync::record(Pipe pipe, std::span<const isa::Access> accesses, std::uint64_t stamp) {
  newest_[pipe] = stamp;
  for (const isa::Access& access : accesses) {
    Log& log = log_of(pipe, access);
    const bool is_local = access.space != Space::gm;
    Entry* entry = log.recent.data();
    Entry* const end = entry + log.recent_count;
    if (is_local) {
      while (entry != end && entry->region != access.region) ++entry;
    } else {
      while (entry != end && access.region.offset - entry->region.offset >= entry->region.bytes) ++entry;
    }
    if (entry != end) {
      entry->stamp = stamp;
    } else {
      log.add(is_local ? access.region : tensor_at(access.region.offset), stamp);
    }
  }
}

void AutoSync::record_scalar(const isa::Access& access, std::uint64_t stamp) {
  newest_[Pipe::s] = stamp;
  const Entry entry{access.space != Space::gm ? access.region : tensor_at(access.region.offset), stamp};
  log_of(Pipe::s, access).older.add_or_extend(entry, [](const Entry& /*each*/) { return 0; });
}

void AutoSync::record_other(const isa::Sync& sync, std::uint64_t stamp) {
  using isa::SyncKind;
  Clock& clock = clocks_[sync.pipe];
  switch (sync.kind) {
    case SyncKind::barrier: clock[sync.pipe] = stamp; break;
    case SyncKind::barrier_all: std::ranges::fill(clock.items, stamp); break;
    case SyncKind::lock:
      if (sync.peer != sync.pipe) join(clock, mutexes_[sync.id]);
      break;
    case SyncKind::unlock: release(mutexes_[sync.id], sync.pipe, stamp); break;
    default: break;
  }
}

}  // namespace ascsim
