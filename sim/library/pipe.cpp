#include "ascsim/api/pipe.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "ascsim/api/system.h"
#include "models/isa/fault.h"
#include "sim/library/resources.h"

namespace ascsim::api {
namespace {

/// Takes `count` pieces of `bytes` bytes from the pool, and returns where they start.
std::uint32_t take_bytes(Pool& pool, const char* api, std::uint32_t count, std::uint64_t bytes) {
  if (pool.end == 0) {
    stop(Kind::queue_misuse, fmt::format("{} on a {} that has no memory", api, pool.owner),
         "a pool needs InitBufPool first, and a TPipe needs Init after Destroy");
  }
  const std::uint64_t left = pool.end - std::min(pool.next, pool.end);
  if (count * bytes > left) {
    stop(Kind::out_of_bounds,
         fmt::format("{} needs {} bytes of UB ({} x {}), but the {} has {} left of {}", api, count * bytes,
                     count, bytes, pool.owner, left, pool.end - pool.begin),
         "use smaller tiles or fewer buffers");
  }
  const std::uint32_t offset = pool.next;
  pool.next += count * bytes;
  return offset;
}

void attach(Pool& pool, Queue& queue, std::uint32_t count) {
  if (pool.used + count > pool.capacity) {
    stop(Kind::queue_misuse,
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

void start_over(Pool& pool) {
  pool.used = 0;
  pool.begin = pool.next = first_free_byte();
  pool.end = isa::core().ub_bytes;
  for (const Pipe from : kPipes) {
    for (const Pipe to : kPipes) resources().ids({from, to}).of_user = 0;
  }
  resources().mutex_ids = 0;
  reset_core_state();
}

}  // namespace

void Pool::give(Queue& queue, std::uint32_t count, std::uint32_t bytes) {
  const std::uint64_t each = round_up(bytes, kBlockBytes);
  attach(*this, queue, count);
  const std::uint32_t offset = take_bytes(*this, "InitBuffer", count, each);
  for (std::uint32_t index = 0; index < count; ++index) queue.place(index, offset + index * each, each);
}

void Pool::give(Queue& queue, std::initializer_list<Extent> extents) {
  attach(*this, queue, extents.size());
  std::uint32_t index = 0;
  for (const Extent extent : extents) {
    const std::uint32_t bytes = round_up(extent.bytes, kBlockBytes);
    queue.place(index++, extent.offset, bytes);
    next = std::max(next, extent.offset + bytes);
  }
}

void Pool::give(Pool& child, AscendC::TPosition position, std::uint32_t bytes, const Pool* shared) {
  require_ub(position, "InitBufPool");
  const std::uint64_t size = round_up(bytes, kBlockBytes);
  if (shared != nullptr && size > shared->end - shared->begin) {
    stop(Kind::out_of_bounds, fmt::format("InitBufPool needs {} bytes, but the pool that it shares has {}",
                                          size, shared->end - shared->begin));
  }
  child.begin = child.next = shared != nullptr ? shared->begin : take_bytes(*this, "InitBufPool", 1, size);
  child.end = child.begin + size;
}

Buffer* Pool::record(std::uint32_t index) {
  isa::require_range("GetBufHandle", "offset", index, 0, capacity - 1);
  return buffers + index;
}

void Pool::reset() {
  await_freed(*this, "Reset");
  drain("Reset");
  used = 0;
  next = begin;
}

void Pool::close() { await_freed(*this, "~TBufPool"); }

void open_pipe(AscendC::TPipe& pipe) {
  AscendC::TPipe*& open = resources().pipe;
  if (open != nullptr && open != &pipe) {
    // An unused TPipe shares no memory and no event ID with the new one.
    const auto report = open->ascsim_pool.used == 0 ? warn : error;
    report(Kind::queue_misuse, "a second TPipe is created while another is alive",
           "pass one TPipe around, or call Destroy on the first");
  }
  open = &pipe;
  await_freed(pipe.ascsim_pool, "Init");
  start_over(pipe.ascsim_pool);
}

void reset_pipe(AscendC::TPipe& pipe) {
  pipe.ascsim_pool.reset();
  start_over(pipe.ascsim_pool);
}

void close_pipe(AscendC::TPipe& pipe, bool drain_pipes) {
  Pool& pool = pipe.ascsim_pool;
  if (pool.end == 0) return;
  await_freed(pool, "~TPipe");
  if (drain_pipes) drain("~TPipe");
  pool.end = 0;
  if (resources().pipe == &pipe) resources().pipe = nullptr;
}

AscendC::TPipe* open_pipe_or_null() { return resources().pipe; }

std::uint32_t first_free_byte() { return round_up(isa::core().ub_static_bytes, kBlockBytes); }

LocalView allocate_from(std::uint32_t& next, AscendC::TPosition position, std::uint64_t bytes) {
  check_placement("Alloc", next, bytes, true);
  const LocalView view = view_at(position, next, bytes);
  next += round_up(bytes, kBlockBytes);
  return view;
}

LocalView stack_buffer() {
  const Resources& block = resources();
  const std::uint32_t end = isa::core().ub_bytes;
  const std::uint32_t taken = block.pipe != nullptr ? block.pipe->ascsim_pool.next : block.placed_end;
  const std::uint32_t begin = std::min(std::max(taken, first_free_byte()), end);
  return {{begin, begin, end}, end - begin};
}

}  // namespace ascsim::api
