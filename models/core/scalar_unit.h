// The scalar unit: it turns what the kernel's own code calls into steps, and feeds the other pipes.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <systemc>

#include "models/core/auto_sync.h"
#include "models/core/scalar_thread.h"
#include "models/exec/executor.h"
#include "models/memory/data_cache.h"

namespace ascsim {

class ScalarUnit final : public ScalarThread {
 public:
  ScalarUnit(const sc_core::sc_module_name& name, RunContext& context, Place& place);
  ~ScalarUnit() override;

  /// The other pipes, by slot from 1.
  sc_core::sc_port<QueueIf, 0> queues;
  sc_core::sc_port<SyncIf> sync;
  sc_core::sc_port<ExecuteIf> executor;
  sc_core::sc_port<RecordIf, 1, sc_core::SC_ZERO_OR_MORE_BOUND> vector;

  /// What it is blocked in, for a deadlock report.
  struct Waiting {
    const Step* step = nullptr;  // a wait or barrier, or a step whose queue is full
    const char* gm_call = nullptr;
    Site gm_site = 0;
  };
  const Waiting& waiting() const { return waiting_; }
  /// The last call that the kernel made.
  Site last_site() const { return last_site_; }

  void issue(std::unique_ptr<isa::Instruction> instruction) override;
  void issue(isa::Sync request) override;
  void access(const isa::ScalarAccess& access) override;
  void clean_data_cache(std::optional<std::uint64_t> gm_offset) override;
  void await_gm(const std::function<bool()>& ready, const char* what) override;
  const isa::VectorResults& results() override;
  void declare_buffer(Range bytes) override;
  void take_address(Range buffer) override;
  void spend_on(std::uint32_t ScalarSpec::*cost) override;
  void run_code(ScalarWork work) override;
  std::uint32_t last_sender() override { return sync->last_sender(); }
  const std::uint8_t* look_at(Space space) override;
  void begin_vf() override;
  void end_vf() override;

 private:
  void end_of_elaboration() override;
  void begin_launch() override;
  void begin_block() override;
  void start_kernel() override;
  void drain() override;

  /// `cost` is a member of the chip.
  void pay(const std::uint32_t& cost) {
    context_.costs.add(cost, cost);
    spend(cost);
  }

  void begin_step(Step& step, Site site, Origin origin);
  Cycles wait_for_room(const QueueIf& queue, const Step& step);
  /// Queues the step that has been built in the pipe's slot.
  void enqueue(QueueIf& queue, Step& step);
  void send(isa::Sync request, Site site, Origin origin);
  void send_automatic(const isa::Sync& request, Site site);
  void send(std::unique_ptr<isa::Instruction>& instruction, Site site);
  void execute_here(Step& step);
  /// For what is not a flag in a plain run. False if nothing is to be issued.
  bool screen(isa::Sync& request, Site site);
  [[noreturn]] void stop_for_other_kind(const std::string& call, Pipe pipe) const;
  void pass_over(std::unique_ptr<isa::Instruction> instruction);

  /// The stamps that automatic synchronisation ignores for this call, or nothing if it does not apply.
  std::optional<std::uint64_t> auto_sync_scope(bool seen_by_compiler);
  void synchronise(const isa::Instruction& instruction, std::uint64_t ignored, Site site);
  void insert_event(Pipe from, Pipe to, Site site);
  void access_inside_vf(const isa::ScalarAccess& access, Site site);

  const ScalarSpec& spec_;
  isa::SyncEditor* editor_ = nullptr;
  PerPipe<QueueIf*> queue_of_;
  PerPipe<Pipe> pipe_in_slot_;
  std::uint64_t index_ = 0;
  std::uint64_t seen_library_call_ = 0;
  std::uint64_t library_call_begin_ = 0;
  Site function_site_ = 0;
  Site last_site_ = 0;
  Waiting waiting_;
  const bool on_cube_;
  std::unique_ptr<std::uint8_t[]> absent_ub_;  // what vector code points at on a cube core
  std::vector<Pipe> other_pipes_;
  bool is_cold_ = false;
  bool has_started_ = false;             // a block of this launch
  double code_fraction_ = 0;             // of a cycle, not yet spent
  Cycles last_event_ = 0;                // when the observers last heard of S
  bool after_vector_call_ = false;       // with nothing since that the compiler could not fuse across
  std::uint64_t last_library_call_ = 0;  // that issued an instruction

  AutoSync auto_sync_;
  std::unique_ptr<isa::Instruction> function_;  // the VF that is being recorded
  Step own_step_;                               // the last that ran on S
  DataCache cache_;
};

}  // namespace ascsim
