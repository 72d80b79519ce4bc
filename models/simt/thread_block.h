// The threads of one SIMT function on one core. While they run, it stands in for the scalar unit as the
// issuer that kernel code reaches.
#pragma once

#include <boost/container/small_vector.hpp>
#include <vector>

#include "models/run_context.h"
#include "models/simt/fiber.h"
#include "models/simt/warp_timing.h"
#include "models/support/supervision.h"

namespace ascsim::simt {

/// Threads run one after another, warp by warp, each until it ends or has to wait. Only one that waits keeps
/// its stack.
class ThreadBlock final : public isa::Issuer {
 public:
  enum class Outcome : std::uint8_t { finished, paused, failed };
  struct Slice {
    Outcome outcome;
    Cycles end;
  };

  ThreadBlock(RunContext& context, const Place& place);

  void begin(const Step& step);
  /// Runs the threads from `start`, until all have ended or some want other cores to have a turn.
  Slice run(Cycles start);
  /// Of a launch that failed.
  void drop() { threads_.reset(); }

  // What the running thread asks for. `frame` is that of the function which its own code called.
  /// Just before it touches the bytes. With `aligned`, the compiler takes them to lie on a multiple of their
  /// size. False if they are neither in UB nor in GM.
  bool touch(const void* address, std::uint32_t bytes, Use use, bool aligned, const void* frame,
             bool by_tensor = false);
  void note_atomic(bool changed);
  void drop_result() { drops_result_ = true; }
  void check_bound(std::uint64_t threads);
  void wait_at_barrier();
  void fence(bool whole_device);
  void meet_warp(std::uint64_t value, WarpValues& values);
  void enter_scope(bool is_trip);
  void leave_scope() { thread_->path.pop_back(); }
  std::uint32_t number() const { return static_cast<std::uint32_t>(thread_ - threads_.get()); }
  bool is_whole_kernel() const { return function_->is_whole_kernel(); }
  /// Whether `address` is a local variable of the kernel that called the function.
  bool is_callers(const void* address) const;

  void access(const isa::ScalarAccess& access) override;
  void clean_data_cache(std::optional<std::uint64_t> gm_offset) override;
  void spend(Cycles cycles) override;
  void spend_on(std::uint32_t ScalarSpec::* /*cost*/) override { refuse("a call of TPipe or of a queue"); }
  void run_code(ScalarWork work) override;
  Cycles time() override;
  void declare_buffer(Range bytes) override;
  void take_address(Range buffer) override;
  [[noreturn]] void abandon() override;
  void issue(std::unique_ptr<isa::Instruction> instruction) override {
    refuse(instruction->definition().api);
  }
  void issue(isa::Sync sync) override { refuse(describe(sync)); }
  void await_gm(const std::function<bool()>& /*ready*/, const char* what) override { refuse(what); }
  const isa::VectorResults& results() override { refuse("a read of the vector unit's registers"); }
  void begin_vf() override { refuse("a vector function"); }
  void end_vf() override {}

 private:
  enum class State : std::uint8_t { ready, yielded, polling, at_warp_call, at_barrier, ended };
  struct Level {
    std::uint32_t entered = 0;  // how many scopes and warp calls it has had so far
    bool is_trip = false;
  };
  struct Thread {
    State state = State::ready;
    Fiber fiber;
    const void* base = nullptr;
    Site site = 0;  // where it waits
    std::uint64_t value = 0;
    WarpValues* values = nullptr;
    boost::container::small_vector<Level, 4> path;
    std::uint64_t polled[2] = {};  // the last addresses that it read afresh
    std::uint32_t polls = 0;       // of those, since it last changed anything
  };
  /// An allocation that the threads have used.
  struct Window {
    std::uintptr_t address;
    Range offsets;
    std::array<Range, 3> hulls;  // by Mode
    std::uint64_t moved = 0;     // bytes, in this slice
    std::uint64_t charged = 0;
  };

  // thread_block.cpp: the order in which threads run.
  [[noreturn]] static void refuse(std::string_view call);
  [[noreturn]] static void enter(void* block);
  void run_warp(std::uint32_t warp);
  void resume(Thread& thread);
  void wait(State state, Site site);
  void count_step() {
    if (--steps_left_ == 0 || supervision::stop_request != 0) give_way();
  }
  void give_way();
  /// `cost` is a member of the chip.
  void pay(Site site, const double& cost);
  bool release_warp_call(std::span<Thread> lanes);
  void release_barrier();
  bool is_stuck(Cycles now);
  void tell(ThreadSync::Kind kind, Site site = 0, std::uint64_t offset = 0);

  // thread_memory.cpp: their accesses.
  void note_poll(std::uint64_t address, Site site);
  Window* window_of(const void* address, std::uint32_t bytes, Mode mode);
  void note(const ThreadAccess& access, std::uint32_t pieces, bool drops_result);
  double gm_cycles();
  void record_footprint();

  RunContext& context_;
  const Place& place_;
  const Step* step_ = nullptr;
  Function* function_ = nullptr;
  WarpTiming timing_;
  std::unique_ptr<Thread[]> threads_;
  std::uint32_t count_ = 0;
  std::uint32_t live_ = 0;
  Thread* thread_ = nullptr;
  std::uint32_t steps_left_ = 0;
  std::uint64_t polls_ = 0;  // in this slice
  std::uint64_t clock_ = 0;
  bool failed_ = false;
  bool drops_result_ = false;
  bool bound_reported_ = false;
  std::vector<Window> windows_;
  std::vector<std::uint8_t> ub_uses_;  // a bit for each Mode
  Range ub_hull_;
  std::uint32_t ub_limit_ = 0;
};

}  // namespace ascsim::simt
