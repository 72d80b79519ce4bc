#include "models/vf/execution.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "models/isa/reg/masked_call.h"
#include "models/vf/rules.h"
#include "models/vf/vector_function.h"

namespace ascsim::isa {
namespace {

/// Longer programs are not shared, and so seldom run again.
constexpr std::uint32_t kLargestPlanned = 1 << 14;

}  // namespace

VfExecution& VfExecution::shared() {
  static auto* const execution = new VfExecution;
  return *execution;
}

void VfExecution::restart(std::span<const SpoiledLoad> spoiled) {
  spoiled_ = spoiled;
  free_.clear();
  for (Slot& slot : slots_) free_.push_back(slot.bytes);
  next_ = 0;
  holds_.clear();
  landing_count_ = 0;
}

std::uint8_t* VfExecution::take_slot() {
  if (free_.empty()) return slots_.emplace_back().bytes;
  std::uint8_t* slot = free_.back();
  free_.pop_back();
  return slot;
}

void VfExecution::assign_slots(VfProgram& program, bool complete) {
  std::vector<std::uint8_t*>& slots = program.slots;
  slots.resize(program.ops.size() * kMaxResults + 1, never_written_.bytes);
  for (std::uint32_t number = next_; number < program.ops.size(); ++number) {
    const RegisterOp& op = program.ops[number];
    if (op.kernel == nullptr) continue;
    const std::uint32_t first_result = VectorFunction::value_of(number, 0);
    for (int i = 0; i < op.result_count; ++i) slots[first_result + i] = take_slot();
    if (!complete) continue;
    const auto release = [&](std::uint32_t value) {
      if (program.last_use[value] == number && slots[value] != never_written_.bytes)
        free_.push_back(slots[value]);
    };
    for (const std::uint32_t* source = op.sources; source != op.sources + op.source_count; ++source) {
      if (std::find(op.sources, source, *source) == source) release(*source);
    }
    for (int i = 0; i < op.result_count; ++i) release(first_result + i);
  }
}

[[gnu::always_inline]] inline Operands VfExecution::operands_of(std::uint32_t number) {
  Operands operands{{}, {}, *this};
  std::uint8_t* const* const slots = program_->slots.data();
  const RegisterOp& op = program_->ops[number];
  // Unused operands too, which is quicker than counting.
#pragma GCC unroll 6
  for (int i = 0; i < kMaxSources; ++i) operands.source[i] = slots[op.sources[i]];
  for (int i = 0; i < kMaxResults; ++i) operands.result[i] = slots[VectorFunction::value_of(number, i)];
  return operands;
}

[[gnu::always_inline]] inline void VfExecution::execute(std::uint32_t number) {
  const RegisterOp& op = program_->ops[number];
  if (op.kernel == nullptr) return;
  next_ = number;
  op.kernel(op, operands_of(number));
  if (!memory_->fault.empty() && memory_->fault_caller == nullptr) memory_->fault_caller = op.caller;
}

void VfExecution::run(const VectorFunction& function, Memory& memory, bool complete) {
  VfProgram& program = function.program();
  const auto count = static_cast<std::uint32_t>(program.ops.size());
  function_ = &function;
  program_ = &program;
  memory_ = &memory;
  may_reload_ = function.may_reload();
  std::memset(never_written_.bytes, memory.undefined_byte, kVectorBytes);

  const bool first_time = program.slots.size() <= program.ops.size() * kMaxResults;
  if (first_time) assign_slots(program, complete);
  if (first_time || function.interrupted() || count > kLargestPlanned) {
    for (std::uint32_t number = next_; number < count; ++number) execute(number);
  } else {
    for (auto number = static_cast<std::uint32_t>(program.calls.size()); number < count; ++number)
      program.calls.push_back(reg::as_masked_call(program, program.ops[number], operands_of(number)));
    const MaskedCall* call = program.calls.data();
    for (std::uint32_t number = 0; number < count; ++number, ++call)
      call->kernel != nullptr ? reg::run(*call) : execute(number);
  }
  next_ = count;
  if (!complete || memory.rehearsal) return;
  for (const Hold& hold : holds_) {
    if (function.last_use(VectorFunction::value_of(hold.op, 0)) == hold.op)
      function.note(unended_stream(program.ops[hold.op], hold.bytes));
  }
}

void VfExecution::breach(const Constraint& constraint, std::string message) {
  if (!memory_->rehearsal) function_->note({&constraint, program_->ops[next_].caller, std::move(message)});
}

void VfExecution::load(std::uint64_t offset, void* to, std::uint32_t bytes) {
  std::memcpy(to, memory_->touch(Mode::read, offset, bytes, next_), bytes);
  while (!spoiled_.empty() && spoiled_.front().op < next_) spoiled_ = spoiled_.subspan(1);
  for (std::uint32_t i = 0; !spoiled_.empty() && spoiled_.front().op == next_ && i < bytes; ++i) {
    if (!spoiled_.front().kept.covers({offset + i, offset + i + 1}))
      static_cast<std::uint8_t*>(to)[i] = spoiled_.front().garbage;
  }
  if (landing_count_ == 0) return;

  // Stores were applied in program order, so undo those that have not landed when this load issues.
  const std::uint32_t issued = program_->span(next_).start;
  const Range wanted{offset, offset + bytes};
  const std::uint64_t oldest = landing_count_ - std::min<std::uint64_t>(landing_count_, landings_.size());
  for (std::uint64_t i = landing_count_; i > oldest; --i) {
    const Landing& store = landings_[(i - 1) % landings_.size()];
    if (store.latest <= issued) break;
    if (store.time <= issued || !store.bytes.overlaps(wanted)) continue;
    if (store.variable == program_->ops[next_].variable) break;
    const Range common{std::max(wanted.begin, store.bytes.begin), std::min(wanted.end, store.bytes.end)};
    std::memcpy(static_cast<std::uint8_t*>(to) + (common.begin - offset),
                store.old + (common.begin - store.bytes.begin), common.size());
  }
}

void VfExecution::store(std::uint64_t offset, const void* from, std::uint32_t bytes) {
  std::uint8_t* place = memory_->touch(Mode::write, offset, bytes, next_);
  for (std::uint32_t done = 0; may_reload_ && done < bytes; done += kVectorBytes) {
    const std::uint32_t earlier =
        landing_count_ == 0 ? 0 : landings_[(landing_count_ - 1) % landings_.size()].latest;
    Landing& landing = landings_[landing_count_++ % landings_.size()];
    landing.bytes = {offset + done, offset + std::min(bytes, done + kVectorBytes)};
    landing.time = program_->span(next_).end;
    landing.latest = std::max(earlier, landing.time);
    landing.variable = program_->ops[next_].variable;
    std::memcpy(landing.old, place + done, landing.bytes.size());
  }
  std::memcpy(place, from, bytes);
}

}  // namespace ascsim::isa
