#include "models/memory/unified_buffer.h"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <span>
#include <system_error>
#include <utility>

#include "models/events/finding.h"
#include "models/memory/address_space.h"
#include "models/memory/gm_space.h"

namespace ascsim {
namespace {

/// UB starts on a multiple of 4 GiB, so that a kernel which narrows an address to 32 bits gets its offset.
/// With more between two cores, no 32-bit index leads from one to the other.
constexpr std::uint64_t kSpacing = 1ULL << 36;

std::uint8_t* map_ub(std::uint64_t bytes) {
  for (std::uintptr_t address = isa::kUbWindow + kSpacing; address < isa::kGmWindow; address += kSpacing) {
    if (std::uint8_t* mapped = isa::map_zeros(address, bytes)) return mapped;
    if (errno != EEXIST) break;
  }
  throw std::system_error(errno, std::generic_category(), "cannot map the UB of another core");
}

}  // namespace

UnifiedBuffer::UnifiedBuffer(const sc_core::sc_module_name& name, RunContext& context, const Place& place)
    : sc_module(name), context_(context), place_(place), data_(map_ub(context.spec.ub.bytes)) {
  memory_ = {data_, context.spec.ub.bytes, &results_, kFreshByte};
}

UnifiedBuffer::~UnifiedBuffer() { munmap(data_, memory_.ub_bytes); }

void UnifiedBuffer::begin_block() {
  context_.backlog.settle();
  const std::uint64_t bytes = context_.spec.ub.bytes;
  if (!used_) madvise(data_, bytes, MADV_POPULATE_WRITE);  // quicker than a fault for each page
  std::memset(data_, kFreshByte, std::exchange(used_, true) ? std::min(written_end_, bytes) : bytes);
  written_end_ = 0;
  results_ = {};
}

UnifiedBuffer::Bytes UnifiedBuffer::copy_of(Space space, Range range) const {
  if (space == Space::ub) return {data_ + range.begin, {data_ + range.begin, data_ + range.end}};
  const auto* allocation = isa::GmSpace::instance().allocation_near(range.begin);
  if (allocation == nullptr || !allocation->open || !allocation->with_padding().covers(range)) return {};
  return {allocation->at(range.begin), {allocation->at(range.begin), allocation->at(range.end)}};
}

void UnifiedBuffer::start(const Step& step) {
  InFlight& flight = in_flight_.emplace_back();
  flight = {&step, {{UINT64_MAX, 0}, {UINT64_MAX, 0}}};
  for (const isa::Access& access : step.instruction->footprint()) {
    if (access.mode != Mode::read) continue;
    Range& reads = flight.reads[static_cast<int>(access.space)];
    reads = {std::min(reads.begin, access.region.offset), std::max(reads.end, access.end)};
  }
}

void UnifiedBuffer::keep_old_bytes(const Step& reader, const isa::Access& write) {
  if (reader.start >= context_.now()) return;
  const bool disturbed = std::ranges::any_of(reader.instruction->footprint(), [&](const isa::Access& read) {
    return read.mode == Mode::read && read.space == write.space && common_bytes(read.region, write.region);
  });
  if (!disturbed) return;
  context_.backlog.settle();
  write.region.for_each_run([&](Range run) { overwritten_.push_back({&reader, copy_of(write.space, run)}); });
}

void UnifiedBuffer::complete(const Step& step) {
  InFlight* flight = in_flight_.data();
  while (flight->step != &step) ++flight;
  *flight = in_flight_.back();
  in_flight_.pop_back();
  const isa::Instruction& instruction = *step.instruction;
  for (const isa::Access& access : instruction.footprint()) {
    if (access.mode != Mode::read) before_write(access);
  }

  const bool watched = context_.observer.watches(place_, step);
  if (!overwritten_.empty()) {
    execute_on_old_bytes(step, watched);
  } else if (watched || instruction.depends_on_data()) {
    execute(step, watched);
  } else if (!context_.backlog.add(instruction, place_.core, data_)) {
    instruction.execute(memory());
  }
}

void UnifiedBuffer::execute(const Step& step, bool watched) {
  isa::Memory& view = memory();
  isa::Instruction& instruction = *step.instruction;
  if (watched) context_.observer.before_execute(place_, step, view);
  instruction.execute(view);
  if (std::ranges::any_of(instruction.footprint(), &isa::Access::bound)) instruction.refine(view.touched);
  if (watched) context_.observer.after_execute(place_, step, view);
  if (!view.fault.empty()) report_fault(step);
  view.forget();
}

void UnifiedBuffer::report_fault(const Step& step) {
  const void* const caller = memory_.fault_caller;
  FaultSink::active->report(
      {.kind = memory_.fault_kind,
       .site = caller != nullptr ? site_within(step.site, caller) : step.site,
       .message = (caller != nullptr ? "this call" : describe(step)) + " " + memory_.fault,
       .fix = "check the address and any offsets or indices"});
}

void UnifiedBuffer::execute_on_old_bytes(const Step& step, bool watched) {
  const std::span own(std::stable_partition(overwritten_.begin(), overwritten_.end(),
                                            [&](const Overwritten& each) { return each.reader != &step; }),
                      overwritten_.end());
  if (own.empty()) return execute(step, watched);

  context_.backlog.settle();
  const auto put = [](const Bytes& bytes) { std::ranges::copy(bytes.values, bytes.place); };
  std::vector<Bytes> newest;
  for (const auto& [reader, old] : own)
    newest.push_back({old.place, {old.place, old.place + old.values.size()}});
  for (auto each = own.end(); each != own.begin();) put((--each)->old);
  overwritten_.resize(overwritten_.size() - own.size());
  execute(step, watched);
  for (const isa::Access& access : step.instruction->footprint()) {
    if (access.mode == Mode::read) continue;
    access.region.for_each_run([&](Range run) { newest.push_back(copy_of(access.space, run)); });
  }
  std::ranges::for_each(newest, put);
}

}  // namespace ascsim
