// The accesses of a block's threads to UB and GM.
#include <fmt/core.h>

#include <algorithm>

#include "models/isa/bounds.h"
#include "models/isa/constraint.h"
#include "models/memory/gm_space.h"
#include "models/simt/thread_block.h"
#include "models/support/supervision.h"

namespace ascsim::simt {
namespace {

using Timed = WarpTiming::Kind;

/// Reads of the same words, with no change between them, after which a thread is taken to wait for another.
constexpr std::uint32_t kPollsInTurn = 8;

const isa::Constraint& kBelowCache =
    isa::constrain({.calls = "SIMT function",
                    .rule = "Threads use only the UB below the SIMT data cache",
                    .kind = Kind::out_of_bounds});

/// The widest access is 8 bytes. A struct whose alignment is less than its size goes in smaller parts.
std::uint32_t pieces_of(std::uint32_t bytes, bool aligned) {
  if (aligned && bytes <= 8) return 1;
  return bytes <= 4 ? std::min(bytes, 2U) : (bytes + 3) / 4;
}

}  // namespace

bool ThreadBlock::is_callers(const void* address) const {
  return reinterpret_cast<std::uintptr_t>(function_->callers_stack) -
             reinterpret_cast<std::uintptr_t>(address) <
         kStackBytes;
}

void ThreadBlock::note_poll(std::uint64_t address, Site site) {
  Thread& thread = *thread_;
  if (address != thread.polled[0] && address != thread.polled[1]) {
    thread.polled[1] = std::exchange(thread.polled[0], address);
    thread.polls = 0;
  } else if (++thread.polls % kPollsInTurn == 0) {
    polls_ += kPollsInTurn;
    wait(State::polling, site);
  }
}

void ThreadBlock::note_atomic(bool changed) {
  if (!changed) return;
  thread_->polls = 0;
  ++supervision::work_done;
}

/// Null for bytes that are not wholly in an allocation.
[[gnu::always_inline]] inline ThreadBlock::Window* ThreadBlock::window_of(const void* address,
                                                                          std::uint32_t bytes, Mode mode) {
  const auto at = reinterpret_cast<std::uintptr_t>(address);
  for (Window& window : windows_) {
    if (at - window.address < window.offsets.size() && at - window.address + bytes <= window.offsets.size())
      return &window;
  }
  isa::check_gm({"a thread", "a value", mode}, address, {0, bytes}, 1);
  const auto* const allocation = context_.environment.gm->allocation_at(address);
  if (allocation == nullptr ||
      at + bytes > reinterpret_cast<std::uintptr_t>(allocation->at(allocation->offsets.end)))
    return nullptr;
  constexpr Range kNone{UINT64_MAX, 0};
  return &windows_.emplace_back(Window{
      reinterpret_cast<std::uintptr_t>(allocation->address), allocation->offsets, {kNone, kNone, kNone}});
}

[[gnu::always_inline]] inline void ThreadBlock::note(const ThreadAccess& access, std::uint32_t pieces,
                                                     bool drops_result) {
  const Range bytes = access.bytes;
  const Mode mode = access.mode();
  if (mode == Mode::write) note_atomic(true);
  Timed kind = mode == Mode::atomic ? Timed::ub_atomic : Timed::ub_access;
  if (access.space == Space::ub) {
    ub_hull_ = {std::min(ub_hull_.begin, bytes.begin), std::max(ub_hull_.end, bytes.end)};
    for (std::uint64_t byte = bytes.begin; byte < bytes.end; ++byte)
      ub_uses_[byte] |= mode == Mode::read ? 1 : 2;
  } else {
    kind = mode == Mode::read    ? Timed::gm_load
           : mode == Mode::write ? Timed::gm_store
           : drops_result        ? Timed::gm_reduction
                                 : Timed::gm_atomic;
    if (Window* const window = window_of(access.data, bytes.size(), mode)) {
      Range& hull = window->hulls[static_cast<int>(mode)];
      hull = {std::min(hull.begin, bytes.begin), std::max(hull.end, bytes.end)};
      window->moved += bytes.size();
    }
    if (context_.audits)
      context_.audit.note({{bytes.begin, bytes.size()}, "", Space::gm, mode, false, bytes.end});
  }
  timing_.access(access.site, kind, bytes.begin, bytes.size(), pieces);
  context_.observer.on_thread_access(place_, access);
}

bool ThreadBlock::touch(const void* address, std::uint32_t bytes, Use use, bool aligned, const void* frame,
                        bool by_tensor) {
  const auto at = reinterpret_cast<std::uintptr_t>(address);
  if (at < isa::kUbWindow || at >= isa::kWindowsEnd) return false;
  __builtin_prefetch(address);
  const bool drops_result = use >= Use::atomic && std::exchange(drops_result_, false);
  const Site site = site_of_frame(frame);
  count_step();
  if (use == Use::fresh_read || use >= Use::atomic) note_poll(at, site);

  ThreadAccess access{Space::gm, use, number(), site, {}, static_cast<const std::uint8_t*>(address),
                      by_tensor};
  const isa::Accessor who{"a thread", "a value", access.mode()};
  const std::uint32_t alignment = aligned && (bytes & (bytes - 1)) == 0 ? bytes : 1;
  if (isa::GmSpace::contains(address)) {
    const std::uint64_t offset = isa::GmSpace::offset_of(address);
    access.bytes = {offset, offset + bytes};
    if ((offset & (alignment - 1)) != 0) isa::check_gm(who, address, {0, bytes}, alignment);
  } else {
    const std::uint32_t offset = isa::ub_target(address, who.api, bytes);
    access.space = Space::ub;
    access.bytes = {offset, std::uint64_t{offset} + bytes};
    isa::check_ub(who, isa::UbRef::at(offset), access.bytes, alignment);
    if (access.bytes.end > ub_limit_) {
      breach(kBelowCache,
             fmt::format("thread {} uses UB at {:#x}, but the SIMT data cache begins at {:#x}", number(),
                         offset, ub_limit_),
             "ask for enough UB in the launch, or with SetLocalMemorySize in the tiling function");
      ub_limit_ = UINT32_MAX;
    }
  }
  note(access, pieces_of(bytes, aligned), drops_result);
  return true;
}

/// From GetValue and the like, which have checked the bytes.
void ThreadBlock::access(const isa::ScalarAccess& access) {
  const std::uint8_t* address = state.ub + access.bytes.begin;
  if (access.space == Space::gm) {
    const auto* const allocation = context_.environment.gm->allocation_near(access.bytes.begin);
    if (allocation == nullptr || !allocation->with_padding().covers(access.bytes)) return;
    address = allocation->at(access.bytes.begin);
  }
  const bool fresh = access.path == isa::ScalarPath::uncached;
  const Use use = access.mode == Mode::atomic ? Use::atomic
                  : access.mode == Mode::read ? (fresh ? Use::fresh_read : Use::read)
                                              : (fresh ? Use::fresh_write : Use::write);
  touch(address, static_cast<std::uint32_t>(access.bytes.size()), use, false, __builtin_frame_address(0),
        access.space == Space::ub);
}

/// A block is taken to bring no more than its share of an allocation through L2, or from GM if that is cold.
double ThreadBlock::gm_cycles() {
  const ChipSpec& chip = context_.spec;
  std::uint64_t bytes = 0;
  std::uint64_t allocated = 0;
  for (Window& window : windows_) {
    const std::uint64_t share = ceil_div(window.offsets.size(), state.block_count);
    const std::uint64_t more = std::min(std::exchange(window.moved, 0), share - window.charged);
    window.charged += more;
    bytes += more;
    allocated += window.offsets.size();
  }
  const bool in_l2 =
      !context_.cold_start.is_cold(place_.core) && as_double(allocated) <= chip.gm.l2_mib * (1 << 20);
  const double gigabytes = in_l2 ? chip.gm.l2_gigabytes_per_second : chip.gm.gigabytes_per_second;
  return as_double(bytes * std::min(state.block_count, chip.cores)) * chip.clock_mhz / (gigabytes * 1000);
}

void ThreadBlock::record_footprint() {
  std::vector<isa::Touch> touched;
  for (const Mode mode : {Mode::read, Mode::write}) {
    const int bit = mode == Mode::read ? 1 : 2;
    for (std::uint64_t byte = ub_hull_.begin; byte < ub_hull_.end; ++byte) {
      const std::uint64_t begin = byte;
      while (byte < ub_hull_.end && (ub_uses_[byte] & bit) != 0) ++byte;
      if (byte != begin)
        touched.push_back(
            {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(byte - begin), 0, mode});
    }
  }
  if (!touched.empty()) std::fill_n(&ub_uses_[ub_hull_.begin], ub_hull_.size(), 0);
  function_->refine(touched);
  for (const Window& window : windows_) {
    for (const Mode mode : {Mode::read, Mode::write, Mode::atomic}) {
      const Range hull = window.hulls[static_cast<int>(mode)];
      if (hull.end != 0) function_->add_gm_hull(mode, hull);
    }
  }
}

}  // namespace ascsim::simt
