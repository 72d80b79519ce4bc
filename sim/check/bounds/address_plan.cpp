#include "sim/check/bounds/address_plan.h"

#include <algorithm>
#include <utility>

namespace ascsim::check {
namespace {

/// Names each access and loop of a recording by its position in a trip, which tells apart even the calls of
/// one helper.
class SourceOrder {
 public:
  struct Slot {
    const void* caller = nullptr;
    std::optional<std::uint32_t> last_op;
    PointerWalk walk;
    std::vector<Slot> body;
  };

  void follow(const isa::LoopMark& mark) {
    switch (mark.kind) {
      case isa::LoopMark::Kind::begin: loops_.push_back({&next(mark.caller).body, 0, mark.op}); break;
      case isa::LoopMark::Kind::trip: loops_.back() = {loops_.back().slots, 0, mark.op}; break;
      case isa::LoopMark::Kind::end: loops_.pop_back(); break;
    }
  }

  Slot& next(const void* caller) {
    Loop& loop = loops_.back();
    if (loop.position == loop.slots->size()) loop.slots->emplace_back();
    Slot& slot = (*loop.slots)[loop.position++];
    if (slot.caller != caller) slot = {.caller = caller};
    return slot;
  }

  /// The depth of the outermost loop that has begun a trip since `op`.
  std::uint64_t level_since(std::uint32_t op) const {
    return std::ranges::find_if(loops_, [&](const Loop& loop) { return loop.trip_op > op; }) - loops_.begin();
  }

 private:
  struct Loop {
    std::vector<Slot>* slots;
    std::size_t position;
    std::uint32_t trip_op;
  };

  std::vector<Slot> outermost_;
  std::vector<Loop> loops_{{&outermost_, 0, 0}};
};

/// Gives each access, in program order, what was claimed for it.
class Claims {
 public:
  explicit Claims(const Origins& origins) : origins_(origins), all_(origins.in_function()) {}

  std::optional<Origins::Known> of(std::uint32_t number, const isa::RegisterOp& op, Range bytes) {
    for (; next_ < all_.size() && all_[next_].op <= number; ++next_) {
      if (all_[next_].bytes != 0) {
        elements_.add() = all_[next_];
      } else {
        operand_ = all_[next_].home;
        caller_ = nullptr;
      }
    }
    const isa::MemClass kind = isa::access_class(op);
    if (kind == isa::MemClass::scalar_load || kind == isa::MemClass::scalar_store)
      return origins_.weigh(
          elements_.take(bytes, kind == isa::MemClass::scalar_load ? Mode::read : Mode::write), bytes);
    // One call may make several accesses.
    if (caller_ != nullptr && caller_ != op.caller) operand_ = {};
    caller_ = op.caller;
    return origins_.weigh(operand_, bytes);
  }

 private:
  const Origins& origins_;
  const std::vector<Origins::Claim>& all_;
  std::size_t next_ = 0;
  Origins::RecentClaims elements_;
  Origins::Home operand_{};
  const void* caller_ = nullptr;  // of the call that `operand_` was given to; null before its first access
};

}  // namespace

AddressPlan::AddressPlan(const isa::VectorFunction& function, const Origins& origins) {
  SourceOrder order;
  Claims claims(origins);
  auto mark = function.marks().begin();
  for (std::uint32_t number = 0; number < function.ops().size(); ++number) {
    const isa::RegisterOp& op = function.ops()[number];
    if (isa::access_class(op) == isa::MemClass{}) continue;
    for (; mark != function.marks().end() && mark->op <= number; ++mark) order.follow(*mark);
    SourceOrder::Slot& slot = order.next(op.caller);
    const Range bytes{op.address, op.address + std::max<std::uint64_t>(op.ub_bytes, 1)};
    const std::optional<Origins::Known> known = claims.of(number, op, bytes);
    const bool has_left = known && !known->home.covers(bytes);
    if (has_left) suspects.push_back({number, known->home});
    if (known && !known->inferred) continue;

    if (!slot.last_op) first_ops.push_back(number);
    const std::uint64_t level = order.level_since(std::exchange(slot.last_op, number).value_or(number));
    const bool inside = slot.walk.step(origins.targets, op.address, level) == PointerWalk::Verdict::inside;
    const Range home = slot.walk.home();
    if (!has_left && home.size() != 0 && (!inside || bytes.end > home.end))
      suspects.push_back({number, home});
  }
}

}  // namespace ascsim::check
