// The scalar unit: it runs the kernel's own code, natively, and feeds the other pipes.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <systemc>

#include "models/core/auto_sync.h"
#include "models/core/block_locals.h"
#include "models/core/supervision.h"
#include "models/core/vector_unit.h"
#include "models/isa/issuer.h"
#include "models/memory/data_cache.h"
#include "models/memory/global_memory.h"

namespace ascsim {

/// Where a core gets its blocks.
class BlockSource {
 public:
  virtual void run_kernel() = 0;
  /// The core's block ended at `time`. Returns its next, if any is left.
  virtual std::optional<std::uint32_t> next_block(Cycles time) = 0;

 protected:
  ~BlockSource() = default;
};

/// It keeps its own time, ahead of the simulation, and stops only when it needs something from it.
class ScalarUnit final : public sc_core::sc_module, public isa::Issuer {
 public:
  SC_HAS_PROCESS(ScalarUnit);
  ScalarUnit(const sc_core::sc_module_name& name, const CoreParts& core, Place& place, VectorUnit& vector,
             PipeUnit& mte2, PipeUnit& mte3, GlobalMemory& gm, BlockSource& blocks);

  void start(std::uint32_t block);
  /// Something that it may be waiting for has happened.
  void wake();
  /// Stops the simulation. The kernel's stack is left as it is.
  [[noreturn]] void abandon();

  /// What it is blocked in, for a deadlock report.
  struct Waiting {
    const Step* step = nullptr;  // a wait or barrier, or a step whose queue is full
    const char* gm_call = nullptr;
    Site gm_site = 0;
  };
  const Waiting& waiting() const { return waiting_; }
  /// The last call that the kernel made.
  Site last_site() const { return last_site_; }
  bool in_block() const { return in_block_; }
  Cycles time() override { return time_; }

  void issue(std::unique_ptr<isa::Instruction> instruction) override;
  void issue(isa::Sync sync) override;
  void access(const isa::ScalarAccess& access) override;
  void clean_data_cache(std::optional<std::uint64_t> gm_offset) override;
  void await_gm(const std::function<bool()>& ready, const char* what) override;
  const isa::VectorResults& results() override;
  void spend(Cycles cycles) override {
    time_ += cycles;
    if (time_ >= next_look_ || supervision::stop_request != 0) look_around(cycles);
  }
  void declare_buffer(Range bytes) override;
  void take_address(Range buffer) override;
  void begin_vf() override;
  void end_vf() override;

 private:
  void run();
  void run_block();
  /// Until `resume_`, or else until `event`.
  void suspend(const sc_core::sc_event* event = nullptr);
  template <class Ready>
  void block_until(Ready&& ready);
  void catch_up();
  /// Yields if the last `spent` cycles ended a quantum, and heeds the limits on a run.
  void look_around(Cycles spent);

  void begin_step(Step& step, Site site, Origin origin);
  void wait_for_room(const PipeUnit& pipe, const Step& step, bool is_function);
  /// Queues the step that has been built in the pipe's slot.
  void enqueue(PipeUnit& pipe, Step& step, bool is_function);
  void send(isa::Sync sync, Site site, Origin origin);
  void send_automatic(const isa::Sync& sync, Site site);
  void send(std::unique_ptr<isa::Instruction>& instruction, Site site);
  void execute_here(Step& step);
  /// For what is not a flag in a plain run. False if nothing is to be issued.
  bool screen(isa::Sync sync, Site site);
  Cycles drain();

  /// The stamps that automatic synchronisation ignores for this call, or nothing if it does not apply.
  std::optional<std::uint64_t> auto_sync_scope(bool seen_by_compiler);
  void synchronise(const isa::Instruction& instruction, std::uint64_t ignored, Site site);
  void insert_event(Pipe from, Pipe to, Site site);
  void access_inside_vf(const isa::ScalarAccess& access, Site site);

  const CoreParts core_;
  const ScalarSpec& spec_;
  Place& place_;
  VectorUnit& vector_;
  PerPipe<PipeUnit*> pipes_;
  GlobalMemory& gm_;
  BlockSource& blocks_;

  AutoSync auto_sync_;
  DataCache cache_;
  BlockLocals block_locals_;
  std::unique_ptr<isa::Instruction> function_;  // until it is queued: an abandoned stack frees nothing
  Step own_step_;                               // the last that ran on S
  Site function_site_ = 0;
  Site last_site_ = 0;

  Cycles time_ = 0;
  Cycles next_look_ = 0;  // before this, `spend` has nothing else to do
  std::uint64_t index_ = 0;
  std::uint64_t seen_library_call_ = 0;
  std::uint64_t library_call_begin_ = 0;
  bool in_block_ = false;
  bool asleep_ = false;
  Waiting waiting_;
  sc_core::sc_event resume_;
};

}  // namespace ascsim
