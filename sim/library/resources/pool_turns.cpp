// Pools that share bytes must take turns.
#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <span>

#include "ascsim/api/pipe.h"
#include "sim/library/resources/resources.h"

namespace ascsim::api {
namespace {

const Constraint& kResetBetween =
    constrain({.calls = "TBufPool",
               .rule = "A pool is Reset before a buffer of another pool that shares its bytes is used",
               .kind = Kind::non_portable,
               .breach = Breach::warning});

/// Reset leaves the buffers in place, so these go beyond `used`.
std::span<Buffer> records(const Pool& pool) { return {pool.buffers, pool.capacity}; }

Pool* pool_of(const Buffer& buffer) {
  for (Pool* pool : resources().pools) {
    if (!std::less()(&buffer, pool->buffers) && std::less()(&buffer, pool->buffers + pool->capacity))
      return pool;
  }
  return nullptr;
}

void rest(Buffer& buffer) {
  if (buffer.state != Buffer::State::fixed) return;
  buffer.state = Buffer::State::free;
  buffer.event_id = kPoolAtRest;
}

void rest(Pool& pool) {
  pool.has_turn = false;
  for (Buffer& buffer : records(pool)) rest(buffer);
}

void wake(Pool& pool) {
  pool.has_turn = true;
  for (Buffer& buffer : records(pool)) {
    if (buffer.event_id != kPoolAtRest) continue;
    buffer.state = Buffer::State::fixed;
    buffer.event_id = -1;
  }
}

bool is_within(const Pool* pool, const Pool& outer) {
  while (pool != nullptr && pool != &outer) pool = pool->parent;
  return pool != nullptr;
}

bool share_bytes(const Pool& a, const Pool& b) {
  return !is_within(&a, b) && !is_within(&b, a) && Range{a.begin, a.end}.overlaps({b.begin, b.end});
}

}  // namespace

void add_pool(Pool& pool) {
  std::vector<Pool*>& pools = resources().pools;
  if (std::ranges::find(pools, &pool) == pools.end()) pools.push_back(&pool);
  rest(pool);
}

void remove_pool(Pool& pool) {
  std::erase(resources().pools, &pool);
  for (Pool* other : resources().pools) {
    if (other->parent == &pool) other->parent = pool.parent;
  }
  wake(pool);
}

void take_turn(const Buffer& buffer) {
  Pool* const pool = pool_of(buffer);
  if (pool == nullptr || pool->has_turn) return;
  wake(*pool);
  for (Pool* other : resources().pools) {
    if (!other->has_turn || !share_bytes(*pool, *other)) continue;
    breach(
        kResetBetween,
        fmt::format("the buffer at UB {:#x} is used while another pool on the same bytes has not been Reset",
                    buffer.offset),
        "call Reset on the other pool first, and use none of its data afterwards");
    rest(*other);
  }
}

void end_turn(Pool& pool) {
  for (Pool* other : resources().pools) {
    if (is_within(other, pool)) rest(*other);
  }
}

void await_turn(Buffer& buffer) {
  const Pool* const pool = pool_of(buffer);
  if (pool != nullptr && !pool->has_turn) rest(buffer);
}

}  // namespace ascsim::api
