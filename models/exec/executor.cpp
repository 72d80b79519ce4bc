#include "models/exec/executor.h"

#include <algorithm>
#include <span>
#include <utility>

#include "models/memory/gm_space.h"

namespace ascsim {

Executor::Executor(const sc_core::sc_module_name& name, RunContext& context, const Place& place)
    : sc_module(name), memories("memories"), context_(context), place_(place) {}

void Executor::end_of_elaboration() {
  local_[Space::ub] = others_[Space::ub].owner != nullptr ? others_[Space::ub].owner->own_bytes(Space::ub)
                                                          : own_bytes(Space::ub);
  memory_ = {.ub = local_[Space::ub],
             .ub_bytes = context_.spec.ub.bytes,
             .results = &results_,
             .undefined_byte = LocalMemory::kFreshByte,
             .local = &local_};
}

std::uint8_t* Executor::own_bytes(Space space) {
  for (int i = 0; i < memories.size(); ++i) {
    if (memories[i]->space() == space) return memories[i]->bytes().data();
  }
  return nullptr;
}

void Executor::begin_block() {
  // A chip that runs no cube code never maps those memories.
  for (std::size_t i = 0; i < kMaxSpaces && context_.launch.mix.cubes != 0; ++i) {
    const auto [owner, theirs] = others_.items[i];
    local_.items[i] = owner != nullptr ? owner->own_bytes(theirs) : own_bytes(static_cast<Space>(i));
  }
  // A launch that failed leaves these behind.
  in_flight_.clear();
  overwritten_.clear();
  memory().forget();
  for (int i = 0; i < memories.size(); ++i) memories[i]->refresh(written_end_[memories[i]->space()]);
  written_end_ = {};
  results_ = {};
}

Executor::Bytes Executor::copy_of(Space space, Range range) const {
  if (std::uint8_t* data = local_[space]) return {data + range.begin, {data + range.begin, data + range.end}};
  const auto* allocation = context_.environment.gm->allocation_near(range.begin);
  if (allocation == nullptr || !allocation->open || !allocation->with_padding().covers(range)) return {};
  return {allocation->at(range.begin), {allocation->at(range.begin), allocation->at(range.end)}};
}

void Executor::start(const Step& step) {
  InFlight& flight = in_flight_.emplace_back();
  flight = {&step, {{UINT64_MAX, 0}, {UINT64_MAX, 0}}};
  for (const isa::Access& access : step.instruction->footprint()) {
    if (access.mode != Mode::read) continue;
    Range& reads = flight.reads[access.space == Space::gm];
    reads = {std::min(reads.begin, access.region.offset), std::max(reads.end, access.end)};
  }
}

void Executor::keep_old_bytes(const Step& reader, const isa::Access& write) {
  if (reader.start >= context_.now()) return;
  const bool disturbed = std::ranges::any_of(reader.instruction->footprint(), [&](const isa::Access& read) {
    return read.mode == Mode::read && read.space == write.space && common_bytes(read.region, write.region);
  });
  if (!disturbed) return;
  context_.backlog.settle();
  write.region.for_each_run([&](Range run) { overwritten_.push_back({&reader, copy_of(write.space, run)}); });
}

void Executor::complete(const Step& step) {
  InFlight* flight = in_flight_.data();
  while (flight->step != &step) ++flight;
  *flight = in_flight_.back();
  in_flight_.pop_back();
  const isa::Instruction& instruction = *step.instruction;
  for (const isa::Access& access : instruction.footprint()) {
    if (access.mode != Mode::read) before_write(access);
  }
  if (instruction.is_simt()) return;
  if (instruction.uses_cube_memory()) {
    complete_for_cube(step);
    if (context_.timing_only) return;
  }

  if (context_.audits && instruction.gm_bytes() != 0)
    context_.audit.note(instruction, place_.core, memory_.ub, context_.backlog);
  const bool watched = context_.observer.watches(place_, step);
  if (!overwritten_.empty()) {
    execute_on_old_bytes(step, watched);
  } else if (watched || instruction.depends_on_data()) {
    execute(step, watched);
  } else if (!context_.backlog.add(instruction, place_.core, memory_.ub)) {
    instruction.execute(memory());
  }
  if (!instruction.stores_gm()) return;
  if (context_.audits && step.pipe == Pipe::fix) context_.audit.scan_stored(instruction);
  context_.gm_written.notify();
}

void Executor::complete_for_cube(const Step& step) {
  for (isa::Access access : step.instruction->footprint()) {
    const auto [owner, theirs] = others_[access.space];
    access.space = theirs;
    if (owner != nullptr && access.mode != Mode::read) owner->before_write(access);
  }
  if (context_.timing_only)
    std::erase_if(overwritten_, [&](const Overwritten& each) { return each.reader == &step; });
}

void Executor::execute(const Step& step, bool watched) {
  isa::Memory& view = memory();
  isa::Instruction& instruction = *step.instruction;
  if (watched) context_.observer.before_execute(place_, step, view);
  instruction.execute(view);
  if (std::ranges::any_of(instruction.footprint(), &isa::Access::bound)) instruction.refine(view.touched);
  if (watched) context_.observer.after_execute(place_, step, view);
  if (!view.fault.empty()) report_fault(step);
  view.forget();
}

void Executor::report_fault(const Step& step) {
  const void* const caller = memory_.fault_caller;
  report({.kind = memory_.fault_kind,
          .site = caller != nullptr ? site_within(step.site, caller) : step.site,
          .message = (caller != nullptr ? "this call" : describe(step)) + " " + memory_.fault,
          .fix = "check the address and any offsets or indices"});
}

void Executor::execute_on_old_bytes(const Step& step, bool watched) {
  const std::span own(std::stable_partition(overwritten_.begin(), overwritten_.end(),
                                            [&](const Overwritten& each) { return each.reader != &step; }),
                      overwritten_.end());
  if (own.empty()) return execute(step, watched);

  context_.backlog.settle();
  const auto put = [](const Bytes& bytes) { std::ranges::copy(bytes.values, bytes.place); };
  // Puts the old bytes back for a moment. Afterwards memory holds the newest, with its own results on top.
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
