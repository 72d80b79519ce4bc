#include "sim/check/races/local_races.h"

namespace ascsim::check {

inline LocalRaces::Entry::Entry(const Accessor& accessor, const Region& bytes)
    : region(bytes),
      stamp(accessor.party.stamp),
      finished(accessor.clock.own),
      call(accessor.party.end.call),
      start(accessor.party.end.start),
      end(accessor.party.end.end),
      site(accessor.party.end.site) {}

void LocalRaces::begin_block(Place place) {
  for (PerPipe<Logs>& memory : std::span(memories_).subspan(place.core * spaces_, spaces_)) {
    for (const Pipe pipe : pipes_) {
      memory[pipe].reads.clear();
      memory[pipe].writes.clear();
    }
  }
}

void LocalRaces::search(const Accessor& accessor, const isa::Access& access, Pipe pipe, Mode logged,
                        const isa::AccessLog<Entry>& log) {
  if (log.hulls_conflict(access.hull(), accessor.covered(pipe)))
    report_all(accessor, access, pipe, logged, log);
}

[[gnu::noinline]] void LocalRaces::report_all(const Accessor& accessor, const isa::Access& access, Pipe pipe,
                                              Mode logged, const isa::AccessLog<Entry>& log) {
  const auto report = [&](const Entry& entry, Range common) {
    const RaceEnd end{.site = entry.site,
                      .block = accessor.place.block,
                      .pipe = pipe,
                      .mode = logged,
                      .bytes = entry.region.hull(),
                      .start = entry.start,
                      .end = entry.end,
                      .call = entry.call};
    const Party known{end, entry.stamp, entry.finished};
    reporter_.report(accessor.place, access.space, common, known, accessor.doing(access.mode, access.hull()));
  };
  // The nearest conflicts in program order decide where the fix goes. The other pipe may have run ahead,
  // so some can lie after this access.
  std::vector<std::pair<const Entry*, Range>> later;
  log.for_each_conflict(access.region, accessor.covered(pipe), [&](const Entry& entry, Range common) {
    const bool after =
        entry.stamp > accessor.party.stamp || (entry.stamp == accessor.party.stamp && pipe != Pipe::s);
    after ? void(later.emplace_back(&entry, common)) : report(entry, common);
    return after || reporter_.looks_past(entry.site);
  });
  for (auto next = later.rbegin(); next != later.rend(); ++next) report(*next->first, next->second);
}

void LocalRaces::record(const Accessor& accessor, const isa::Access& access) {
  const RaceEnd& end = accessor.party.end;
  Logs& logs = logs_of(accessor.place, access.space)[end.pipe];
  isa::AccessLog<Entry>& log = access.mode == Mode::read ? logs.reads : logs.writes;
  if (end.pipe == Pipe::s) {
    log.add_or_extend({accessor, access.region}, [](const Entry& each) { return each.site; });
  } else {
    log.emplace(access.hull(), accessor.party.stamp, accessor, access.region);
  }
}

}  // namespace ascsim::check
