// The one entry per instruction that issue checks, timing, traces and the coverage table all read.
#pragma once

#include <cstdint>
#include <vector>

#include "models/isa/dtype.h"
#include "models/machine/machine.h"

namespace ascsim::isa {

/// Instructions that take the same time. The chip files have one row for each, under the same name.
// clang-format off
#define ASCSIM_COST_CLASSES(X)                                                                           \
  X(transfer) X(load) X(store) X(strided_load) X(strided_store) X(gather) X(scatter) X(gather_block)     \
  X(add) X(mul) X(adds) X(muls) X(max) X(logic) X(abs) X(exp) X(ln) X(sqrt) X(rsqrt) X(div) X(axpy)      \
  X(mul_add) X(compare) X(select) X(cast) X(cast_integer) X(duplicate) X(broadcast) X(copy) X(reduce_sum) \
  X(reduce_max) X(reduce_block) X(reduce_pair) X(gather_mask) X(transpose) X(interleave) X(permute)      \
  X(squeeze) X(histogram) X(sort) X(merge) X(mask_create) X(mask_logic)

enum class CostClass : std::uint8_t {
#define ASCSIM_ENUMERATOR(name) name,
  ASCSIM_COST_CLASSES(ASCSIM_ENUMERATOR)
#undef ASCSIM_ENUMERATOR
  count
};
// clang-format on

/// Where an instruction runs: on a pipe, or on a unit of the vector pipe inside a VF. A high-level call is
/// `composed` of other instructions. Those of the cube core come last.
enum class Unit : std::uint8_t {
  mte2,
  mte3,
  vector,
  vf_load,
  vf_store,
  vf_execute,
  vf_control,
  composed,
  cube_mte2,
  cube_mte3,
  mte1,
  cube,
  fix
};

constexpr Pipe pipe_of(Unit unit) {
  switch (unit) {
    case Unit::mte2:
    case Unit::cube_mte2: return Pipe::mte2;
    case Unit::mte3:
    case Unit::cube_mte3: return Pipe::mte3;
    case Unit::mte1: return Pipe::mte1;
    case Unit::cube: return Pipe::m;
    case Unit::fix: return Pipe::fix;
    case Unit::vector:
    case Unit::vf_load:
    case Unit::vf_store:
    case Unit::vf_execute:
    case Unit::vf_control:
    case Unit::composed: break;
  }
  return Pipe::v;
}

struct Definition {
  const char* api = "";       // as users write it: "Add", "Reg::Add"
  const char* mnemonic = "";  // as traces show it
  const char* summary = "";
  Unit unit = Unit::vector;
  CostClass cost = CostClass::add;
  TypeSet on_2201;  // empty: the architecture lacks the instruction
  TypeSet on_3510;
  Pipe pipe = pipe_of(unit);

  constexpr bool on_cube() const { return unit >= Unit::cube_mte2; }
  constexpr TypeSet types(Arch arch) const { return arch == Arch::dav_2201 ? on_2201 : on_3510; }
};

/// Adds a definition to `definitions()` and returns it:
///   const Definition& kBrcb = define({.api = "Brcb", ...});
const Definition& define(const Definition& definition);

/// Every instruction, ordered by name.
std::vector<const Definition*> definitions();

[[noreturn]] void stop_unsupported(const Definition& definition, Arch arch, DType type);

/// Stops the run, naming the call, unless the architecture has it for this type.
inline void require_supported(const Definition& definition, Arch arch, DType type) {
  if (!definition.types(arch).contains(type)) stop_unsupported(definition, arch, type);
}

}  // namespace ascsim::isa
