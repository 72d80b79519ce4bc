// A recorded VF: to the vector pipe, one instruction.
#pragma once

#include <boost/container/static_vector.hpp>
#include <cstdint>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "models/isa/instruction.h"
#include "models/machine/sync.h"
#include "models/vf/draft.h"

namespace ascsim::isa {

class VfExecution;

class VectorFunction final : public Instruction {
 public:
  static constexpr std::uint32_t kMaxOps = VfDraft::kMaxOps;

  VectorFunction();
  ~VectorFunction() override;

  /// The function that `instruction` is, or null.
  static const VectorFunction* from(const Instruction* instruction) {
    const bool is_function = instruction != nullptr && instruction->is_vector_function();
    return is_function ? static_cast<const VectorFunction*>(instruction) : nullptr;
  }

  /// Value numbers tell which instruction wrote them.
  static constexpr std::uint32_t value_of(std::uint32_t op, int result) {
    return op * kMaxResults + result + 1;
  }
  static constexpr std::uint32_t producer_of(std::uint32_t value) { return (value - 1) / kMaxResults; }

  // These are for a function that is sealed, or interrupted.
  const std::vector<RegisterOp>& ops() const { return program_->ops; }
  const std::vector<LoopMark>& marks() const { return program_->marks; }
  /// Other functions may have the same one, until `unshare_program`.
  VfProgram& program() const { return *program_; }
  void unshare_program() { unshare(program_); }
  /// The time that its instructions count from, if its step began at `start`.
  Cycles launched(Cycles start) const { return start - head_start_; }
  void set_head_start(std::uint32_t cycles) { head_start_ = cycles; }
  /// The last instruction that reads `value`; its producer if none does.
  std::uint32_t last_use(std::uint32_t value) const { return program_->last_use[value]; }
  /// Every UB access in program order, once the function has executed.
  const std::vector<Touch>& touched() const { return touched_; }
  /// Whether scalar code inside it made it execute in parts.
  bool interrupted() const { return started_ != nullptr; }

  /// The constraints that it broke, once it has executed.
  const std::vector<VfBreach>& breaches() const { return breaches_; }
  void note(VfBreach breach) const { add_breach(breaches_, std::move(breach)); }
  /// Takes room in the part of UB that holds its printed output.
  void reserve_output(const char* api, std::uint64_t bytes);

  /// False if no load can read what a store wrote.
  bool may_reload() const;
  /// Whether it gathers or scatters.
  bool is_indexed() const { return indexed_; }

  VfDraft& draft() { return draft_; }
  /// What a register holds, counted as the function's own value numbers are.
  std::uint64_t relative(const Register& source) const { return source.value - serial_; }
  /// What a register holds once the last instruction has written it.
  std::uint64_t last_result() const { return serial_ + value_of(draft_.size() - 1, 0); }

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

  /// A few ranges that bound the accesses.
  using Bounds = boost::container::static_vector<Range, 12>;

  void find_last_uses();
  void bound(Mode mode, Range bytes);

  [[gnu::always_inline]] RegisterOp& append(const Definition& definition, const void* caller) {
    RegisterOp& op = draft_.append();
    op.definition = &definition;
    op.caller = caller;
    return op;
  }

  std::uint64_t serial_;  // the high half of its registers' values, which tells them from earlier VFs'
  VfDraft draft_;
  std::shared_ptr<VfProgram> program_;
  std::uintptr_t frame_;  // variables are known by their distance from it, which is the same on every core
  std::uint32_t head_start_ = 0;
  std::vector<Touch> touched_;
  mutable std::vector<VfBreach> breaches_;
  std::uint64_t output_bytes_ = 0;
  std::uint64_t open_loops_ = 0;  // a bit for each, the innermost lowest; clear if it is fully unrolled
  std::vector<std::unique_ptr<std::function<void(const Operands&)>>> prints_;
  Bounds loaded_;
  Bounds stored_;
  bool indexed_ = false;
  std::unique_ptr<VfExecution> started_;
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
