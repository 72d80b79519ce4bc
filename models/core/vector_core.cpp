#include "models/core/vector_core.h"

namespace ascsim {

VectorCore::VectorCore(const sc_core::sc_module_name& name, std::uint32_t number, RunContext& context,
                       GlobalMemory& gm, VectorTiming& vector_timing, CrossCoreUnit& cross_core,
                       BlockSource& blocks)
    : sc_module(name),
      place{number, number},
      ub("ub", context, place),
      sync("sync", context, place, cross_core,
           [this](Pipe which) { which == Pipe::s ? scalar.wake() : pipe(which).advance(); }),
      registers("registers", context.spec.vf),
      vector("vector", {context, place, ub, sync}, vector_timing),
      mte2("mte2", {context, place, ub, sync}, context.spec.mte2, gm),
      mte3("mte3", {context, place, ub, sync}, context.spec.mte3, gm),
      scalar("scalar", {context, place, ub, sync}, place, vector, mte2, mte3, gm, blocks) {
  vector.registers(registers);
  for (const Pipe which : {Pipe::v, Pipe::mte2, Pipe::mte3})
    pipe(which).on_progress = [this] { scalar.wake(); };
}

PipeUnit& VectorCore::pipe(Pipe which) {
  if (which == Pipe::v) return vector;
  return which == Pipe::mte2 ? mte2 : mte3;
}

}  // namespace ascsim
