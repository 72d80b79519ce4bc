#include "sim/check/bounds/address_plan.h"

#include <algorithm>

namespace ascsim::check {
namespace {

/// Gives each access, in program order, what was claimed for it.
class Claims {
 public:
  explicit Claims(const Origins& origins) : origins_(origins), all_(origins.in_function()) {}

  std::optional<Range> of(std::uint32_t number, const isa::RegisterOp& op, Range bytes) {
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
      return origins_.weigh(elements_.take(bytes), bytes);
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

Range reach_of(const isa::RegisterOp& op) {
  return {op.address, op.address + std::max<std::uint64_t>(op.ub_bytes, 1)};
}

AddressPlan::AddressPlan(const isa::VectorFunction& function, const Origins& origins) {
  Claims claims(origins);
  for (std::uint32_t number = 0; number < function.ops().size(); ++number) {
    const isa::RegisterOp& op = function.ops()[number];
    if (isa::access_class(op) == isa::MemClass{}) continue;
    digest = fold(digest, op.address);
    const std::optional<Range> home = claims.of(number, op, reach_of(op));
    if (!home) homeless.push_back(number);
    if (home && !home->covers(reach_of(op))) suspects.push_back({number, *home});
  }
}

}  // namespace ascsim::check
