// Takes one step back from a value, to the instruction that made it and to the values that it was made from.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>

#include "sim/history/number.h"
#include "sim/history/recorder.h"
#include "sim/history/vf_trace.h"

namespace ascsim::history {

struct Value {
  enum class Home : std::uint8_t { local, gm, results, vf_register, scalar_code };

  NodeRef writer;  // null: the launch found it there, or inside the core nothing wrote it
  Home home = Home::local;
  std::uint64_t offset = 0;
  Number number;
  std::string operand{};    // its name in the instruction that read it
  std::uint32_t op = 0;     // of a VF: in UB, one more than that which read it; 0 after its end
  std::uint32_t value = 0;  // the number of the register's value
  Space space = Space::ub;  // of a local one, as its writer calls it

  bool is_unwritten() const { return !writer && home != Home::gm; }
  auto key() const { return std::tuple(writer.get(), home, space, offset, op, value); }
};

struct Derivation {
  std::string what;  // "Exp", "Reg::Add", "scalar code"
  Site site = 0;
  Place place;
  Cycles cycle = 0;
  std::optional<std::uint64_t> lane{};
  std::vector<Value> operands{};
  std::optional<Number> scalar{};
  std::vector<Value> scalar_sources{};  // what scalar code had read before; see Node
  std::string remark{};
  bool opaque = false;  // it has operands, but they are not known
};

class Tracer {
 public:
  explicit Tracer(const Recorder& recorder) : recorder_(recorder) {}

  /// `value` must have a writer. A library call counts as one step.
  Derivation derive(const Value& value);
  /// "x[12]", or where it lies if no parameter points there.
  std::string name_of(const Value& in_gm) const;

 private:
  Derivation derive_part(const Value& value);
  void derive_instruction(const Value& value, Derivation& step);
  void derive_product(const Value& value, Derivation& step);
  void derive_in_function(const Value& value, Derivation& step);
  void derive_op(const Value& value, const VfTrace& trace, std::uint32_t op, Derivation& step);
  void derive_scalar_code(const Value& value, Derivation& step);
  void add_scalar_sources(const Node& node, Derivation& step);
  const VfTrace& trace_of(const Node& node);
  void restore_memories(const Node& node);

  const Recorder& recorder_;
  PerSpace<std::vector<std::uint8_t>> memories_;
  std::map<const Node*, VfTrace> traces_;
};

/// Few enough to follow: all of a short list; of a reduction's, one for each line and memory, the worst
/// first.
std::vector<Value> representatives(const std::vector<Value>& operands);
inline constexpr std::size_t kMostOperandsListed = 4;

}  // namespace ascsim::history
