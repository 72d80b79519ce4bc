#include "sim/library/math/formula.h"

#include <algorithm>

namespace ascsim::formula {
namespace {

using compose::Tile;
using Step = Formula::Step;

std::uint32_t width_of(DType type) { return type == DType::none ? 1 : bits_of(type); }

/// An instruction that has a form for two tensors, and for most types one that takes a scalar.
Value commuting(Arithmetic on_tensors, Arithmetic with_scalar, const Value& a, const Value& b) {
  if (a.is_constant()) return commuting(on_tensors, with_scalar, b, a);
  if (b.is_constant() && with_scalar != on_tensors && a.type != DType::u16 && a.type != DType::u32)
    return apply(with_scalar, a, b);
  return apply(on_tensors, a, a.formula->lanes(b, a.type));
}

Condition compare(const Value& a, Relation relation, const Value& b) {
  return {a.formula->add({Step::compare, DType::none, {a, b}, static_cast<int>(relation)})};
}

/// dav-2201 has logic on 16-bit lanes alone.
Tile for_instruction(Arithmetic instruction, const Tile& tile) {
  const bool is_logic = instruction == Arithmetic::bit_and || instruction == Arithmetic::bit_or ||
                        instruction == Arithmetic::bit_not;
  return is_logic && size_of(tile.type) > 1 ? tile.as(DType::u16) : tile;
}

void issue(const Formula::Node& node, const Tile& dst, const compose::Operand (&operands)[3]) {
  const auto instruction = static_cast<Arithmetic>(node.detail);
  const Tile& a = operands[0].tile;
  const compose::Operand& b = operands[1];
  switch (node.step) {
    case Step::input: return;
    case Step::element:
      return isa::duplicate(isa::Extent::first(dst.columns),
                            {isa::Argument::Kind::lanes, dst.type, {dst.place}},
                            {isa::Argument::Kind::element, dst.type, {node.place}});
    case Step::fill: return compose::fill(dst, operands[0]);
    case Step::copy: return compose::copy(dst, a);
    case Step::cast: return compose::cast(dst, a, static_cast<Round>(node.detail));
    case Step::unary:
      return compose::step(instruction, for_instruction(instruction, dst), for_instruction(instruction, a));
    case Step::binary:
      return compose::step(instruction, for_instruction(instruction, dst), for_instruction(instruction, a),
                           b.is_tile() ? for_instruction(instruction, b.tile) : b);
    case Step::mul_add:
      compose::copy(dst, operands[2].tile);
      return compose::step(Arithmetic::mul_add_dst, dst, a, b);
    case Step::compare: return compose::compare(dst, a, static_cast<Relation>(node.detail), b);
    case Step::select: return compose::select(dst, operands[2].tile, a, b);
  }
}

}  // namespace

Value Value::of_bits(DType type, std::uint64_t code) {
  Value value;
  value.type = type;
  value.constant = compose::Operand::bits(code);
  return value;
}

Value Value::as(DType other) const {
  Value value = *this;
  value.type = other;
  return value;
}

Value Formula::add(const Node& node) {
  nodes_.push_back(node);
  return {this, static_cast<int>(nodes_.size() - 1), node.type};
}

Value Formula::input(DType type, isa::UbRef place, bool one_element) {
  return add({one_element ? Step::element : Step::input, type, {}, 0, place});
}

Value Formula::lanes(const Value& value, DType type) {
  return value.is_constant() ? add({Step::fill, type, {value}}) : value;
}

Value apply(Arithmetic instruction, const Value& a) {
  return a.formula->add({Step::unary, a.type, {a}, static_cast<int>(instruction)});
}

Value apply(Arithmetic instruction, const Value& a, const Value& b) {
  return a.formula->add({Step::binary, a.type, {a, b}, static_cast<int>(instruction)});
}

Value operator+(const Value& a, const Value& b) { return commuting(Arithmetic::add, Arithmetic::adds, a, b); }
Value operator*(const Value& a, const Value& b) { return commuting(Arithmetic::mul, Arithmetic::muls, a, b); }
Value max(const Value& a, const Value& b) { return commuting(Arithmetic::max, Arithmetic::maxs, a, b); }
Value min(const Value& a, const Value& b) { return commuting(Arithmetic::min, Arithmetic::mins, a, b); }
Value operator&(const Value& a, const Value& b) {
  return commuting(Arithmetic::bit_and, Arithmetic::bit_and, a, b);
}
Value operator|(const Value& a, const Value& b) {
  return commuting(Arithmetic::bit_or, Arithmetic::bit_or, a, b);
}

Value operator-(const Value& a, const Value& b) {
  if (b.is_constant()) return a + -b.constant.value;
  return a.is_constant() ? -b + a : apply(Arithmetic::sub, a, b);
}

Value operator/(const Value& a, const Value& b) {
  const Value& typed = a.is_constant() ? b : a;
  const Value dividend = typed.formula->lanes(a, typed.type);
  return apply(Arithmetic::div, dividend, typed.formula->lanes(b, typed.type));
}

Value mul_add(const Value& a, const Value& b, const Value& c) {
  return a.formula->add({Step::mul_add, a.type, {a, b, c}});
}

Value cast(const Value& a, DType type, Round mode) {
  if (a.type == type && mode == Round::none) return a;
  return a.formula->add({Step::cast, type, {a}, static_cast<int>(mode)});
}

Condition operator<(const Value& a, const Value& b) { return compare(a, Relation::less, b); }
Condition operator>(const Value& a, const Value& b) { return compare(a, Relation::greater, b); }
Condition operator==(const Value& a, const Value& b) { return compare(a, Relation::equal, b); }

Value select(const Condition& condition, const Value& then, const Value& otherwise) {
  Formula& formula = *condition.bits.formula;
  const DType given = then.type != DType::none ? then.type : otherwise.type;
  const DType type = given != DType::none ? given : DType::f32;
  return formula.add({Step::select, type, {formula.lanes(then, type), otherwise, condition.bits}});
}

Value polynomial(const Value& x, std::span<const double> coefficients) {
  Value sum = coefficients.back();
  for (std::size_t power = coefficients.size() - 1; power-- > 0;) sum = sum * x + coefficients[power];
  return sum;
}

Plan::Plan(Formula& formula, const Value& result, DType dst_type, bool dst_is_free)
    : nodes_(formula.nodes()), granule_(compose::per_block(dst_type)) {
  int last = formula.lanes(result, dst_type).node;
  // A multiply-add writes before it has read all of its sources.
  if (nodes_[last].step == Step::input || (nodes_[last].step == Step::mul_add && !dst_is_free))
    last = formula.add({Step::copy, dst_type, {Value(&formula, last, dst_type)}}).node;

  std::vector<int> last_use(last + 1, -1);
  last_use[last] = last;
  for (int node = last; node >= 0; --node) {
    for (const Value& operand : nodes_[node].operands) {
      if (last_use[node] >= 0 && !operand.is_constant())
        last_use[operand.node] = std::max(last_use[operand.node], node);
    }
  }

  slot_of_.assign(last + 1, kNowhere);
  std::vector<int> held_until;  // for each slot, the last node that reads it
  int dst_held_until = dst_is_free ? 0 : last;
  for (int node = 0; node < last; ++node) {
    const std::uint32_t width = width_of(nodes_[node].type);
    if (last_use[node] < 0) continue;
    if (nodes_[node].step == Step::input) {
      granule_ = std::max(granule_, compose::per_block(nodes_[node].type));
    } else if (width == bits_of(dst_type) && dst_held_until <= node) {
      slot_of_[node] = kInDst;
      dst_held_until = last_use[node];
    } else {
      std::size_t slot = 0;
      while (slot < slot_bits_.size() && (slot_bits_[slot] != width || held_until[slot] > node)) ++slot;
      if (slot == slot_bits_.size()) {
        slot_bits_.push_back(width);
        held_until.emplace_back();
      }
      slot_of_[node] = static_cast<int>(slot);
      held_until[slot] = last_use[node];
    }
  }
  slot_of_[last] = kInDst;
}

std::uint64_t Plan::scratch_bytes(std::uint64_t lanes) const {
  std::uint64_t bytes = 0;
  for (const std::uint32_t width : slot_bits_) bytes += round_up(ceil_div(lanes * width, 8), kBlockBytes);
  return bytes;
}

void Plan::run(compose::Call& call, const Tile& dst) const {
  const std::uint64_t room = call.reserve(scratch_bytes(std::min(granule_, dst.columns)));
  std::uint64_t lanes = dst.columns;
  if (scratch_bytes(lanes) > room) {
    // Whole repeats, if even one fits.
    const std::uint64_t repeat = std::max(granule_, compose::per_repeat(DType::f32));
    const std::uint64_t unit = scratch_bytes(repeat) <= room ? repeat : granule_;
    lanes = round_up(room * kVectorBytes / scratch_bytes(kVectorBytes), unit);
    while (scratch_bytes(lanes) > room) lanes -= unit;
  }
  const compose::Call::Frame frame(call);
  std::vector<Tile> slots;
  for (const std::uint32_t width : slot_bits_) slots.push_back(call.take_bits(lanes * width));
  for (std::uint64_t first = 0; first < dst.columns; first += lanes)
    run_pass(slots, dst.slice(first, std::min(lanes, dst.columns - first)), first);
}

void Plan::run_pass(std::span<const Tile> slots, const Tile& dst, std::uint64_t first) const {
  const auto tile_of = [&](int node, DType type) -> Tile {
    const int slot = slot_of_[node];
    const isa::UbRef place = slot == kInDst     ? dst.place
                             : slot == kNowhere ? nodes_[node].place + compose::bytes_of(type, first)
                                                : slots[slot].place;
    return {type == DType::none ? DType::u8 : type, place, dst.columns};
  };
  const auto operand_of = [&](const Value& value) {
    return value.is_constant() ? value.constant : compose::Operand(tile_of(value.node, value.type));
  };
  for (int index = 0; index < std::ssize(slot_of_); ++index) {
    if (slot_of_[index] == kNowhere) continue;
    const Formula::Node& node = nodes_[index];
    issue(node, tile_of(index, node.type),
          {operand_of(node.operands[0]), operand_of(node.operands[1]), operand_of(node.operands[2])});
  }
}

}  // namespace ascsim::formula
