// A recorded VF: to the vector pipe, one instruction.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "models/isa/instruction.h"
#include "models/machine/sync.h"
#include "models/vf/draft.h"

namespace ascsim::isa {

struct VfProgress;

class VectorFunction final : public Instruction {
 public:
  static constexpr std::uint32_t kMaxOps = VfDraft::kMaxOps;

  /// `cache` is that of its chip, and `registers` those of its core.
  VectorFunction(VfCache& cache, VfRegisters& registers);
  ~VectorFunction() override;

  /// The function that `instruction` is, or null.
  static const VectorFunction* from(const Instruction* instruction) {
    const bool is_function = instruction != nullptr && instruction->is_vector_function();
    return is_function ? static_cast<const VectorFunction*>(instruction) : nullptr;
  }

  VfCache& cache() const { return cache_; }
  VfRegisters& registers() const { return registers_; }

  // These are for a function that is sealed. Other functions may have the same plan.
  VfPlan& plan() const { return *plan_; }
  const VfProgram& program() const { return plan_->program; }
  const std::vector<RegisterOp>& ops() const { return program().ops; }
  const std::vector<LoopMark>& marks() const { return program().marks; }

  /// Null until the vector unit has timed it.
  const VfSchedule* schedule() const { return schedule_.get(); }
  /// Zeros until then.
  OpSpan span(std::uint32_t op) const { return schedule_ ? schedule_->spans[op] : OpSpan{}; }
  void set_schedule(std::shared_ptr<const VfSchedule> schedule, std::uint32_t head_start) {
    schedule_ = std::move(schedule);
    head_start_ = head_start;
  }
  /// The time that its instructions count from, if its step began at `start`.
  Cycles launched(Cycles start) const { return start - head_start_; }
  /// The last instruction that reads `value`; its producer if none does.
  std::uint32_t last_use(std::uint32_t value) const { return program().last_use[value]; }
  /// Every UB access in program order, once the function has executed.
  const std::vector<Touch>& touched() const { return fixed_accesses_ ? plan_->calls->used : touched_; }
  /// Whether `touched` is known to be the same for every function with this program.
  bool has_fixed_accesses() const { return fixed_accesses_; }
  /// Whether scalar code inside it made it execute in parts.
  bool interrupted() const { return started_ != nullptr; }

  /// The constraints that it broke, once it has executed.
  const std::vector<VfBreach>& breaches() const { return breaches_; }
  void note(VfBreach breach) const { add_breach(breaches_, std::move(breach)); }
  /// Takes room in the part of UB that holds its printed output.
  void reserve_output(const char* api, std::uint64_t bytes);

  /// False if no load can read what a store wrote.
  bool may_reload() const { return program().may_reload; }
  /// Whether it gathers or scatters.
  bool is_indexed() const { return indexed_; }

  VfDraft& draft() { return draft_; }
  /// Stands for a variable of the function's body, and is the same on every core.
  std::uintptr_t name_of(const Register& variable) const {
    return reinterpret_cast<std::uintptr_t>(&variable) - frame_;
  }

  void mark(LoopMark::Kind kind, std::uint32_t unroll = 1, const void* caller = nullptr);
  /// Executes what has been recorded so far, and records the scalar access that needs it.
  void interrupt(Memory& memory, Mode mode, std::uint32_t offset, std::uint32_t bytes, const void* caller);
  /// Ends the recording.
  void seal();

  void execute(Memory& memory) const override;
  void refine(std::vector<Touch>& touched) override;

 private:
  friend class Recorder;
  friend void record_print(const Register*, std::function<void(const Operands&)>, const void*);

  [[gnu::always_inline]] RegisterOp& append(const Definition& definition, const void* caller) {
    RegisterOp& op = draft_.append();
    op.definition = &definition;
    op.caller = caller;
    return op;
  }

  VfDraft draft_;
  VfCache& cache_;
  VfRegisters& registers_;
  std::shared_ptr<VfPlan> plan_;
  std::shared_ptr<const VfSchedule> schedule_;
  std::uintptr_t frame_;  // variables are known by their distance from it
  std::uint32_t head_start_ = 0;
  std::vector<Touch> touched_;
  mutable std::vector<VfBreach> breaches_;
  std::uint64_t output_bytes_ = 0;
  std::uint64_t open_loops_ = 0;  // a bit for each, the innermost lowest; clear if it is fully unrolled
  std::vector<std::unique_ptr<std::function<void(const Operands&)>>> prints_;
  bool indexed_ = false;
  bool fixed_accesses_ = false;
  std::unique_ptr<VfProgress> started_;
};

/// The class of a load or store; nothing for other instructions.
MemClass access_class(const RegisterOp& op);

/// Whether it is a gather or scatter in UB.
bool is_indexed(const RegisterOp& op);

bool is_barrier(const RegisterOp& op);
MemClass barrier_earlier(const RegisterOp& op);
MemClass barrier_later(const RegisterOp& op);
const char* name(MemClass accesses);

}  // namespace ascsim::isa
