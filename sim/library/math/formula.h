// An element-wise function as a list of basic instructions. Arithmetic on `Value`s records the list; a `Plan`
// then gives each value a place in scratch space, so that sizes never have to be counted by hand.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

#include "sim/library/compose/call.h"

namespace ascsim::formula {

using compose::Arithmetic;
using compose::Relation;
using compose::Round;

class Formula;

/// A number for each lane, or a constant that takes the type of what it meets.
struct Value {
  Value(double number = 0) : constant(number) {}
  Value(Formula* owner, int index, DType of) : formula(owner), node(index), type(of) {}
  static Value of_bits(DType type, std::uint64_t code);

  bool is_constant() const { return formula == nullptr; }
  /// The same bits as another type of the same width.
  Value as(DType other) const;

  Formula* formula = nullptr;
  int node = -1;
  DType type = DType::none;
  compose::Operand constant{0.0};
};

/// The result of a comparison: a bit for each lane.
struct Condition {
  Value bits;
};

class Formula {
 public:
  enum class Step : std::uint8_t {
    input,
    element,
    fill,
    copy,
    cast,
    unary,
    binary,
    mul_add,
    compare,
    select
  };

  struct Node {
    Step step;
    DType type;  // `none` for the bits of a comparison
    Value operands[3]{};
    int detail = 0;  // the instruction, rounding mode or relation
    isa::UbRef place{};
  };

  /// A tensor, or with `one_element` its first element in every lane.
  Value input(DType type, isa::UbRef place, bool one_element = false);
  /// Fills lanes with a constant; other values are returned as they are.
  Value lanes(const Value& value, DType type);
  Value add(const Node& node);

  const std::vector<Node>& nodes() const { return nodes_; }

 private:
  std::vector<Node> nodes_;
};

Value apply(Arithmetic instruction, const Value& a);
Value apply(Arithmetic instruction, const Value& a, const Value& b);

Value operator+(const Value& a, const Value& b);
Value operator-(const Value& a, const Value& b);
Value operator*(const Value& a, const Value& b);
Value operator/(const Value& a, const Value& b);
Value operator&(const Value& a, const Value& b);
Value operator|(const Value& a, const Value& b);
inline Value operator-(const Value& a) { return a * -1.0; }
inline Value operator~(const Value& a) { return apply(Arithmetic::bit_not, a); }
inline Value operator>>(const Value& a, int bits) { return apply(Arithmetic::shift_right, a, bits); }
Value max(const Value& a, const Value& b);
Value min(const Value& a, const Value& b);
inline Value abs(const Value& a) { return apply(Arithmetic::abs, a); }
inline Value exp(const Value& a) { return apply(Arithmetic::exp, a); }
inline Value ln(const Value& a) { return apply(Arithmetic::ln, a); }
inline Value sqrt(const Value& a) { return apply(Arithmetic::sqrt, a); }
/// a * b + c, rounded once on dav-3510.
Value mul_add(const Value& a, const Value& b, const Value& c);

Value cast(const Value& a, DType type, Round mode = Round::none);
/// Rounds floats to whole numbers.
inline Value whole(const Value& a, Round mode = Round::even) { return cast(a, a.type, mode); }

/// All are false for NaN.
Condition operator<(const Value& a, const Value& b);
Condition operator>(const Value& a, const Value& b);
Condition operator==(const Value& a, const Value& b);
/// A constant costs an instruction less as `otherwise`. Two constants give a float unless one has a type.
Value select(const Condition& condition, const Value& then, const Value& otherwise);

/// The coefficients start with the constant term.
Value polynomial(const Value& x, std::span<const double> coefficients);

class Plan {
 public:
  /// With `dst_is_free`, the destination shares no byte with an input, and so may hold values on the way.
  Plan(Formula& formula, const Value& result, DType dst_type, bool dst_is_free);

  std::uint64_t scratch_bytes(std::uint64_t lanes) const;
  /// Works in as few passes as the scratch space of `call` allows.
  void run(compose::Call& call, const compose::Tile& dst) const;

 private:
  static constexpr int kInDst = -1;
  static constexpr int kNowhere = -2;

  void run_pass(std::span<const compose::Tile> slots, const compose::Tile& dst, std::uint64_t first) const;

  const std::vector<Formula::Node>& nodes_;
  std::vector<int> slot_of_;              // for each node
  std::vector<std::uint32_t> slot_bits_;  // the width of a lane in each slot
  std::uint64_t granule_;                 // the fewest lanes that are whole blocks of every tensor
};

}  // namespace ascsim::formula
