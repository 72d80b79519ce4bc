#include "models/isa/vf_execution.h"

#include <algorithm>
#include <cstring>

#include "models/isa/vector_function.h"

namespace ascsim::isa {

void VfExecution::restart() {
  free_.clear();
  for (Slot& slot : slots_) free_.push_back(slot.bytes);
  next_ = 0;
  landing_count_ = 0;
}

std::uint8_t* VfExecution::take_slot() {
  if (free_.empty()) return slots_.emplace_back().bytes;
  std::uint8_t* slot = free_.back();
  free_.pop_back();
  return slot;
}

void VfExecution::release(std::uint32_t value) {
  if (slot_of_[value] == never_written_.bytes) return;
  free_.push_back(slot_of_[value]);
  slot_of_[value] = never_written_.bytes;
}

[[gnu::flatten]] void VfExecution::run(const VectorFunction& function, Memory& memory, bool complete) {
  const std::vector<RegisterOp>& ops = function.ops();
  memory_ = &memory;
  may_reload_ = function.may_reload();
  std::memset(never_written_.bytes, memory.undefined_byte, kVectorBytes);
  slot_of_.resize(std::max(slot_of_.size(), ops.size() * kMaxResults + 1));
  slot_of_[0] = never_written_.bytes;

  Operands operands{{}, {}, *this};
  for (; next_ < ops.size(); ++next_) {
    const RegisterOp& op = ops[next_];
    if (op.kernel == nullptr) continue;
    op_ = &op;
    const std::uint32_t first_result = VectorFunction::value_of(next_, 0);
    for (int i = 0; i < op.source_count; ++i) operands.source[i] = slot_of_[op.sources[i]];
    for (int i = 0; i < op.result_count; ++i) operands.result[i] = slot_of_[first_result + i] = take_slot();
    op.kernel(op, operands);
    if (!memory.fault.empty() && memory.fault_caller == nullptr) memory.fault_caller = op.caller;
    if (!complete) continue;
    for (int i = 0; i < op.source_count; ++i) {
      if (function.last_use(op.sources[i]) == next_) release(op.sources[i]);
    }
    for (int i = 0; i < op.result_count; ++i) {
      if (function.last_use(first_result + i) == next_) release(first_result + i);
    }
  }
}

void VfExecution::load(std::uint64_t offset, void* to, std::uint32_t bytes) {
  std::memcpy(to, memory_->touch(Mode::read, offset, bytes, next_), bytes);

  // Stores were applied in program order, so undo those that have not landed when this load issues.
  const Range wanted{offset, offset + bytes};
  const std::uint64_t oldest = landing_count_ - std::min<std::uint64_t>(landing_count_, landings_.size());
  for (std::uint64_t i = landing_count_; i > oldest; --i) {
    const Landing& store = landings_[(i - 1) % landings_.size()];
    if (store.latest <= op_->start) break;
    if (store.time <= op_->start || !store.bytes.overlaps(wanted)) continue;
    if (store.variable == op_->variable) break;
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
    landing.time = op_->end;
    landing.latest = std::max(earlier, op_->end);
    landing.variable = op_->variable;
    std::memcpy(landing.old, place + done, landing.bytes.size());
  }
  std::memcpy(place, from, bytes);
}

}  // namespace ascsim::isa
