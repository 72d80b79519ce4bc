#include "models/core/core.h"

#include "models/core/fixed_rate_unit.h"
#include "models/core/mte.h"
#include "models/core/vector_unit.h"

namespace ascsim {

Core::Core(const sc_core::sc_module_name& name, RunContext& context, std::uint32_t number)
    : sc_module(name),
      kind(context.spec.kind_of(number)),
      place{number, number},
      executor("executor", context, place),
      sync("sync", context, place),
      scalar("S", context, place) {
  const ChipSpec& chip = context.spec;
  for (const auto& [space, bytes] : kind.memories)
    executor.memories(
        *memories_.emplace_back(std::make_unique<LocalMemory>(ascsim::name(space), space, bytes(chip))));
  scalar.sync(sync);
  scalar.executor(executor);
  sync.pipes(scalar);

  for (const CoreKind::Unit& unit : kind.units) {
    const char* const pipe_name = ascsim::name(unit.pipe);
    switch (unit.engine) {
      case Engine::scalar: continue;
      case Engine::vector: {
        auto vector = std::make_unique<VectorUnit>(pipe_name, context, place);
        registers_ = std::make_unique<VfRegisterFile>("registers", chip.vf);
        vector->registers(*registers_);
        scalar.vector(*vector);
        block_ports_.push_back(&vector->blocks);
        pipes_.push_back(std::move(vector));
        break;
      }
      case Engine::fixed_rate:
        pipes_.push_back(std::make_unique<FixedRateUnit>(pipe_name, context, place));
        break;
      case Engine::transfer:
        auto mte = std::make_unique<Mte>(pipe_name, context, place, unit.timing(chip));
        gm_sockets_.push_back(&mte->gm);
        pipes_.push_back(std::move(mte));
        break;
    }
    PipeUnit& added = *pipes_.back();
    added.sync(sync);
    added.executor(executor);
    added.scalar(scalar);
    scalar.queues(added);
    sync.pipes(added);
  }
}

void Core::bind(Dispatcher& dispatcher, CrossCoreUnit& cross_core, GmSocket& gm) {
  dispatcher.cores(scalar);
  scalar.blocks(dispatcher);
  for (sc_core::sc_port<BlockIf>* port : block_ports_) port->bind(dispatcher);
  cross_core.cores(sync);
  sync.cross_core(cross_core);
  for (tlm::tlm_initiator_socket<>* socket : gm_sockets_) socket->bind(gm);
}

void Core::pair_with(Core& vector, Space its_ub) {
  executor.reach(its_ub, vector.executor, Space::ub);
  vector.executor.reach(Space::l1, executor, Space::l1);
  // A vector function that a cube core comes to is recorded, and then passed over.
  if (its_ub == Space::ub) scalar.vector(dynamic_cast<RecordIf&>(vector.pipe(Pipe::v)));
}

void Core::drop() {
  for (const auto& each : pipes_) each->drop();
  scalar.drop();
}

}  // namespace ascsim
