#include "ascsim/api/pipe.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

#include "ascsim/api/system.h"
#include "sim/library/resources/resources.h"

namespace ascsim::api {
namespace {

const Constraint& kHasMemory =
    constrain({.calls = "InitBuffer, InitBufPool",
               .rule = "A pool gets its memory from InitBufPool first, and a TPipe from Init after Destroy",
               .kind = Kind::queue_misuse,
               .breach = Breach::stop});
// The bytes exist, so the run goes on.
const Constraint& kLeavesReserve =
    constrain({.calls = "InitBuffer, InitBufPool",
               .rule = "A TPipe leaves the top 8 KiB of UB to spills and library calls",
               .kind = Kind::out_of_bounds,
               .only_on = Arch::dav_3510});
const Constraint& kFits =
    constrain({.calls = "InitBuffer, InitBufPool",
               .rule = "What is handed out fits in UB, or in its pool, or in the pool that it shares",
               .kind = Kind::out_of_bounds,
               .breach = Breach::stop});
const Constraint& kBufferCount =
    constrain({.calls = "InitBuffer, GetBufHandle",
               .rule = "A TPipe has at most 64 buffers, and a pool at most its bufIDSize",
               .kind = Kind::queue_misuse,
               .breach = Breach::stop});
const Constraint& kPoolSize =
    constrain({.calls = "TBufPool", .rule = "bufIDSize is at most 16", .kind = Kind::queue_misuse});
const Constraint& kInnerPoolSize = constrain(
    {.calls = "TBufPool::InitBufPool",
     .rule = "The new pool has no larger bufIDSize than the outer pool has buffers left, or has in all if "
             "the new one shares",
     .kind = Kind::queue_misuse});
const Constraint& kAllFreed = constrain({.calls = "TBufPool::Reset",
                                         .rule = "Every tensor of the pool has been dequeued and freed",
                                         .kind = Kind::queue_misuse});
const Constraint& kOnePipe =
    constrain({.calls = "TPipe",
               .rule = "A TPipe that has buffers is destroyed before the next Init or the next TPipe",
               .kind = Kind::queue_misuse});
const Constraint& kOneUnusedPipe =
    constrain({.calls = "TPipe",
               .rule = "A TPipe without buffers is also destroyed before the next TPipe",
               .kind = Kind::queue_misuse,
               .breach = Breach::warning});
const Constraint& kOneAllocator =
    constrain({.calls = "LocalMemAllocator", .rule = "A kernel makes only one", .kind = Kind::queue_misuse});
const Constraint& kOneSource =
    constrain({.calls = "LocalMemAllocator",
               .rule = "A kernel takes UB from a TPipe or from a LocalMemAllocator, not from both",
               .kind = Kind::queue_misuse});
const Constraint& kOneStackUser = constrain(
    {.calls = "PopStackBuffer",
     .rule = "Its tensor is not used after another PopStackBuffer, or after a high-level call that was "
             "given no temporary tensor",
     .kind = Kind::overlap});

bool is_of_pipe(const Pool& pool) {
  const AscendC::TPipe* const pipe = resources().pipe;
  return pipe != nullptr && &pipe->ascsim_pool == &pool;
}

void report_two_sources(const char* api) {
  breach(kOneSource, fmt::format("{} hands out UB in a kernel that has both a TPipe and a LocalMemAllocator, "
                                 "and neither knows of the other's buffers",
                                 api));
}

/// The vector cores of a block each have their own TSCM buffers, unless a queue is `shared` or too large for
/// that.
std::uint32_t take_cube_bytes(const char* api, AscendC::TPosition position, std::uint64_t bytes,
                              bool shared) {
  const Space space = space_of(position, api);
  Resources& block = resources();
  const isa::CoreState& core = isa::core();
  const bool from_top = position == AscendC::TPosition::TSCM;
  const std::uint32_t copies =
      from_top && !shared && core.mix.vectors == 2 && 2 * bytes <= capacity_of(space, active_chip()) ? 2 : 1;
  check_cube_placement(api, space, block.taken[space] + (space == Space::l1 ? block.tscm_bytes : 0),
                       copies * bytes);
  if (!from_top)
    return isa::UbRef::base_of(space) + std::exchange(block.taken[space], block.taken[space] + bytes);
  block.tscm_bytes += copies * bytes;
  return isa::UbRef::base_of(space) + capacity_of(space, active_chip()) - block.tscm_bytes +
         core.sub_block() % copies * bytes;
}

/// Takes `count` pieces of `bytes` bytes from the pool, and returns where they start, as in a UbRef.
std::uint32_t take_bytes(Pool& pool, const char* api, AscendC::TPosition position, std::uint32_t count,
                         std::uint64_t bytes, bool shared = false) {
  if (pool.end == 0) {
    breach(kHasMemory, fmt::format("{} on a {} that has no memory", api, pool.owner));
  }
  const Space space = space_of(position, api);
  if (space != Space::ub && pool.capacity == kPipeBuffers)
    return take_cube_bytes(api, position, count * bytes, shared);
  if (const Space own = isa::UbRef{pool.begin, pool.begin}.space(); own != space)
    breach(kFits,
           fmt::format("{} asks a {} in {} for a buffer in {}", api, pool.owner, name(own), name(space)));
  if (resources().has_allocated && is_of_pipe(pool)) report_two_sources(api);
  const std::uint64_t left = pool.end - std::min(pool.next, pool.end);
  if (count * bytes > left) {
    isa::CoreState& core = isa::core();
    const bool is_reserved =
        pool.capacity == kPipeBuffers && pool.next + count * bytes <= core.ub_physical_bytes;
    breach(is_reserved ? kLeavesReserve : kFits,
           fmt::format("{} needs {} bytes of {} ({} x {}), but the {} has {} left of {}", api, count * bytes,
                       name(space), count, bytes, pool.owner, left, pool.end - pool.begin),
           "use smaller tiles or fewer buffers");
    pool.end = core.ub_bytes = core.ub_physical_bytes;
  }
  const std::uint32_t offset = pool.next;
  pool.next += count * bytes;
  return offset;
}

void attach(Pool& pool, Queue& queue, std::uint32_t count) {
  if (pool.used + count > pool.capacity) {
    breach(kBufferCount,
           fmt::format("InitBuffer asks for buffer number {} of a {} that can have {}", pool.used + count,
                       pool.owner, pool.capacity),
           pool.capacity == kPipeBuffers ? "cut several tensors from one TBuf, or call Reset between stages"
                                         : "raise the pool's bufIDSize, or call Reset between stages");
  }
  queue.attach(pool.buffers + pool.used, count);
  pool.used += count;
}

/// Waits for the flag of each freed buffer. One that is still queued keeps its flag set, as on the chip.
void await_freed(Pool& pool, const char* api) {
  for (Buffer& buffer : std::span(pool.buffers, pool.capacity)) {
    if (buffer.state == Buffer::State::free) await(buffer, api);
  }
}

void forget_pools() {
  while (!resources().pools.empty()) remove_pool(*resources().pools.back());
}

void empty(Pool& pool) {
  await_freed(pool, "Reset");
  drain("Reset");
  pool.used = 0;
  pool.next = pool.begin;
  resources().tensors_out = {};
}

void start_over(Pool& pool) {
  isa::issuer().spend_on(&ScalarSpec::pipe_cycles);
  pool.used = 0;
  pool.begin = pool.next = first_free_byte();
  pool.end = isa::core().ub_bytes;
  resources().taken = {};
  resources().tscm_bytes = 0;
  for (const Pipe from : kCubeCorePipes) {
    for (const Pipe to : kCubeCorePipes) resources().ids({from, to}).of_user = 0;
  }
  resources().mutex_ids = 0;
  resources().allocated_events.clear();
  resources().tensors_out = {};
  forget_pools();
  reset_core_state();
}

}  // namespace

void Pool::give(Queue& queue, std::uint32_t count, std::uint32_t bytes) {
  const std::uint64_t each = round_up(bytes, kBlockBytes);
  attach(*this, queue, count);
  const std::uint32_t offset =
      take_bytes(*this, "InitBuffer", queue.position(), count, each, queue.is_shared());
  for (std::uint32_t index = 0; index < count; ++index) queue.place(index, offset + index * each, each);
}

void Pool::give(Queue& queue, std::initializer_list<Extent> extents) {
  attach(*this, queue, extents.size());
  std::uint32_t index = 0;
  for (const Extent extent : extents) {
    const std::uint32_t bytes = round_up(extent.bytes, kBlockBytes);
    const Space space = space_of(queue.position(), "InitBuffer");
    queue.place(index++, isa::UbRef::base_of(space) + extent.offset, bytes);
    if (space == Space::ub) next = std::max(next, extent.offset + bytes);
  }
}

void Pool::give(Pool& child, AscendC::TPosition position, std::uint32_t bytes, const Pool* shared) {
  const std::uint64_t size = round_up(bytes, kBlockBytes);
  if (shared != nullptr && size > shared->end - shared->begin) {
    breach(kFits, fmt::format("InitBufPool needs {} bytes, but the pool that it shares has {}", size,
                              shared->end - shared->begin));
  }
  child.begin = child.next =
      shared != nullptr ? shared->begin : take_bytes(*this, "InitBufPool", position, 1, size);
  child.end = child.begin + size;
  child.parent = is_of_pipe(*this) ? nullptr : this;
  const std::uint32_t spare = shared != nullptr ? capacity : capacity - used;
  if (child.parent != nullptr && child.capacity > spare) {
    breach(kInnerPoolSize, fmt::format("InitBufPool makes a pool of {} buffers in a {} that can spare {}",
                                       child.capacity, owner, spare));
  }
  add_pool(child);
}

void Pool::take_position_of(const Pool& other) {
  used = other.used;
  begin = other.begin;
  next = other.next;
  end = other.end;
}

Buffer* Pool::record(std::uint32_t index) {
  if (index >= capacity) {
    breach(kBufferCount,
           fmt::format("GetBufHandle: offset is {}, but a {} has {} buffers", index, owner, capacity));
  }
  return buffers + index;
}

void Pool::reset() {
  for (const Buffer& buffer : std::span(buffers, used)) {
    if (buffer.state != Buffer::State::held && buffer.state != Buffer::State::queued) continue;
    breach(kAllFreed,
           fmt::format("Reset on a {} whose tensor at {} is still {}, so the chip does not wait for "
                       "the work on it",
                       owner, place_of(buffer), buffer.state == Buffer::State::held ? "in use" : "queued"));
  }
  empty(*this);
  end_turn(*this);
}

void Pool::close() {
  await_freed(*this, "~TBufPool");
  if (isa::in_kernel()) remove_pool(*this);
}

void report_large_pool(std::uint32_t buffers) {
  breach(kPoolSize, fmt::format("this TBufPool has a bufIDSize of {}", buffers));
}

void open_pipe(AscendC::TPipe& pipe) {
  AscendC::TPipe*& open = resources().pipe;
  if (open != nullptr && open != &pipe) {
    // An unused TPipe shares no memory and no event ID with the new one.
    breach(open->ascsim_pool.used == 0 ? kOneUnusedPipe : kOnePipe,
           "a second TPipe is created while another is alive",
           "pass one TPipe around, or call Destroy on the first");
  } else if (open != nullptr && pipe.ascsim_pool.used != 0) {
    breach(kOnePipe, "Init on a TPipe that still has buffers", "call Destroy first, or Reset instead");
  }
  open = &pipe;
  await_freed(pipe.ascsim_pool, "Init");
  start_over(pipe.ascsim_pool);
}

void reset_pipe(AscendC::TPipe& pipe) {
  empty(pipe.ascsim_pool);
  start_over(pipe.ascsim_pool);
}

void close_pipe(AscendC::TPipe& pipe, bool drain_pipes) {
  Pool& pool = pipe.ascsim_pool;
  if (pool.end == 0) return;
  await_freed(pool, "~TPipe");
  if (drain_pipes) drain("~TPipe");
  pool.end = 0;
  if (resources().pipe != &pipe) return;
  resources().pipe = nullptr;
  forget_pools();
  report_unreleased_events();
}

AscendC::TPipe* open_pipe_or_null() { return resources().pipe; }

std::uint32_t first_free_byte() { return round_up(isa::core().ub_static_bytes, kBlockBytes); }

std::uint32_t open_allocator(AscendC::TPosition position) {
  const Space space = space_of(position, "LocalMemAllocator");
  if (++resources().allocators[space] > 1) {
    breach(kOneAllocator,
           "a second LocalMemAllocator is created, and will hand out the first one's bytes again",
           "pass one allocator around by reference");
  }
  return space == Space::ub ? first_free_byte() : 0;
}

LocalView allocate_from(std::uint32_t& next, AscendC::TPosition position, std::uint64_t bytes) {
  if (const Space space = space_of(position, "Alloc"); space != Space::ub) {
    check_cube_placement("Alloc", space, next, bytes);
    return view_at(position, std::exchange(next, next + round_up(bytes, kBlockBytes)), bytes);
  }
  Resources& block = resources();
  if (block.pipe != nullptr && block.pipe->ascsim_pool.next != block.pipe->ascsim_pool.begin)
    report_two_sources("Alloc");
  block.has_allocated = true;
  check_placement("Alloc", next, bytes, true);
  const LocalView view = view_at(position, next, bytes);
  next += round_up(bytes, kBlockBytes);
  return view;
}

LocalView stack_buffer() {
  Resources& block = resources();
  if (block.pops != 0) block.popped[(block.pops - 1) % block.popped.size()] = {.event_id = kStackRetaken};
  const std::uint32_t end = isa::core().ub_bytes;
  const std::uint32_t taken = block.pipe != nullptr ? block.pipe->ascsim_pool.next : block.placed_end;
  const std::uint32_t begin = std::min(std::max(taken, first_free_byte()), end);
  return {{begin, begin, end}, end - begin};
}

LocalView pop_stack_buffer(AscendC::TPosition position) {
  if (space_of(position, "PopStackBuffer") != Space::ub)
    stop(Kind::unsupported,
         fmt::format("PopStackBuffer at TPosition::{}: ascsim has it for UB only", name(position)));
  LocalView view = stack_buffer();
  Resources& block = resources();
  view.buffer = &block.popped[block.pops++ % block.popped.size()];
  *view.buffer = {.offset = view.place.offset, .bytes = view.bytes, .state = Buffer::State::fixed};
  return view;
}

void report_retaken_stack() {
  breach(kOneStackUser,
         "this tensor from PopStackBuffer is used after its bytes went to a later PopStackBuffer or "
         "high-level call",
         "take the space from a TBuf, or give each high-level call its temporary tensor");
}

}  // namespace ascsim::api
