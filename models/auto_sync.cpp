#include "models/auto_sync.h"

#include <algorithm>

#include "models/isa/gm_space.h"

namespace ascsim {
namespace {

void join(PerPipe<std::uint64_t>& into, const PerPipe<std::uint64_t>& from) {
  for (const Pipe pipe : kPipes) into[pipe] = std::max(into[pipe], from[pipe]);
}

/// A compiler tells GM tensors apart, not the parts of one; this also keeps the logs short.
Region as_seen(const isa::Access& access) {
  if (access.space == Space::ub) return access.region;
  const auto allocation = isa::GmSpace::instance().allocation_near(access.region.offset);
  return allocation ? Region{allocation->begin, allocation->size()} : Region{};
}

}  // namespace

bool AutoSync::must_wait(Pipe pipe, Pipe earlier, const isa::Access& access, std::uint64_t ignored) const {
  const Logs& logs = logs_[earlier][static_cast<int>(access.space)];
  const std::uint64_t covered = std::max({ignored, clocks_[pipe][earlier], clocks_[Pipe::s][earlier]});
  const Range hull = access.region.hull();
  if (!logs.writes.may_conflict(hull, covered) && !logs.reads.may_conflict(hull, covered)) return false;
  bool found = false;
  const auto stop_at_first = [&](const Entry& /*entry*/, Range /*common*/) { return !(found = true); };
  logs.writes.for_each_conflict(access.region, covered, stop_at_first);
  if (!found && access.mode != Mode::read)
    logs.reads.for_each_conflict(access.region, covered, stop_at_first);
  return found;
}

void AutoSync::record(Pipe pipe, const isa::Access& access, std::uint64_t stamp) {
  Logs& logs = logs_[pipe][static_cast<int>(access.space)];
  isa::AccessLog<Entry>& log = access.mode == Mode::read ? logs.reads : logs.writes;
  const Entry entry{as_seen(access), stamp};
  if (pipe == Pipe::s) {
    log.add_or_extend(entry, [](const Entry& /*known*/) { return true; });
  } else {
    log.add_or_renew(entry);
  }
}

inline AutoSync::Clock AutoSync::release(Pipe pipe, std::uint64_t stamp) const {
  Clock clock = clocks_[pipe];
  join(clock, clocks_[Pipe::s]);
  clock[pipe] = stamp;
  return clock;
}

void AutoSync::record(const isa::Sync& sync, std::uint64_t stamp) {
  using isa::SyncKind;
  Clock& clock = clocks_[sync.pipe];
  switch (sync.kind) {
    case SyncKind::set_flag:
      if (++raised_[flag_index(sync)] == 1) flags_[flag_index(sync)] = release(sync.pipe, stamp);
      break;
    case SyncKind::wait_flag:
      if (raised_[flag_index(sync)]-- > 0) join(clock, flags_[flag_index(sync)]);
      break;
    case SyncKind::barrier: clock[sync.pipe] = stamp; break;
    case SyncKind::barrier_all: clock = {{stamp, stamp, stamp, stamp}}; break;
    case SyncKind::lock:
      if (sync.peer != sync.pipe) join(clock, mutexes_[sync.id]);
      break;
    case SyncKind::unlock: mutexes_[sync.id] = release(sync.pipe, stamp); break;
    case SyncKind::cross_set:
    case SyncKind::cross_wait:
    case SyncKind::none: break;
  }
}

}  // namespace ascsim
