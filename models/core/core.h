// One core: a scalar unit that feeds the other pipes, around the core's own memories. Its CoreKind
// says which there are.
#pragma once

#include <memory>
#include <systemc>
#include <tlm>
#include <vector>

#include "models/core/dispatcher.h"
#include "models/core/pipe_unit.h"
#include "models/core/scalar_unit.h"
#include "models/core/sync_unit.h"
#include "models/vf/register_file.h"

namespace ascsim {

class Core final : public sc_core::sc_module {
 public:
  using GmSocket = tlm::tlm_base_target_socket_b<>;

  Core(const sc_core::sc_module_name& name, RunContext& context, std::uint32_t number);

  /// Call it for the cores in the order of their numbers. `gm` must take one initiator for each transfer
  /// engine.
  void bind(Dispatcher& dispatcher, CrossCoreUnit& cross_core, GmSocket& gm);
  /// Gives a cube core the ways to and from one of its vector cores.
  void pair_with(Core& vector, Space its_ub);

  /// In the next delta cycle, forgets a launch that failed.
  void drop();

  /// Not for S.
  PipeUnit& pipe(Pipe which) { return *pipes_[index(which) - 1]; }

  const CoreKind& kind;
  Place place;
  Executor executor;
  SyncUnit sync;
  ScalarUnit scalar;

 private:
  std::vector<std::unique_ptr<LocalMemory>> memories_;
  std::unique_ptr<VfRegisterFile> registers_;
  std::vector<std::unique_ptr<PipeUnit>> pipes_;
  std::vector<tlm::tlm_initiator_socket<>*> gm_sockets_;
  std::vector<sc_core::sc_port<BlockIf>*> block_ports_;
};

}  // namespace ascsim
