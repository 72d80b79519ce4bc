#include "models/vf/rules.h"

#include <fmt/core.h>

#include <algorithm>

#include "models/isa/constraint.h"
#include "models/vf/vector_function.h"

namespace ascsim::isa {
namespace {

constexpr int kUnalignedRegisters = 4;

const Constraint& kFourStreams = constrain(
    {.calls = "Reg::UnalignRegForLoad, Reg::UnalignRegForStore, Reg::Load, Reg::Store",
     .rule = "At most four unaligned registers for loads and four for stores are in use at once; Load and "
             "Store each take one",
     .only_on = Arch::dav_3510});
const Constraint& kStreamEnds =
    constrain({.calls = "Reg::StoreUnAlign, asc_storeunalign",
               .rule = "StoreUnAlignPost ends the stores through a register before the vector function ends",
               .only_on = Arch::dav_3510});
const Constraint& kMaskIsSet = constrain({.calls = "Reg::MaskReg",
                                          .rule = "A mask is written in the vector function that uses it",
                                          .kind = Kind::uninitialized,
                                          .breach = Breach::warning,
                                          .only_on = Arch::dav_3510});

/// The count of live unaligned registers that `value` belongs to, or null.
int* streams_of(const VfProgram& program, std::uint32_t value, int (&live)[2]) {
  if (value == 0) return nullptr;
  const RegisterOp& producer = program.ops[producer_of(value)];
  if (producer.result_class[(value - 1) % kMaxResults] != RegisterClass::unaligned) return nullptr;
  const Unit unit = producer.definition->unit;
  return unit == Unit::vf_execute ? nullptr : &live[unit == Unit::vf_store ? 1 : 0];
}

}  // namespace

void judge(VfProgram& program) {
  int live[2] = {};
  for (std::uint32_t number = 0; number < program.ops.size(); ++number) {
    const RegisterOp& op = program.ops[number];
    const std::uint32_t* const end = op.sources + op.source_count;
    program.reads_unwritten |= std::find(op.sources, end, 0U) != end;
    if (op.lanes.gate != LaneUse::kNoGate && op.sources[op.lanes.gate] == 0) {
      add_breach(
          program.breaches,
          {&kMaskIsSet, op.caller, fmt::format("{} is given a mask that nothing wrote", op.definition->api)});
    }
    const Unit unit = op.definition->unit;
    if (unit != Unit::vf_load && unit != Unit::vf_store) continue;

    // An unaligned register is the last source, and the last result.
    if (op.source_count != 0 && program.last_use[end[-1]] == number) {
      if (int* const streams = streams_of(program, end[-1], live)) --*streams;
    }
    if (op.result_count == 0) continue;
    const std::uint32_t result = value_of(number, op.result_count - 1);
    int* const streams = streams_of(program, result, live);
    if (streams == nullptr) continue;
    if (*streams == kUnalignedRegisters) {
      add_breach(program.breaches, {&kFourStreams, op.caller,
                                    fmt::format("{} needs a fifth unaligned register", op.definition->api)});
    }
    if (program.last_use[result] != number) ++*streams;
  }
}

VfBreach unended_stream(const RegisterOp& store, std::uint32_t bytes) {
  return {&kStreamEnds, store.caller,
          fmt::format("the last {} bytes of this {} stay in ureg and never reach UB", bytes,
                      store.definition->api)};
}

}  // namespace ascsim::isa
