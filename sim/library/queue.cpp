#include "ascsim/api/queue.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

#include "models/isa/fault.h"
#include "sim/library/resources.h"

namespace ascsim::api {
namespace {

using AscendC::TPosition;
using State = Buffer::State;

/// The flag that EnQue sets; FreeTensor sets the reverse one.
Channel forward(Route route) {
  if (route.from == TPosition::GM) return {Pipe::mte2, Pipe::v};
  if (route.to == TPosition::GM) return {Pipe::v, Pipe::mte3};
  return {Pipe::mte2, Pipe::mte3};
}

TPosition position_of(Route route) { return route.to == TPosition::GM ? route.from : route.to; }

std::string describe(Route route) {
  if (route.from == TPosition::GM || route.to == TPosition::GM || route.from == route.to) {
    return fmt::format("{} queue", name(position_of(route)));
  }
  return fmt::format("{}-to-{} queue", name(route.from), name(route.to));
}

/// As inside a `LibraryCall`, but inlined: most steps of a kernel come from here.
[[gnu::always_inline]] inline void issue_as(const char* api, isa::Sync sync) {
  isa::Issuer& core = isa::issuer();
  const bool outermost = core.begin_library_call(api);
  core.issue(sync);
  if (outermost) core.library_call = nullptr;
}

}  // namespace

void signal(Buffer& buffer, Channel channel, const char* api) {
  const int id = free_event_id(channel, api);
  resources().ids(channel).of_queues |= 1U << id;
  buffer.event_id = static_cast<std::int8_t>(id);
  buffer.event_from = channel.from;
  buffer.event_to = channel.to;
  issue_as(api, isa::Sync::set_flag(channel.from, channel.to, id));
}

void await(Buffer& buffer, const char* api) {
  if (buffer.event_id < 0) return;
  const int id = std::exchange(buffer.event_id, -1);
  resources().ids({buffer.event_from, buffer.event_to}).of_queues &= ~(1U << id);
  issue_as(api, isa::Sync::wait_flag(buffer.event_from, buffer.event_to, id));
}

void Queue::attach(Buffer* first, std::uint32_t count) {
  require_ub(position_of(route_), "InitBuffer");
  if (route_.from != TPosition::GM) require_ub(route_.from, "InitBuffer");
  buffers_ = first;
  count_ = count;
  cursor_ = 0;
  queued_ = 0;
  oldest_ = nullptr;
}

void Queue::place(std::uint32_t index, std::uint32_t offset, std::uint32_t bytes) {
  isa::require_range("InitBufHandle", "index", index, 0, std::int64_t{count_} - 1);
  check_placement("InitBuffer", offset, bytes);
  const bool temporary = depth_ == 0 && route_.from == route_.to;  // a TBuf is never free
  buffers_[index] = {.offset = offset, .bytes = bytes, .state = temporary ? State::fixed : State::free};
  isa::declare_buffer(offset, bytes);
}

LocalView Queue::view_of(Buffer& buffer) const {
  return {{buffer.offset, buffer.offset, buffer.offset + buffer.bytes},
          buffer.bytes,
          position_of(route_),
          &buffer};
}

LocalView Queue::allocate() {
  for (std::uint32_t tried = 0; tried < count_; ++tried) {
    Buffer& buffer = buffers_[cursor_];
    if (++cursor_ == count_) cursor_ = 0;
    if (buffer.state != State::free) continue;
    buffer.state = State::held;
    await(buffer, "AllocTensor");
    return view_of(buffer);
  }
  stop_exhausted();
}

void Queue::stop_exhausted() const {
  if (count_ == 0) {
    stop(Kind::queue_misuse, fmt::format("AllocTensor on a {} that has no buffers", describe(route_)),
         "call InitBuffer(queue, count, bytes) first, with a count of at least 1");
  }
  stop(Kind::queue_misuse,
       fmt::format(
           "AllocTensor finds no free buffer in this {} ({} in use, {} queued), so the chip would spin "
           "for ever",
           describe(route_), count_ - queued_, queued_),
       "call FreeTensor on each tensor after its last use, or give InitBuffer more buffers");
}

Buffer* Queue::checked_buffer(const LocalView& tensor, const char* api) const {
  Buffer* buffer = tensor.buffer;
  if (buffer == nullptr || buffer->state == State::fixed) {
    stop(
        Kind::queue_misuse, fmt::format("{} is given a tensor that came from no queue", api),
        "pass a tensor from this queue's AllocTensor or DeQue; order other memory with SetFlag and WaitFlag");
  }
  if (buffer < buffers_ || buffer >= buffers_ + count_) {
    error(Kind::queue_misuse,
          fmt::format("{} on this {} is given another queue's tensor, a {} buffer at UB {:#x}", api,
                      describe(route_), name(tensor.position), buffer->offset),
          "use the queue that allocated the tensor");
  }
  return buffer;
}

void Queue::enqueue(const LocalView& tensor, Route route) {
  Buffer& buffer = *checked_buffer(tensor, "EnQue");
  if (buffer.state != State::held) {
    stop(Kind::queue_misuse, buffer.state == State::free ? "EnQue is given a tensor that has been freed"
                                                         : "EnQue is given a tensor that is already queued");
  }
  if (queued_ == depth_ && depth_ != 0) {
    stop(Kind::queue_misuse, fmt::format("EnQue on a full {}: its depth is {}", describe(route_), depth_),
         "call DeQue first, or raise the depth to the number of EnQue calls in a row");
  }
  Buffer** link = &oldest_;
  while (*link != nullptr) link = &(*link)->next_queued;
  *link = &buffer;
  buffer.next_queued = nullptr;
  buffer.state = State::queued;
  ++queued_;
  signal(buffer, forward(route), "EnQue");
}

LocalView Queue::dequeue(const LocalView* tensor, Route route) {
  Buffer** link = &oldest_;
  while (tensor != nullptr && *link != nullptr && *link != tensor->buffer) link = &(*link)->next_queued;
  if (*link == nullptr) {
    stop(Kind::queue_misuse,
         fmt::format("DeQue {} {}", queued_ == 0 ? "on an empty" : "of a tensor that is not in this",
                     describe(route_)),
         "each DeQue needs an earlier EnQue on the same queue");
  }
  Buffer& buffer = **link;
  *link = buffer.next_queued;
  buffer.state = State::held;
  --queued_;
  const Channel channel = forward(route);
  if (channel.from != buffer.event_from || channel.to != buffer.event_to) {
    error(Kind::queue_misuse,
          fmt::format("DeQue waits for {}, but the tensor's EnQue set {}", name(channel),
                      name(Channel{buffer.event_from, buffer.event_to})),
          "give DeQue the same two positions as its EnQue");
  }
  await(buffer, "DeQue");
  return view_of(buffer);
}

void Queue::free(const LocalView& tensor) {
  Buffer& buffer = *checked_buffer(tensor, "FreeTensor");
  if (buffer.state == State::free) {
    return error(Kind::queue_misuse, "FreeTensor is given a tensor that has already been freed");
  }
  if (buffer.state == State::queued) {
    stop(Kind::queue_misuse, "FreeTensor is given a tensor that is still queued", "call DeQue first");
  }
  buffer.state = State::free;
  const Channel channel = forward(route_);
  signal(buffer, {channel.to, channel.from}, "FreeTensor");
}

void Queue::free_all_events() {
  for (Buffer& buffer : std::span(buffers_, count_)) {
    if (buffer.state == State::free) await(buffer, "FreeAllEvent");
  }
}

bool Queue::has_idle_buffer() const {
  return std::any_of(buffers_, buffers_ + count_,
                     [](const Buffer& buffer) { return buffer.state == State::free; });
}

// Kernels often take a tensor from a TBuf that only some paths set up, so only its use is an error.
LocalView Queue::whole() const { return count_ == 0 ? LocalView{} : view_of(*buffers_); }

LocalView Queue::part(std::uint64_t bytes, std::uint32_t offset) const {
  LocalView view = whole();
  if (count_ == 0) return view;
  if (offset + bytes > view.bytes) {
    warn(Kind::out_of_bounds,
         fmt::format("this tensor would end at byte {} of a TBuf that has {}", offset + bytes, view.bytes),
         "Get and GetWithOffset take a count of elements, and InitBuffer a count of bytes");
  }
  view.place = view.place + offset;
  view.bytes = static_cast<std::uint32_t>(bytes);
  return view;
}

}  // namespace ascsim::api
