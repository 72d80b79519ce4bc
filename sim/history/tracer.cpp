#include "sim/history/tracer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <set>

#include "models/isa/cube/composed.h"
#include "models/machine/chip_spec.h"
#include "models/memory/gm_space.h"
#include "models/memory/local_memory.h"
#include "sim/history/probe.h"

namespace ascsim::history {
namespace {

using Home = Value::Home;

constexpr std::size_t kMostPartsOfCall = 300;
constexpr std::size_t kMostTraces = 8;

Value value_in(const Slice& slice, std::uint64_t offset, DType type, std::uint32_t size) {
  size = static_cast<std::uint32_t>(std::min<std::uint64_t>(size, slice.bytes.end - offset));
  const Writers::Span written = slice.writer_at(offset);
  return {.writer = written.node,
          .home = slice.space == Space::gm ? Home::gm : Home::local,
          .offset = offset,
          .number = Number::at(&slice.data[offset - slice.bytes.begin], type, size),
          .operand = slice.operand,
          .space = written.space};
}

const isa::cube::CubeInstruction* as_cube(const isa::Instruction& instruction) {
  return dynamic_cast<const isa::cube::CubeInstruction*>(&instruction);
}

/// A copy's own type may be any of the right size, so its elements are taken as the reader of the copy took
/// them.
bool only_moves(const isa::Instruction& instruction, Space from) {
  const auto* const cube = as_cube(instruction);
  return cube != nullptr ? cube->types[from] == DType::none : instruction.gm_bytes() != 0;
}

/// Puts back what a node found in GM, and afterwards what the launch left there.
class OldGm {
 public:
  explicit OldGm(const Node& node) : node_(node) {
    for (const isa::Access& access : node.instruction->footprint()) {
      if (access.space != Space::gm) continue;
      access.region.for_each_run([&](Range run) {
        std::uint8_t* const bytes = gm_bytes(run);
        usable &= bytes != nullptr;
        if (usable) latest_.emplace_back(bytes, std::vector(bytes, bytes + run.size()));
      });
    }
    put_back();
  }
  ~OldGm() {
    for (const auto& [place, bytes] : latest_) std::ranges::copy(bytes, place);
  }
  OldGm(const OldGm&) = delete;
  OldGm& operator=(const OldGm&) = delete;

  void put_back() const {
    for (const Slice& slice : node_.reads) {
      if (usable && slice.space == Space::gm) std::ranges::copy(slice.data, gm_bytes(slice.bytes));
    }
  }

  bool usable = true;

 private:
  const Node& node_;
  std::vector<std::pair<std::uint8_t*, std::vector<std::uint8_t>>> latest_;
};

std::optional<std::uint64_t> lane_of(const isa::Instruction& instruction, const Value& value) {
  for (const isa::Access& access : instruction.footprint()) {
    if (access.mode != Mode::read && access.hull().covers({value.offset, value.offset + 1}))
      return (value.offset - access.region.offset) / value.number.size;
  }
  return std::nullopt;
}

/// The others use that field for settings.
bool takes_number(const isa::Definition& definition) {
  using enum isa::CostClass;
  return std::ranges::count(
             std::array{add, mul, adds, muls, max, logic, div, axpy, compare, select, duplicate},
             definition.cost) != 0;
}

/// Such as both operands of `Mul(y, x, x)`.
void drop_repeats(std::vector<Value>& values) {
  std::set<decltype(Value().key())> seen;
  std::erase_if(values, [&](const Value& each) { return !seen.insert(each.key()).second; });
}

}  // namespace

std::vector<Value> representatives(const std::vector<Value>& operands) {
  if (operands.size() <= kMostOperandsListed) return operands;
  const auto weight = [](const Value& each) {
    return each.number.finite() ? std::abs(each.number.value()) : HUGE_VAL;
  };
  std::vector<Value> chosen;
  for (const Value& each : operands) {
    const auto alike = std::ranges::find_if(chosen, [&](const Value& other) {
      return each.writer && other.writer
                 ? each.writer->site == other.writer->site && each.space == other.space
                 : each.writer == other.writer;
    });
    if (alike == chosen.end())
      chosen.push_back(each);
    else if (weight(each) > weight(*alike))
      *alike = each;
  }
  std::ranges::stable_sort(chosen, std::greater(),
                           [&](const Value& each) { return each.is_unwritten() ? HUGE_VAL : weight(each); });
  chosen.resize(std::min(chosen.size(), kMostOperandsListed));
  return chosen;
}

std::string Tracer::name_of(const Value& in_gm) const {
  const auto* allocation = isa::GmSpace::current().allocation_near(in_gm.offset);
  const Parameter* best = nullptr;
  for (const Parameter& each : recorder_.launch().parameters) {
    const bool holds =
        allocation != nullptr && allocation->offsets.begin <= each.offset && each.offset <= in_gm.offset;
    if (holds && (best == nullptr || each.offset > best->offset)) best = &each;
  }
  if (best == nullptr) return fmt::format("GM at {:#x}", in_gm.offset);
  return fmt::format("{}[{}]", best->name, (in_gm.offset - best->offset) / in_gm.number.size);
}

Derivation Tracer::derive(const Value& value) {
  Derivation whole = derive_part(value);
  const Node& node = *value.writer;
  if (node.library_call == nullptr) return whole;

  whole.what = node.library_call;
  whole.scalar.reset();
  whole.scalar_sources.clear();
  whole.remark.clear();
  const auto inside = [&](const Value& each) { return each.writer && each.writer->call == node.call; };
  std::set<decltype(value.key())> seen;
  std::vector<Value> pending;
  const auto take = [&](Derivation part) {
    whole.opaque |= part.opaque;
    if (node.kind == Node::Kind::scalar_write || !part.scalar_sources.empty())
      std::ranges::copy_if(part.scalar_sources, std::back_inserter(part.operands), inside);
    std::vector<Value> own;
    std::ranges::partition_copy(part.operands, std::back_inserter(own), std::back_inserter(whole.operands),
                                inside);
    if (own.size() > kMostOperandsListed)
      whole.remark = "it also reduces other elements, of which these stand for the rest";
    for (const Value& each : representatives(own)) {
      if (seen.insert(each.key()).second) pending.push_back(each);
    }
  };
  whole.operands.clear();
  take(derive_part(value));
  for (std::size_t next = 0; next < pending.size() && next < kMostPartsOfCall; ++next)
    take(derive_part(pending[next]));
  whole.opaque |= pending.size() > kMostPartsOfCall;
  drop_repeats(whole.operands);
  for (Value& each : whole.operands) each.operand = "input";
  return whole;
}

Derivation Tracer::derive_part(const Value& value) {
  const Node& node = *value.writer;
  Derivation step{node.api, node.site, node.place, node.end};
  if (node.forgotten || (node.kind == Node::Kind::instruction && !node.instruction)) {
    step.remark = "what came before is no longer known, since the launch is too large";
    step.opaque = true;
  } else if (node.kind != Node::Kind::instruction) {
    derive_scalar_code(value, step);
  } else if (node.instruction->pipe() == Pipe::m) {
    derive_product(value, step);
  } else if (node.instruction->is_vector_function()) {
    derive_in_function(value, step);
  } else {
    derive_instruction(value, step);
  }
  drop_repeats(step.operands);
  return step;
}

void Tracer::restore_memories(const Node& node) {
  memories_[Space::ub].assign(Environment::current->chip.ub.bytes, LocalMemory::kFreshByte);
  for (const isa::Access& access : node.instruction->footprint()) {
    // An instruction may fetch a whole fractal of which it uses a part.
    constexpr std::uint64_t kBeyond = 1024;
    std::vector<std::uint8_t>& memory = memories_[access.space];
    if (access.space != Space::gm && access.space != Space::ub)
      memory.resize(std::max(memory.size(), access.end + kBeyond));
  }
  for (const Slice& slice : node.reads) {
    if (slice.space != Space::gm) std::ranges::copy(slice.data, &memories_[slice.space][slice.bytes.begin]);
  }
}

void Tracer::derive_instruction(const Value& value, Derivation& step) {
  const Node& node = *value.writer;
  const isa::Instruction& instruction = *node.instruction;
  const OldGm old_gm(node);
  step.opaque = !old_gm.usable;
  if (step.opaque) return;

  // The probe changes copies, since an instruction may write over its own inputs.
  std::vector<Slice> reads = node.reads;
  isa::VectorResults before = node.results;
  std::vector<ProbedInput> inputs;
  const auto type_in = [&](const Slice& slice) {
    return only_moves(instruction, slice.space) ? value.number.type : slice.type;
  };
  const auto size_in = [&](const Slice& slice) {
    return only_moves(instruction, slice.space) ? value.number.size : size_of(slice.type);
  };
  for (Slice& slice : reads) inputs.push_back({slice.data, size_in(slice)});
  if (node.results_writer)
    inputs.push_back({{reinterpret_cast<std::uint8_t*>(before.compare_mask), sizeof before.compare_mask}});
  restore_memories(node);
  PerSpace<std::uint8_t*> local;
  for (std::size_t i = 0; i < kMaxSpaces; ++i) local.items[i] = memories_.items[i].data();
  std::uint8_t* const in_gm =
      value.home == Home::gm ? gm_bytes({value.offset, value.offset + value.number.size}) : nullptr;
  const auto compute = [&] {
    isa::VectorResults results = before;
    std::uint8_t* const result =
        value.home == Home::results ? reinterpret_cast<std::uint8_t*>(&results) + value.offset
        : in_gm != nullptr          ? in_gm
                                    : local[value.space] + value.offset % memories_[value.space].size();
    if (value.home != Home::results) std::memset(result, 0x5a, value.number.size);
    // Operands that overlap each show their own changes.
    for (const bool changes : {false, true}) {
      for (std::size_t i = 0; i < reads.size(); ++i) {
        if (changes && reads[i].data == node.reads[i].data) continue;
        std::ranges::copy(reads[i].data, reads[i].space == Space::gm
                                             ? gm_bytes(reads[i].bytes)
                                             : local[reads[i].space] + reads[i].bytes.begin);
      }
    }
    isa::Memory memory{local[Space::ub], Environment::current->chip.ub.bytes, &results,
                       LocalMemory::kFreshByte, !instruction.stores_gm()};
    memory.local = &local;
    instruction.execute(memory);
    return Number::at(result, DType::none, value.number.size).bits;
  };
  for (const auto& [input, offset] : influences(inputs, compute)) {
    if (input < reads.size()) {
      const Slice& slice = node.reads[input];
      step.operands.push_back(value_in(slice, slice.bytes.begin + offset, type_in(slice), size_in(slice)));
    } else {
      const std::uint8_t* const byte = &inputs.back().bytes[offset];
      step.operands.push_back({node.results_writer, Home::results,
                               offsetof(isa::VectorResults, compare_mask) + offset,
                               Number::at(byte, DType::none), "the compare register"});
    }
  }
  // A copy inside UB may take floats for integers.
  if (step.operands.size() == 1 && step.operands[0].number.size == value.number.size &&
      step.operands[0].number.bits == value.number.bits && !value.number.finite())
    step.operands[0].number = value.number;
  if (instruction.gm_bytes() == 0 && !instruction.uses_cube_memory() && value.home == Home::local)
    step.lane = lane_of(instruction, value);
  if (const auto scalar = instruction.scalar_operand(); scalar && takes_number(instruction.definition())) {
    step.scalar = Number{scalar->type, size_of(scalar->type), scalar->bits};
    add_scalar_sources(node, step);
    const bool is_copy =
        step.scalar_sources.size() == 1 && step.scalar_sources[0].number.bits == scalar->bits;
    if (!is_copy && recorder_.has_constant_scalar(node.site)) step.scalar_sources.clear();
    // Whatever a kernel does, it has just read its tiling data.
    if (!is_copy && !recorder_.has_varying_scalar(node.site))
      std::erase_if(step.scalar_sources,
                    [](const Value& each) { return each.writer->reads.front().space == Space::gm; });
  }
}

void Tracer::derive_product(const Value& value, Derivation& step) {
  const Node& node = *value.writer;
  for (const auto& source : as_cube(*node.instruction)->sources(value.offset)) {
    const auto slice = std::ranges::find_if(node.reads, [&](const Slice& each) {
      return each.space == source.space && each.bytes.covers({source.offset, source.offset + 1});
    });
    if (slice != node.reads.end())
      step.operands.push_back(value_in(*slice, source.offset, source.type, size_of(source.type)));
  }
}

/// If the scalar has the bits of one of them, that is its source.
void Tracer::add_scalar_sources(const Node& node, Derivation& step) {
  for (const NodeRef& read : node.scalar_reads) {
    if (read->forgotten) continue;
    const Slice& slice = read->reads.front();
    const NodeRef writer = slice.writer_at(slice.bytes.begin).node;
    const auto size = static_cast<std::uint32_t>(slice.bytes.size());
    DType type = step.scalar->size == size ? step.scalar->type : DType::none;
    if (writer && writer->instruction && !writer->instruction->footprint().empty()) {
      const DType written = writer->instruction->type_of(writer->instruction->footprint().back());
      if (written != DType::none && size_of(written) == size) type = written;
    }
    const Value source{read, Home::scalar_code, 0, Number::at(slice.data.data(), type, size)};
    if (size == step.scalar->size && source.number.bits == step.scalar->bits)
      return step.scalar_sources.assign(1, source);
    step.scalar_sources.push_back(source);
  }
}

void Tracer::derive_scalar_code(const Value& value, Derivation& step) {
  const Node& node = *value.writer;
  if (!node.reads.empty()) {
    step.operands.push_back(
        value_in(node.reads.front(), node.reads.front().bytes.begin, value.number.type, value.number.size));
    step.operands.back().operand = "src";
  }
  if (node.kind == Node::Kind::scalar_read) {
    step.what += " reads it";
    return;
  }
  step.what += " writes it";
  // On dav-2201, ReduceSum leaves it to the scalar unit to store the accumulator.
  if (node.results_writer && node.library_call != nullptr && node.results_writer->call == node.call) {
    step.operands.push_back(
        {node.results_writer, Home::results, offsetof(isa::VectorResults, accumulator), value.number});
    return;
  }
  step.scalar = value.number;
  add_scalar_sources(node, step);
}

const VfTrace& Tracer::trace_of(const Node& node) {
  if (const auto known = traces_.find(&node); known != traces_.end()) return known->second;
  if (traces_.size() == kMostTraces) traces_.clear();
  restore_memories(node);
  return traces_
      .try_emplace(&node, *isa::VectorFunction::from(node.instruction.get()), memories_[Space::ub],
                   node.results)
      .first->second;
}

void Tracer::derive_in_function(const Value& value, Derivation& step) {
  const Node& node = *value.writer;
  const isa::VectorFunction& function = *isa::VectorFunction::from(node.instruction.get());
  step.what = "a vector function";
  step.opaque = true;
  if (function.interrupted()) {
    step.remark = "scalar code inside it touches UB, so its registers cannot be followed";
    return;
  }
  const VfTrace& trace = trace_of(node);
  const auto end = static_cast<std::uint32_t>(value.op != 0 ? value.op - 1 : function.ops().size());
  const std::optional op =
      value.home == Home::vf_register ? isa::producer_of(value.value) : trace.last_store(value.offset, end);
  if (!op) return;
  step = {trace.op(*op).definition->api, site_within(node.site, trace.op(*op).caller), node.place,
          function.launched(node.start) + function.span(*op).end};
  derive_op(value, trace, *op, step);
}

void Tracer::derive_op(const Value& value, const VfTrace& trace, std::uint32_t number, Derivation& step) {
  const isa::RegisterOp& op = trace.op(number);
  const bool in_register = value.home == Home::vf_register;
  const std::uint32_t size = value.number.size;
  VfTrace::Again again(trace, number);
  const auto compute = [&]() -> std::uint64_t {
    again.run();
    if (in_register)
      return Number::at(&again.results[(value.value - 1) % isa::kMaxResults].bytes[value.offset], DType::none,
                        size)
          .bits;
    for (auto piece = again.stores.rbegin(); piece != again.stores.rend(); ++piece) {
      if (piece->range().covers({value.offset, value.offset + size}))
        return Number::at(&piece->bytes[value.offset - piece->offset], DType::none, size).bits;
    }
    return 0x5a5a'5a5a'5a5a'5a5a;
  };

  const bool moves = op.definition->unit != isa::Unit::vf_execute;
  const DType type = moves && size == size_of(source_type(op)) ? value.number.type : source_type(op);
  const std::uint32_t element = size_of(source_type(op));
  std::vector<int> probed;
  std::vector<ProbedInput> inputs;
  std::optional<Value> closed_gate;
  for (int i = 0; i < op.source_count; ++i) {
    const bool is_mask = trace.is_mask(op.sources[i]);
    // A mask that lets a lane through is not worth a word, unless it chooses between two values.
    if (is_mask && op.definition->cost != isa::CostClass::select && !trace.is_mask(value.value)) {
      const std::uint8_t bits = again.sources[i].bytes[value.offset / 8 % kVectorBytes];
      if (in_register && op.lanes.flow == isa::Flow::same_lane && (bits >> value.offset % 8 & 1) == 0)
        closed_gate = {value.writer, Home::vf_register, value.offset / 8, {DType::none, 1, bits}, "mask", 0,
                       op.sources[i]};
      continue;
    }
    probed.push_back(i);
    inputs.push_back({std::span(again.sources[i].bytes).first(is_mask ? kVectorBytes / 8 : kVectorBytes),
                      is_mask ? 1 : element});
  }
  for (VfTrace::Piece& piece : again.loads) inputs.push_back({piece.bytes, element});

  for (const auto& [input, offset] : influences(inputs, compute)) {
    const std::uint8_t* const bytes = &inputs[input].bytes[offset];
    if (input < probed.size()) {
      const std::uint32_t source = op.sources[probed[input]];
      const bool is_mask = trace.is_mask(source);
      step.operands.push_back({source != 0 ? value.writer : nullptr, Home::vf_register, offset,
                               is_mask ? Number::at(bytes, DType::none) : Number::at(bytes, type, element),
                               is_mask ? "mask" : fmt::format("src{}", probed[input]), 0, source});
      continue;
    }
    const std::uint64_t address = again.loads[input - probed.size()].offset + offset;
    Value loaded{nullptr, Home::local, address, Number::at(bytes, type, element), "src"};
    if (trace.last_store(address, number)) {
      loaded.writer = value.writer;
      loaded.op = number + 1;
    } else {
      for (const Slice& slice : value.writer->reads) {
        if (!slice.bytes.covers({address, address + 1})) continue;
        const Writers::Span written = slice.writer_at(address);
        loaded.writer = written.node;
        loaded.space = written.space;
      }
    }
    step.operands.push_back(loaded);
  }
  if (in_register && !trace.is_mask(value.value)) step.lane = value.offset / size;
  if (closed_gate && step.operands.empty()) {
    step.remark = "its mask leaves this lane out";
    step.operands.push_back(*closed_gate);
  } else if (takes_number(*op.definition) && op.scalar != 0) {
    step.scalar = Number{source_type(op), element, op.scalar};
    add_scalar_sources(*value.writer, step);
    if (step.scalar_sources.size() != 1 || step.scalar_sources[0].number.bits != op.scalar)
      step.scalar_sources.clear();
  }
}

}  // namespace ascsim::history
