#include "sim/check/threads/thread_races.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace ascsim::check {
namespace {

using simt::kLineBytes;
using simt::Use;

constexpr std::size_t kReadsAtOnce = 512;

template <class Visit>
void for_each_run(const Shadow::Page& page, Plane plane, int slot, Visit&& visit) {
  ThreadMark* const marks = page.marks(plane, slot);
  for (std::size_t cell = 0; marks != nullptr && cell < page.cells();) {
    const std::size_t first = cell;
    const ThreadMark mark = marks[cell];
    for (; cell < page.cells() && marks[cell].phase == mark.phase && marks[cell].settled == mark.settled;
         ++cell)
      marks[cell].settled = 1;
    if (mark.phase != 0 && mark.settled == 0)
      visit(mark, Range{page.begin + (first << page.bits), page.begin + (cell << page.bits)});
  }
}

}  // namespace

void ThreadRaces::begin_launch() {
  order_.begin_launch();
  reported_.clear();
}

void ThreadRaces::end_launch(const std::function<void(Range)>& written) {
  for (const Shadow::Page& page : gm_.pages()) {
    for (const Plane plane : {Plane::write, Plane::flag, Plane::atomic})
      for_each_run(page, plane, 0, [&](ThreadMark /*mark*/, Range bytes) { written(bytes); });
  }
  gm_.clear();
  for (Core& core : cores_) core.ub.clear();
  running_.clear();
  doubt_.reset();
  reads_.clear();
  page_states_.clear();
  displaced_.clear();
  order_.end_launch();
}

void ThreadRaces::begin(Place place, const Step& step, const Clock& clock) {
  order_.begin(place, step, clock);
  cores_[place.core].old_lines.clear();
  running_[place.block] = place.core;
}

void ThreadRaces::sync(Place place, const ThreadSync& sync) {
  using enum ThreadSync::Kind;
  catch_up(place);
  if (doubt_) resolve_doubt(nullptr);
  switch (sync.kind) {
    case barrier:
    case partial_barrier: return order_.barrier(place, sync.site, sync.kind == barrier);
    case block_fence:
    case device_fence: return order_.fence(place, sync.thread, sync.site, sync.kind == device_fence);
    case drop_line: return void(cores_[place.core].old_lines.erase(sync.gm_offset / kLineBytes));
    case drop_cache: return cores_[place.core].old_lines.clear();
    case begin:
    case pause: break;
  }
}

/// Two things are no fault: writing what is there already, and the plain read that starts a loop of atomics.
void ThreadRaces::resolve_doubt(const ThreadAccess* next) {
  const Doubt doubt = *std::exchange(doubt_, std::nullopt);
  const ThreadAccess& access = doubt.conflict.access;
  const bool harmless = access.mode() == Mode::write
                            ? std::memcmp(access.data, doubt.before.data(), access.bytes.size()) == 0
                            : next != nullptr && next->mode() == Mode::atomic &&
                                  next->thread == access.thread && next->data == access.data;
  if (!harmless) report(doubt.conflict);
}

[[gnu::always_inline]] inline void ThreadRaces::meet(const Visit& visit, ThreadMark earlier, Plane plane,
                                                     bool conflicts) {
  const ThreadAccess& access = *visit.access;
  if (order_.is_before(visit.place, earlier, access.thread)) {
    const bool same_function = earlier.phase >= order_.first_phase(visit.place) &&
                               order_.function_of(earlier).block == visit.place.block;
    if (same_function && earlier.thread != access.thread)
      order_.rely_on_barriers(visit.place, earlier, access.site);
    return;
  }
  if (!conflicts) return;
  const Conflict found{visit.place, access, earlier, plane};
  if (const Fence* const fence = order_.handed_over(visit.place, earlier, access.thread)) {
    order_.rely_on(*fence, earlier, access.site);
    if (visit.plane == Plane::read && access.space == Space::gm &&
        cores_[visit.place.core].old_lines.contains(access.bytes.begin / kLineBytes) &&
        order_.function_of(earlier).block != visit.place.block)
      report_stale(found);
    return;
  }
  const bool may_be_harmless =
      (stores(visit.plane) && stores(plane)) || (visit.plane == Plane::read && plane == Plane::atomic);
  if (!may_be_harmless || access.bytes.size() > sizeof(Doubt::before)) return report(found);
  doubt_ = {found, {}};
  std::memcpy(doubt_->before.data(), access.data, access.bytes.size());
}

/// A mark that is ordered before the new one goes first. Of two that are not, one of another block stays.
[[gnu::always_inline]] inline void ThreadRaces::remember(const Visit& visit, Shadow::Page& page,
                                                         std::size_t cell) {
  ThreadMark& newer = visit.shadow.marks_of(page, visit.plane, 0)[cell];
  const auto is_foreign = [&](ThreadMark mark) {
    return order_.function_of(mark).block != visit.place.block;
  };
  const auto is_over = [&](ThreadMark mark) {
    return mark.phase < visit.oldest || order_.is_before(visit.place, mark, visit.mark.thread) ||
           order_.handed_over(visit.place, mark, visit.mark.thread) != nullptr;
  };
  if (visit.plane != Plane::write && newer.phase >= visit.oldest &&
      (newer.thread != visit.mark.thread || is_foreign(newer))) {
    ThreadMark& older = visit.shadow.marks_of(page, visit.plane, 1)[cell];
    const bool older_is_over = is_over(older) || (older.thread == visit.mark.thread && !is_foreign(older));
    if (older_is_over) {
      older = newer;
    } else if (!is_over(newer)) {
      const ThreadMark displaced =
          is_foreign(newer) || !is_foreign(older) ? std::exchange(older, newer) : newer;
      const std::uint64_t begin = page.begin + (cell << page.bits);
      if (order_.has_fences())
        displaced_.add(&visit.shadow, {begin, begin + (1U << page.bits)}, visit.plane, displaced);
    }
  }
  newer = visit.mark;
}

/// A line is old in a cache if it was loaded with no order after another block's write to it.
void ThreadRaces::follow_cache(const Visit& visit, Shadow::Page& page, Range bytes) {
  const std::uint64_t line = bytes.begin / kLineBytes;
  const std::size_t in_page = (bytes.begin - page.begin) / kLineBytes;
  if (visit.plane == Plane::read) {
    const ThreadMark writer = page.line_writers[in_page];
    if (writer.phase != 0 && order_.function_of(writer).block != visit.place.block &&
        !order_.is_before(visit.place, writer, visit.mark.thread) &&
        order_.handed_over(visit.place, writer, visit.mark.thread) == nullptr)
      cores_[visit.place.core].old_lines.insert(line);
    return;
  }
  if (page.line_writers == nullptr) page.line_writers = gm_.new_marks(Shadow::kPageBytes / kLineBytes);
  ThreadMark& writer = page.line_writers[in_page];
  // Blocks that wait for this one may have loaded the line before.
  if (std::exchange(writer, visit.mark).phase == visit.mark.phase) return;
  for (const int slot : {0, 1}) {
    const ThreadMark* const readers = page.marks(Plane::read, slot);
    if (readers == nullptr) continue;
    for (const ThreadMark reader :
         std::span(readers + (in_page * kLineBytes >> page.bits), kLineBytes >> page.bits)) {
      if (reader.phase == 0 || order_.function_of(reader).block == visit.place.block) continue;
      const auto running = running_.find(order_.function_of(reader).block);
      if (running != running_.end() && reader.phase >= order_.first_phase({running->second}))
        cores_[running->second].old_lines.insert(line);
    }
  }
}

[[gnu::always_inline]] inline bool ThreadRaces::visit_page(const Visit& visit, Shadow::Page& page,
                                                           Range bytes) {
  bool any_written = false;
  for (std::size_t cell = (bytes.begin - page.begin) >> page.bits;
       cell < (bytes.end - page.begin) >> page.bits; ++cell) {
#pragma GCC unroll 5
    for (const Plane plane : kPlanes) {
      if (only_reads(plane) && only_reads(visit.plane)) continue;
      for (int slot = 0; slot < 2 && page.marks(plane, slot) != nullptr; ++slot) {
        ThreadMark& earlier = page.marks(plane, slot)[cell];
        if (earlier.phase < visit.oldest) continue;
        any_written |= !only_reads(plane);
        const bool own = earlier.phase == visit.mark.phase && earlier.thread == visit.mark.thread;
        if (!own) meet(visit, earlier, plane, conflict(plane, visit.plane));
        if (own && plane == Plane::read && visit.access->mode() == Mode::atomic) earlier = {};
      }
    }
    remember(visit, page, cell);
  }
  if (visit.access->space == Space::gm) {
    page.unsettled = true;
    if (!only_reads(visit.plane) || (visit.plane == Plane::read && page.line_writers != nullptr))
      follow_cache(visit, page, bytes);
  }
  return any_written;
}

[[gnu::always_inline]] inline ThreadRaces::PageState& ThreadRaces::state_of(std::uint64_t offset) {
  const std::uint64_t number = offset / Shadow::kPageBytes;
  if (number >= page_states_.size()) page_states_.resize(2 * number + 1);
  return page_states_[number];
}

void ThreadRaces::catch_up(Place place) {
  for (const Read& read : reads_) gm_.prefetch(read.offset / Shadow::kPageBytes);
  for (const Read& read : reads_) {
    const Shadow::Page& page = gm_.page_for({read.offset, std::uint64_t{read.offset} + read.bytes});
    for (const ThreadMark* marks : page.planes[static_cast<int>(Plane::read)]) {
      if (marks != nullptr) __builtin_prefetch(marks + ((read.offset - page.begin) >> page.bits), 1);
    }
  }
  for (const Read& read : reads_) {
    Shadow::Page& page = *gm_.find(read.offset / Shadow::kPageBytes);
    page.unsettled = true;
    state_of(read.offset) = PageState::plain;
    for (std::uint64_t at = read.offset - page.begin; at < read.offset + read.bytes - page.begin;
         at += 1U << page.bits)
      remember({place, gm_, Plane::read, read.mark, 1}, page, at >> page.bits);
  }
  reads_.clear();
}

void ThreadRaces::meet_displaced(const Visit& visit) {
  const ThreadAccess& access = *visit.access;
  displaced_.for_each(&visit.shadow, access.bytes, visit.plane, [&](ThreadMark earlier, Plane plane) {
    const bool own = earlier.phase == visit.mark.phase && earlier.thread == visit.mark.thread;
    if (earlier.phase >= visit.oldest && !own) meet(visit, earlier, plane, true);
  });
}

bool ThreadRaces::access(Place place, const ThreadAccess& access) {
  if (doubt_) resolve_doubt(&access);
  const bool is_flag = access.mode() == Mode::write && access.bytes.size() <= sizeof(std::uint64_t) &&
                       order_.follows_fence(place, access.thread);
  const Plane plane = access.use >= Use::atomic       ? Plane::atomic
                      : is_flag                       ? Plane::flag
                      : access.use == Use::read       ? Plane::read
                      : access.use == Use::fresh_read ? Plane::fresh_read
                                                      : Plane::write;
  if (access.use == Use::fresh_read || access.use >= Use::atomic) order_.read_flag(place, access);
  const bool in_gm = access.space == Space::gm;
  Shadow& shadow = in_gm ? gm_ : cores_[place.core].ub;
  const Visit visit{place,  shadow, plane, order_.mark(place, access), in_gm ? 1 : order_.first_phase(place),
                    &access};
  bool written = false;
  for (Range part{0, access.bytes.begin}; part.end < access.bytes.end;) {
    part = {part.end, std::min(access.bytes.end, round_up(part.end + 1, Shadow::kPageBytes))};
    if (in_gm) {
      PageState& state = state_of(part.begin);
      if (plane == Plane::read && state != PageState::written && part.size() <= UINT8_MAX) {
        state = PageState::has_reads_put_off;
        reads_.push_back({part.begin, part.size(), visit.mark});
        if (reads_.size() == kReadsAtOnce) catch_up(place);
        continue;
      }
      // A read that was put off must find the cells as they were.
      if (state == PageState::has_reads_put_off) catch_up(place);
      if (!only_reads(plane)) state = PageState::written;
    }
    written |= visit_page(visit, shadow.page_for(part), part);
  }
  if (!displaced_.empty()) meet_displaced(visit);
  if (access.use != Use::read && access.use != Use::write) order_.note_signal();
  if (is_flag || plane == Plane::atomic) order_.write_flag(place, access);
  return written;
}

void ThreadRaces::settle(Range bytes, const Settle& visit) {
  struct Run {
    std::uint32_t phase;
    Mode mode;
    Range bytes;
  };
  std::vector<Run> runs;
  for (std::uint64_t number = bytes.begin / Shadow::kPageBytes; number * Shadow::kPageBytes < bytes.end;
       ++number) {
    Shadow::Page* const page = gm_.find(number);
    if (page == nullptr || !std::exchange(page->unsettled, false)) continue;
    for (const Plane plane : kPlanes) {
      for (const int slot : {0, 1}) {
        for_each_run(*page, plane, slot, [&](ThreadMark mark, Range run) {
          runs.push_back({static_cast<std::uint32_t>(mark.phase), mode_of(plane), run});
        });
      }
    }
  }
  std::ranges::stable_sort(runs, {}, &Run::phase);
  for (const Run& run : runs) visit(order_.function_of({.phase = run.phase}), run.mode, run.bytes);
}

}  // namespace ascsim::check
