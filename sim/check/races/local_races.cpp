#include "sim/check/races/local_races.h"

#include "models/isa/cube/calls.h"

namespace ascsim::check {
namespace {

/// Two Mmads into one result of ten fractals or more need no barrier between them.
bool sums_in_order(const Region& earlier, const isa::Access& later) {
  return later.space == Space::l0c && earlier == later.region &&
         earlier.bytes >= 10ULL * isa::cube::kResultFractalBytes;
}

}  // namespace

inline LocalRaces::Entry::Entry(const Accessor& accessor, const Region& bytes)
    : region(bytes),
      stamp(accessor.party.stamp),
      finished(accessor.clock.own),
      call(accessor.party.end.call),
      start(accessor.party.end.start),
      end(accessor.party.end.end),
      site(accessor.party.end.site) {}

LocalRaces::LocalRaces(RaceReporter& reporter, const ChipSpec& chip)
    : reporter_(reporter), layout_{chip.cores} {
  for (std::uint32_t core = 0; core < chip.all_cores(); ++core)
    cores_.push_back({chip.kind_of(core).pipes()});
}

void LocalRaces::begin_block(Place place) {
  Core& core = cores_[place.core];
  core.memories.resize(is_cube_block(place.block) ? kMaxSpaces : 1);
  for (Memory& memory : core.memories) {
    memory.guests.clear();
    for (const Pipe pipe : core.pipes) {
      memory.own[pipe].reads.clear();
      memory.own[pipe].writes.clear();
    }
  }
}

Party LocalRaces::party_of(const Entry& entry, std::uint32_t block, Pipe pipe, Mode mode) {
  return {{.site = entry.site,
           .block = block,
           .pipe = pipe,
           .mode = mode,
           .bytes = entry.region.hull(),
           .start = entry.start,
           .end = entry.end,
           .call = entry.call},
          entry.stamp,
          entry.finished};
}

[[gnu::noinline]] bool LocalRaces::check_across_cores(const Accessor& accessor, const isa::Access& access) {
  const Home home = layout_.home_of(accessor.place, access.space);
  const Core& owner = cores_[home.place.core];
  if (owner.memories.empty()) return true;  // only in a launch that was stopped before that core began
  const auto check_against = [&](std::uint32_t block, Pipe pipe, const Logs& logs) {
    const Stamp covered = block == accessor.place.block ? accessor.covered(pipe)
                          : accessor.clock.others       ? accessor.clock.of_blocks().at(block)[pipe]
                                                        : 0;
    for (const Mode logged : {Mode::read, Mode::write}) {
      if (logged == Mode::read && access.mode == Mode::read) continue;
      (logged == Mode::read ? logs.reads : logs.writes)
          .for_each_conflict(access.region, covered, [&](const Entry& entry, Range common) {
            reporter_.report(home.place, home.space, common, party_of(entry, block, pipe, logged),
                             accessor.doing(access.mode, access.hull()));
            return reporter_.looks_past(entry.site);
          });
    }
  };
  const Memory& memory = owner.memories[index(home.space)];
  for (const Guest& guest : memory.guests) check_against(guest.block, guest.pipe, guest.logs);
  if (home.place.core == accessor.place.core) return false;
  for (const Pipe pipe : owner.pipes) check_against(home.place.block, pipe, memory.own[pipe]);
  return true;
}

void LocalRaces::search(const Accessor& accessor, const isa::Access& access, Pipe pipe, Mode logged,
                        const isa::AccessLog<Entry>& log) {
  if (log.hulls_conflict(access.hull(), accessor.covered(pipe)))
    report_all(accessor, access, pipe, logged, log);
}

[[gnu::noinline]] void LocalRaces::report_all(const Accessor& accessor, const isa::Access& access, Pipe pipe,
                                              Mode logged, const isa::AccessLog<Entry>& log) {
  const auto report = [&](const Entry& entry, Range common) {
    const Party known = party_of(entry, accessor.place.block, pipe, logged);
    reporter_.report(accessor.place, access.space, common, known, accessor.doing(access.mode, access.hull()));
  };
  // The nearest conflicts in program order decide where the fix goes. The other pipe may have run ahead,
  // so some can lie after this access.
  std::vector<std::pair<const Entry*, Range>> later;
  log.for_each_conflict(access.region, accessor.covered(pipe), [&](const Entry& entry, Range common) {
    if (pipe == Pipe::m && accessor.party.end.pipe == Pipe::m && sums_in_order(entry.region, access))
      return true;
    const bool after =
        entry.stamp > accessor.party.stamp || (entry.stamp == accessor.party.stamp && pipe != Pipe::s);
    after ? void(later.emplace_back(&entry, common)) : report(entry, common);
    return after || reporter_.looks_past(entry.site);
  });
  for (auto next = later.rbegin(); next != later.rend(); ++next) report(*next->first, next->second);
}

void LocalRaces::record(const Accessor& accessor, const isa::Access& access) {
  const RaceEnd& end = accessor.party.end;
  const Home home = layout_.mix.cubes != 0 ? layout_.home_of(accessor.place, access.space)
                                           : Home{accessor.place, access.space};
  Memory& memory = cores_[home.place.core].memories[index(home.space)];
  const auto as_guest = [&]() -> Logs& {
    for (Guest& guest : memory.guests) {
      if (guest.block == end.block && guest.pipe == end.pipe) return guest.logs;
    }
    return memory.guests.emplace_back(Guest{end.block, end.pipe}).logs;
  };
  Logs& logs = home.place.core == accessor.place.core ? memory.own[end.pipe] : as_guest();
  isa::AccessLog<Entry>& log = access.mode == Mode::read ? logs.reads : logs.writes;
  if (end.pipe == Pipe::s) {
    log.add_or_extend({accessor, access.region}, [](const Entry& each) { return each.site; });
  } else {
    log.emplace(access.hull(), accessor.party.stamp, accessor, access.region);
  }
}

}  // namespace ascsim::check
