#include "models/unified_buffer.h"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>
#include <utility>

#include "models/events/finding.h"
#include "models/isa/gm_space.h"

namespace ascsim {
namespace {

/// UB starts on a multiple of this, so that a kernel which narrows an address to 32 bits gets its offset.
constexpr std::uint64_t kSpan = 1ULL << 32;

}  // namespace

UnifiedBuffer::UnifiedBuffer(const sc_core::sc_module_name& name, RunContext& context, const Place& place)
    : sc_module(name), context_(context), place_(place) {
  auto* const room = static_cast<std::uint8_t*>(
      mmap(nullptr, 2 * kSpan, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  if (room == MAP_FAILED) {
    throw std::system_error(errno, std::generic_category(),
                            "cannot reserve address space for UB (see ulimit -v)");
  }
  const auto address = reinterpret_cast<std::uintptr_t>(room);
  data_ = room + (round_up(address, kSpan) - address);
  munmap(room, data_ - room);
  munmap(data_ + kSpan, room + kSpan - data_);
  mprotect(data_, context.spec.ub.bytes, PROT_READ | PROT_WRITE);
}

UnifiedBuffer::~UnifiedBuffer() { munmap(data_, kSpan); }

void UnifiedBuffer::begin_block() {
  const std::uint64_t bytes = context_.spec.ub.bytes;
  if (!used_) madvise(data_, bytes, MADV_POPULATE_WRITE);  // quicker than a fault for each page
  std::memset(data_, kFreshByte, std::exchange(used_, true) ? std::min(written_end_, bytes) : bytes);
  written_end_ = 0;
  results_ = {};
}

UnifiedBuffer::Bytes UnifiedBuffer::copy_of(Space space, Range range) const {
  std::uint8_t* const place = (space == Space::ub ? data_ : isa::GmSpace::instance().base()) + range.begin;
  return {place, {place, place + range.size()}};
}

void UnifiedBuffer::start(const Step& step) {
  InFlight& flight = in_flight_.emplace_back(InFlight{&step, {{UINT64_MAX, 0}, {UINT64_MAX, 0}}, {}});
  for (const isa::Access& access : step.instruction->footprint()) {
    if (access.mode != Mode::read) continue;
    Range& reads = flight.reads[static_cast<int>(access.space)];
    reads = {std::min(reads.begin, access.region.offset), std::max(reads.end, access.region.hull().end)};
  }
}

void UnifiedBuffer::before_write(Space space, const Region& region) {
  const Range hull = region.hull();
  if (space == Space::ub) written_end_ = std::max(written_end_, hull.end);
  for (InFlight& reader : in_flight_) {
    if (!reader.reads[static_cast<int>(space)].overlaps(hull) || reader.step->start >= context_.now())
      continue;
    const bool disturbed =
        std::ranges::any_of(reader.step->instruction->footprint(), [&](const isa::Access& read) {
          return read.mode == Mode::read && read.space == space && common_bytes(read.region, region);
        });
    if (disturbed) region.for_each_run([&](Range run) { reader.overwritten.push_back(copy_of(space, run)); });
  }
}

void UnifiedBuffer::complete(const Step& step) {
  const auto found = std::ranges::find(in_flight_, &step, &InFlight::step);
  const InFlight flight = std::move(*found);
  in_flight_.erase(found);
  for (const isa::Access& access : step.instruction->footprint()) {
    if (access.mode != Mode::read) before_write(access.space, access.region);
  }
  if (flight.overwritten.empty()) {
    execute(step);
  } else {
    execute_on_old_bytes(flight);
  }
}

void UnifiedBuffer::execute(const Step& step) {
  isa::Memory view = memory();
  isa::Instruction& instruction = *step.instruction;
  context_.observer.before_execute(place_, step, view);
  instruction.execute(view);
  if (std::ranges::any_of(instruction.footprint(), &isa::Access::bound))
    instruction.refine(std::move(view.touched));
  context_.observer.after_execute(place_, step, view);
  if (!view.fault.empty()) {
    const Site site = view.fault_caller != nullptr ? site_within(step.site, view.fault_caller) : step.site;
    FaultSink::active->report(
        {.kind = view.fault_kind,
         .site = site,
         .message = (view.fault_caller != nullptr ? "this call" : describe(step)) + " " + view.fault,
         .fix = "check the address and any offsets or indices"});
  }
}

void UnifiedBuffer::execute_on_old_bytes(const InFlight& reader) {
  const auto put = [](const Bytes& bytes) { std::ranges::copy(bytes.values, bytes.place); };
  std::vector<Bytes> newest;
  for (const Bytes& old : reader.overwritten)
    newest.push_back({old.place, {old.place, old.place + old.values.size()}});
  std::for_each(reader.overwritten.rbegin(), reader.overwritten.rend(), put);
  execute(*reader.step);
  for (const isa::Access& access : reader.step->instruction->footprint()) {
    if (access.mode == Mode::read) continue;
    access.region.for_each_run([&](Range run) { newest.push_back(copy_of(access.space, run)); });
  }
  std::ranges::for_each(newest, put);
}

}  // namespace ascsim
