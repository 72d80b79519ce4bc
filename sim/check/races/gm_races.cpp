#include "sim/check/races/gm_races.h"

#include <algorithm>
#include <bit>

namespace ascsim::check {
namespace {

constexpr Range line_bytes(std::uint64_t line) {
  return {line * kCacheLineBytes, (line + 1) * kCacheLineBytes};
}

constexpr Range shared_part(Range a, Range b) { return {std::max(a.begin, b.begin), std::min(a.end, b.end)}; }

/// The bytes of `range` that lie in `line`, one bit each.
std::uint64_t bits_in(std::uint64_t line, Range range) {
  const Range part = shared_part(range, line_bytes(line));
  return ~0ULL >> (kCacheLineBytes - part.size()) << part.begin % kCacheLineBytes;
}

GmPast past_of(const Accessor& accessor, const Clock& clock) {
  return {clock, accessor.place.block,
          accessor.in_order ? std::optional(accessor.party.end.pipe) : std::nullopt};
}

}  // namespace

void GmRaces::begin_launch() {
  history_.clear();
  for (const auto& [line, dirty] : dirty_) --dirty_count(line);
  dirty_.clear();
  for (Core& core : cores_) core.recent = {};
}

void GmRaces::end_launch() {
  for (const auto& [sites, doubt] : doubts_) {
    const bool polls = polling_.repeats(doubt.fetch) || (doubt.saw_write && polling_.takes_over(doubt.fetch));
    if (!polls) doubt.report();
  }
  doubts_.clear();
}

void GmRaces::report(const Accessor& accessor, const GmAuthor& author, Range theirs, Stamp stamp, Range ours,
                     Mode mode, bool by_cache) {
  if (std::ranges::count(reported_, author.site) != 0) return;
  reported_.push_back(author.site);
  const Mode their_mode = only_reads(author.use)        ? Mode::read
                          : author.use == GmUse::atomic ? Mode::atomic
                                                        : Mode::write;
  const Party known{{.site = author.site,
                     .block = author.block,
                     .pipe = author.pipe,
                     .mode = their_mode,
                     .bytes = theirs,
                     .call = author.pipe == Pipe::s   ? "scalar code"
                             : author.pipe == Pipe::v ? "SIMT function"
                                                      : "a copy"},
                    stamp};
  const Party current = accessor.doing(mode, ours);
  const Range common =
      theirs.overlaps(ours) ? shared_part(theirs, ours) : line_bytes(ours.begin / kCacheLineBytes);
  const auto tell = [=, this, place = accessor.place] {
    if (by_cache) {
      reporter_.report(place, Race::Scope::data_cache, Space::gm, common, known, current);
    } else {
      reporter_.report(place, Space::gm, common, known, current);
    }
  };
  const RaceEnd& reader = mode == Mode::read ? current.end : known.end;
  const bool between_scalar_units =
      known.end.block != current.end.block && known.end.pipe == Pipe::s && current.end.pipe == Pipe::s;
  if (!between_scalar_units || reader.mode != Mode::read || !polling_.fetches(reader.site)) return tell();
  doubts_.try_emplace({known.end.site, current.end.site}, Doubt{reader.site, mode == Mode::read, tell});
}

void GmRaces::check_history(const Accessor& accessor, const Clock& clock, Range bytes, GmUse use, Mode mode) {
  history_.for_each_conflict(
      bytes, use, past_of(accessor, clock), [&](const GmAuthor& author, Range theirs, Stamp stamp) {
        const bool ordered_by_now = past_of(accessor, accessor.clock).holds(author, stamp);
        const bool by_cache = ordered_by_now || use == GmUse::write_back || author.use == GmUse::write_back;
        report(accessor, author, theirs, stamp, bytes, mode, by_cache);
        return true;
      });
}

void GmRaces::check_dirty(const Accessor& accessor, Range bytes, Mode mode, bool through_own_cache) {
  for (auto next = dirty_.lower_bound(bytes.begin / kCacheLineBytes);
       next != dirty_.end() && line_bytes(next->first).begin < bytes.end; ++next) {
    const auto& [line, dirty] = *next;
    if (through_own_cache && dirty.block == accessor.place.block) continue;
    if (mode == Mode::read && (dirty.bytes & bits_in(line, bytes)) == 0) continue;
    const Range written{line_bytes(line).begin + std::countr_zero(dirty.bytes),
                        line_bytes(line).end - std::countl_zero(dirty.bytes)};
    report(accessor, {dirty.block, dirty.site, Pipe::s, GmUse::write}, written, 0, bytes, mode, true);
  }
}

void GmRaces::direct(const Accessor& accessor, const Region& region, Mode mode) {
  const RaceEnd& end = accessor.party.end;
  GmUse use = use_of(mode);
  if (end.pipe == Pipe::s) use = mode == Mode::read ? GmUse::uncached_read : GmUse::uncached_write;
  if (use == GmUse::read &&
      history_.put_off({end.block, end.site, end.pipe, use}, region, accessor.party.stamp))
    return;
  reported_.clear();
  const GmPast past = past_of(accessor, accessor.clock);
  region.for_each_run([&](Range run) {
    history_.for_each_conflict(run, use, past, [&](const GmAuthor& author, Range theirs, Stamp stamp) {
      // Rows of one transfer may overlap, and it does not race with itself.
      const bool itself =
          author.block == end.block && author.pipe == end.pipe && stamp == accessor.party.stamp;
      if (!itself) report(accessor, author, theirs, stamp, run, mode, author.use == GmUse::write_back);
      return !itself;
    });
    if (!dirty_.empty()) check_dirty(accessor, run, mode, false);
    history_.add({end.block, end.site, end.pipe, use}, run, accessor.party.stamp);
  });
}

void GmRaces::check_thread(const Accessor& function, Range bytes, Mode mode) {
  reported_.clear();
  history_.for_each_conflict(bytes, use_of(mode), past_of(function, function.clock),
                             [&](const GmAuthor& author, Range theirs, Stamp stamp) {
                               if (author.pipe != Pipe::v)
                                 report(function, author, theirs, stamp, bytes, mode,
                                        author.use == GmUse::write_back);
                               return true;
                             });
  if (!dirty_.empty()) check_dirty(function, bytes, mode, false);
}

std::uint16_t& GmRaces::dirty_count(std::uint64_t line) {
  constexpr std::uint64_t kTogether = 32;  // neighbouring lines have neighbouring counts
  constexpr int kGroupBits = 14;
  if (dirty_counts_.empty()) dirty_counts_.resize(kTogether << kGroupBits);
  const std::uint64_t group = line / kTogether * 0x9E37'79B9'7F4A'7C15 >> (64 - kGroupBits);
  return dirty_counts_[group * kTogether + line % kTogether];
}

std::multimap<std::uint64_t, GmRaces::Dirty>::iterator GmRaces::find_dirty(std::uint64_t line,
                                                                           std::uint32_t block) {
  if (dirty_.empty() || dirty_count(line) == 0) return dirty_.end();
  const auto [first, last] = dirty_.equal_range(line);
  const auto own = std::find_if(first, last, [&](const auto& entry) { return entry.second.block == block; });
  return own == last ? dirty_.end() : own;
}

GmRaces::HeldLine& GmRaces::hold(const Accessor& accessor, std::uint64_t line) {
  Core& core = cores_[accessor.place.core];
  for (HeldLine& held : core.recent) {
    if (held.line == line && held.when_loaded != nullptr) return held;
  }
  const auto own = find_dirty(line, accessor.place.block);
  return core.recent[core.next_recent++ % core.recent.size()] = {
             line, &core.lines.load(line, accessor.clock), own == dirty_.end() ? nullptr : &own->second};
}

void GmRaces::cached(const Accessor& accessor, Range bytes, Mode mode) {
  const RaceEnd& end = accessor.party.end;
  reported_.clear();
  bool dirty_elsewhere = false;
  for (std::uint64_t line = bytes.begin / kCacheLineBytes; line_bytes(line).begin < bytes.end; ++line) {
    HeldLine& held = hold(accessor, line);
    dirty_elsewhere |= !dirty_.empty() && dirty_count(line) > (held.dirty != nullptr ? 1 : 0);
    const Range part = shared_part(bytes, line_bytes(line));
    if (mode == Mode::read) {
      check_history(accessor, *held.when_loaded, part, GmUse::read, mode);
      continue;
    }
    check_history(accessor, accessor.clock, part, GmUse::write, mode);
    check_history(accessor, *held.when_loaded, line_bytes(line), GmUse::write_back, mode);
    if (held.dirty == nullptr) {
      held.dirty = &dirty_.emplace(line, Dirty{end.block, end.site, 0})->second;
      ++dirty_count(line);
    }
    held.dirty->bytes |= bits_in(line, part);
  }
  if (dirty_elsewhere) check_dirty(accessor, bytes, mode, true);
  history_.add({end.block, end.site, Pipe::s, mode == Mode::read ? GmUse::read : GmUse::write}, bytes,
               accessor.party.stamp);
}

void GmRaces::write_back(Place place, std::uint64_t line, Stamp stamp) {
  const auto own = find_dirty(line, place.block);
  if (own == dirty_.end()) return;
  const Site site = own->second.site;
  history_.add({place.block, site, Pipe::s, GmUse::write_back}, line_bytes(line), stamp);
  // Only now do the changed bytes reach GM.
  for (std::uint64_t bits = own->second.bytes; bits != 0;) {
    const int begin = std::countr_zero(bits);
    const Range run{line_bytes(line).begin + begin,
                    line_bytes(line).begin + begin + std::countr_one(bits >> begin)};
    history_.add({place.block, site, Pipe::s, GmUse::write}, run, stamp);
    bits &= ~bits_in(line, run);
  }
  dirty_.erase(own);
  --dirty_count(line);
}

void GmRaces::clean(Place place, std::optional<std::uint64_t> offset, Stamp stamp) {
  Core& core = cores_[place.core];
  core.recent = {};
  if (!offset) return core.lines.drop_all([&](std::uint64_t line) { write_back(place, line, stamp); });
  write_back(place, *offset / kCacheLineBytes, stamp);
  core.lines.drop(*offset / kCacheLineBytes);
}

}  // namespace ascsim::check
