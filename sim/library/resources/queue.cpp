#include "ascsim/api/queue.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

#include "models/isa/hand_over.h"
#include "models/machine/capabilities.h"
#include "sim/library/matmul/messages.h"
#include "sim/library/resources/resources.h"

namespace ascsim::api {
namespace {

using AscendC::TPosition;
using State = Buffer::State;

constexpr int kTensorsAtAPosition = 8;

const Constraint& kFreeBuffer = constrain({.calls = "AllocTensor",
                                           .rule = "The queue has a free buffer",
                                           .kind = Kind::queue_misuse,
                                           .breach = Breach::stop});
const Constraint& kEightTensors =
    constrain({.calls = "AllocTensor",
               .rule = "The queues of one position have at most eight tensors allocated at once",
               .kind = Kind::non_portable,
               .breach = Breach::warning});
[[maybe_unused]] const Constraint& kInPlaceForms = constrain(
    {.calls = "AllocTensor, DeQue",
     .rule = "The forms that take a tensor need a queue of depth 0, and the others one of a greater depth",
     .breach = Breach::compile_error});
const Constraint& kNeedsDepth =
    constrain({.calls = "VacantInQue, HasTensorInQue, GetTensorCountInQue, HasIdleBuffer, FreeAllEvent",
               .rule = "The depth of the queue is not 0",
               .kind = Kind::queue_misuse});
const Constraint& kLifeCycle = constrain(
    {.calls = "EnQue, DeQue, FreeTensor",
     .rule = "A tensor comes from AllocTensor, is dequeued after each EnQue and not before, and is freed "
             "when it is not queued",
     .kind = Kind::queue_misuse,
     .breach = Breach::stop});
const Constraint& kOwnTensor = constrain({.calls = "EnQue, FreeTensor",
                                          .rule = "A tensor goes back, once, to the queue that allocated it",
                                          .kind = Kind::queue_misuse});
const Constraint& kDepth = constrain({.calls = "EnQue",
                                      .rule = "No more tensors are queued than the depth of the queue",
                                      .kind = Kind::queue_misuse,
                                      .breach = Breach::stop});
const Constraint& kSameRoute = constrain(
    {.calls = "DeQue", .rule = "It names the positions that its EnQue named", .kind = Kind::queue_misuse});
const Constraint& kNamedRoutes =
    constrain({.calls = "EnQue, DeQue",
               .rule = "Positions that are named lead from GM to VECIN or VECOUT, or from one of these to GM",
               .kind = Kind::non_portable,
               .breach = Breach::warning});
const Constraint& kDeclaredRoutes =
    constrain({.calls = "TQue, TQueBind",
               .rule = "A queue in UB leads from GM to VECIN, from VECOUT to GM, or from VECIN to VECOUT",
               .kind = Kind::non_portable,
               .breach = Breach::warning});
const Constraint& kConfigMatches = constrain(
    {.calls = "TQueConfig, InitBuffer",
     .rule = "A bufferLen other than 0 equals the length that InitBuffer is given, and bufferNumber is not"
             " above its count",
     .kind = Kind::queue_misuse});
const Constraint& kConfigCovers =
    constrain({.calls = "TQueConfig, InitBuffer",
               .rule = "A bufferNumber other than 0 is not below the count that InitBuffer is given",
               .kind = Kind::non_portable,
               .breach = Breach::warning});
const Constraint& kNoConversion = constrain({.calls = "TQue, TQueConfig",
                                             .rule = "A queue in UB converts neither from ND to NZ nor back",
                                             .kind = Kind::unsupported});
const Constraint& kOwnIndex =
    constrain({.calls = "InitBufHandle",
               .rule = "The index is below the count that InitStartBufHandle was given",
               .breach = Breach::stop});
const Constraint& kOneTemporary =
    constrain({.calls = "TBuf", .rule = "It has one buffer", .kind = Kind::queue_misuse});
const Constraint& kNeverQueued = constrain({.calls = "TBuf",
                                            .rule = "Its tensor is not enqueued or dequeued",
                                            .kind = Kind::non_portable,
                                            .breach = Breach::warning});
const Constraint& kWithinTemporary = constrain({.calls = "TBuf::Get, TBuf::GetWithOffset",
                                                .rule = "The tensor ends within the TBuf",
                                                .kind = Kind::out_of_bounds,
                                                .breach = Breach::warning});
const Constraint& kAlignedPart = constrain({.calls = "TBuf::GetWithOffset",
                                            .rule = "The offset is a multiple of 32 bytes",
                                            .kind = Kind::misaligned});

bool is_for_vectors(Route route) {
  const auto suits = [](TPosition end) {
    return end == TPosition::GM || (end >= TPosition::VECIN && end <= TPosition::VECCALC);
  };
  return suits(route.from) && suits(route.to);
}

bool leaves_core(Route route) { return route.to == TPosition::GM || route.to == TPosition::CO2; }

Channel forward_for_cube(Route route) {
  if (route.from == TPosition::CO1) return {Pipe::m, Pipe::fix};
  if (leaves_core(route)) return {Pipe::mte2, Pipe::mte3};
  if (route.to == TPosition::C2PIPE2GM) return {Pipe::mte1, Pipe::fix};
  if (space_of(route.to, "a queue") != Space::l1) return {Pipe::mte1, Pipe::m};
  return {route.from >= TPosition::VECIN && route.from <= TPosition::VECCALC ? Pipe::mte3 : Pipe::mte2,
          Pipe::mte1};
}

/// The flag that EnQue sets; FreeTensor sets the reverse one.
Channel forward(Route route) {
  if (!is_for_vectors(route)) [[unlikely]]
    return forward_for_cube(route);
  if (route.from == TPosition::GM) return {Pipe::mte2, Pipe::v};
  if (route.to == TPosition::GM) return {Pipe::v, Pipe::mte3};
  // Undocumented, but published kernels name these after a load and before a store.
  if (route.from == TPosition::VECIN && route.to == TPosition::VECCALC) return {Pipe::mte2, Pipe::v};
  if (route.from == TPosition::VECCALC && route.to == TPosition::VECOUT) return {Pipe::v, Pipe::mte3};
  return {Pipe::mte2, Pipe::mte3};
}

TPosition position_of(Route route) { return leaves_core(route) ? route.from : route.to; }

std::string describe(Route route) {
  if (route.from == TPosition::GM || route.to == TPosition::GM || route.from == route.to ||
      !is_for_vectors(route)) {
    return fmt::format("{} queue", name(position_of(route)));
  }
  return fmt::format("{}-to-{} queue", name(route.from), name(route.to));
}

std::uint8_t& tensors_out(Resources& block, TPosition position) {
  return block.tensors_out[static_cast<int>(position)];
}

[[gnu::cold, gnu::noinline]] void report_many_tensors(Route route) {
  breach(
      kEightTensors,
      fmt::format("AllocTensor makes more than {} tensors in use at {}, which has only that many event IDs",
                  kTensorsAtAPosition, name(position_of(route))));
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
  buffer.event_from = channel.from;
  buffer.event_to = channel.to;
  if (isa::core().mix.is_mixed() && !is_of_this_core(channel)) return;
  if (resources().ids(channel).all_taken() && !capabilities(isa::core().arch).queues_limited_by_events) {
    // Waiting at once orders at least what waiting later would.
    return isa::hand_over(channel.from, channel.to, [&](const isa::Sync& sync) { issue_as(api, sync); });
  }
  const int id = free_event_id(channel, api);
  resources().ids(channel).of_queues |= 1U << id;
  buffer.event_id = static_cast<std::int8_t>(id);
  issue_as(api, isa::Sync::set_flag(channel.from, channel.to, id));
}

void await(Buffer& buffer, const char* api) {
  if (buffer.event_id < 0) return;
  const int id = std::exchange(buffer.event_id, -1);
  resources().ids({buffer.event_from, buffer.event_to}).of_queues &= ~(1U << id);
  issue_as(api, isa::Sync::wait_flag(buffer.event_from, buffer.event_to, id));
}

void check_route(const char* api, Route route) {
  const TPosition end = route.from == TPosition::GM ? route.to : route.from;
  const bool meets_gm = route.from == TPosition::GM || route.to == TPosition::GM;
  if (meets_gm && (end == TPosition::VECIN || end == TPosition::VECOUT)) return;
  breach(kNamedRoutes, fmt::format("{}<{}, {}> is not documented; ascsim takes it for the event {}", api,
                                   name(route.from), name(route.to), name(forward(route))));
}

void report_in_place(const char* api) {
  breach(kNeedsDepth, fmt::format("{} is called on a queue of depth 0, which works in place", api));
}

void report_queued_temporary(const char* api) {
  breach(kNeverQueued, fmt::format("{} on a TBuf orders nothing", api),
         "use a TQue, or Get with SetFlag and WaitFlag");
}

void Queue::check_declaration(std::uint32_t count) const {
  if (is_temporary()) {
    if (count > 1)
      breach(kOneTemporary,
             fmt::format("a TBuf is given {} buffers, and only its first can be reached", count));
    return;
  }
  if (!is_for_vectors(route_)) return;
  const auto leads = [&](TPosition from, TPosition to) { return route_.from == from && route_.to == to; };
  if (!leads(TPosition::GM, TPosition::VECIN) && !leads(TPosition::VECOUT, TPosition::GM) &&
      !leads(TPosition::VECIN, TPosition::VECOUT)) {
    breach(kDeclaredRoutes,
           fmt::format("a queue from {} to {} is not documented; ascsim gives it the event {}",
                       name(route_.from), name(route_.to), name(forward(route_))));
  }
  if (config_->nd2nz || config_->nz2nd)
    breach(kNoConversion,
           fmt::format("this {} asks for {}", describe(route_), config_->nd2nz ? "nd2nz" : "nz2nd"));
  if (const std::uint32_t declared = config_->bufferNumber; declared != 0 && declared != count) {
    breach(declared < count ? kConfigCovers : kConfigMatches,
           fmt::format("InitBuffer gives {} buffers to a {} whose TQueConfig has a bufferNumber of {}", count,
                       describe(route_), declared));
  }
}

TPosition Queue::position() const { return position_of(route_); }

void Queue::attach(Buffer* first, std::uint32_t count) {
  space_of(position(), "InitBuffer");
  check_declaration(count);
  buffers_ = first;
  count_ = count;
  cursor_ = 0;
  queued_ = 0;
  oldest_ = nullptr;
}

void Queue::place(std::uint32_t index, std::uint32_t offset, std::uint32_t bytes) {
  if (index >= count_)
    breach(kOwnIndex, fmt::format("InitBufHandle: index is {}, but the queue has {} buffers", index, count_));
  if (const std::uint32_t declared = config_->bufferLen;
      declared != 0 && round_up(declared, kBlockBytes) != round_up(bytes, kBlockBytes)) {
    breach(kConfigMatches,
           fmt::format("InitBuffer gives {} bytes each to a {} whose TQueConfig has a bufferLen of {}", bytes,
                       describe(route_), declared));
  }
  const Space space = space_of(position(), "InitBuffer");
  space == Space::ub ? check_placement("InitBuffer", offset, bytes)
                     : check_cube_placement("InitBuffer", space, offset - isa::UbRef::base_of(space), bytes);
  isa::issuer().spend_on(&ScalarSpec::buffer_cycles);
  buffers_[index] = {.offset = offset, .bytes = bytes, .state = is_temporary() ? State::fixed : State::free};
  await_turn(buffers_[index]);
  isa::declare_buffer(offset, bytes);
}

LocalView Queue::view_of(Buffer& buffer) const {
  return {{buffer.offset, buffer.offset, buffer.offset + buffer.bytes},
          buffer.bytes,
          position_of(route_),
          &buffer};
}

LocalView Queue::allocate() {
  isa::issuer().spend_on(&ScalarSpec::queue_cycles);
  for (std::uint32_t tried = 0; tried < count_; ++tried) {
    Buffer& buffer = buffers_[cursor_];
    if (++cursor_ == count_) cursor_ = 0;
    if (buffer.state != State::free) continue;
    buffer.state = State::held;
    Resources& block = resources();
    if (!block.pools.empty()) take_turn(buffer);
    if (++tensors_out(block, position_of(route_)) > kTensorsAtAPosition) report_many_tensors(route_);
    await(buffer, "AllocTensor");
    if (route_.to == TPosition::TSCM) matmul::await_server("AllocTensor");
    return view_of(buffer);
  }
  stop_exhausted();
}

void Queue::stop_exhausted() const {
  if (count_ == 0) {
    breach(kFreeBuffer, fmt::format("AllocTensor on a {} that has no buffers", describe(route_)),
           "call InitBuffer(queue, count, bytes) first, with a count of at least 1");
  }
  breach(kFreeBuffer,
         fmt::format(
             "AllocTensor finds no free buffer in this {} ({} in use, {} queued), so the chip would spin "
             "for ever",
             describe(route_), count_ - queued_, queued_),
         "call FreeTensor on each tensor after its last use, or give InitBuffer more buffers");
  __builtin_unreachable();
}

Buffer* Queue::checked_buffer(const LocalView& tensor, const char* api) const {
  Buffer* buffer = tensor.buffer;
  if (buffer == nullptr || buffer->state == State::fixed || buffer->event_id <= kPoolAtRest) {
    breach(
        kLifeCycle, fmt::format("{} is given a tensor that came from no queue", api),
        "pass a tensor from this queue's AllocTensor or DeQue; order other memory with SetFlag and WaitFlag");
  }
  if (buffer < buffers_ || buffer >= buffers_ + count_) {
    breach(kOwnTensor,
           fmt::format("{} on this {} is given another queue's tensor, a {} buffer at {}", api,
                       describe(route_), name(tensor.position), place_of(*buffer)),
           "use the queue that allocated the tensor");
  }
  return buffer;
}

void Queue::enqueue(const LocalView& tensor, Route route) {
  isa::issuer().spend_on(&ScalarSpec::queue_cycles);
  Buffer& buffer = *checked_buffer(tensor, "EnQue");
  if (buffer.state != State::held) {
    breach(kLifeCycle, buffer.state == State::free ? "EnQue is given a tensor that has been freed"
                                                   : "EnQue is given a tensor that is already queued");
  }
  if (queued_ == depth_ && depth_ != 0) {
    breach(kDepth, fmt::format("EnQue on a full {}: its depth is {}", describe(route_), depth_),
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
  isa::issuer().spend_on(&ScalarSpec::queue_cycles);
  Buffer** link = &oldest_;
  while (tensor != nullptr && *link != nullptr && *link != tensor->buffer) link = &(*link)->next_queued;
  if (*link == nullptr) {
    breach(kLifeCycle,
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
    breach(kSameRoute,
           fmt::format("DeQue waits for {}, but the tensor's EnQue set {}", name(channel),
                       name(Channel{buffer.event_from, buffer.event_to})),
           "give DeQue the same two positions as its EnQue");
  }
  await(buffer, "DeQue");
  return view_of(buffer);
}

void Queue::free(const LocalView& tensor) {
  isa::issuer().spend_on(&ScalarSpec::queue_cycles);
  Buffer& buffer = *checked_buffer(tensor, "FreeTensor");
  if (buffer.state == State::free) {
    return breach(kOwnTensor, "FreeTensor is given a tensor that has already been freed");
  }
  if (buffer.state == State::queued) {
    breach(kLifeCycle, "FreeTensor is given a tensor that is still queued", "call DeQue first");
  }
  buffer.state = State::free;
  std::uint8_t& out = tensors_out(resources(), tensor.position);
  if (out != 0) --out;  // Reset clears the counts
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
    breach(kWithinTemporary,
           fmt::format("this tensor would end at byte {} of a TBuf that has {}", offset + bytes, view.bytes),
           "Get and GetWithOffset take a count of elements, and InitBuffer a count of bytes");
  }
  if (offset % kBlockBytes != 0)
    breach(kAlignedPart,
           fmt::format("GetWithOffset: bufOffset is {}, which is not a multiple of {}", offset, kBlockBytes));
  view.place = view.place + offset;
  view.bytes = static_cast<std::uint32_t>(bytes);
  return view;
}

}  // namespace ascsim::api
