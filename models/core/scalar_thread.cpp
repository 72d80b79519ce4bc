#include "models/core/scalar_thread.h"

#include <algorithm>
#include <exception>

namespace ascsim {
namespace {

/// How far scalar code may run ahead, so that other cores get their turn.
constexpr Cycles kQuantum = 20'000;

}  // namespace

ScalarThread::ScalarThread(const sc_core::sc_module_name& name, RunContext& context, Place& place)
    : sc_module(name), blocks("blocks"), context_(context), place_(place) {
  SC_THREAD(run);
  set_stack_size(kStackBytes);
  sensitive << resume_;
  dont_initialize();
}

void ScalarThread::start(std::uint32_t block) {
  place_.block = block;
  resume_.notify(sc_core::SC_ZERO_TIME);
}

void ScalarThread::quit() {
  quitting_ = true;
  resume_.notify(sc_core::SC_ZERO_TIME);
}

void ScalarThread::run() {
  if (setjmp(outside_kernel_) != 0) {
    std::set_terminate(programs_handler_);
    forget_block();
    wait();
  }
  for (; !quitting_; wait()) {
    time_ = context_.now();
    next_look_ = 0;
    if (std::exchange(launch_, context_.launches) != context_.launches) begin_launch();
    for (std::optional<std::uint32_t> block = place_.block; block;
         block = blocks->next_block(place_.core, time_)) {
      place_.block = *block;
      run_block();
    }
  }
}

[[gnu::noinline]] void ScalarThread::run_block() {
  in_block_ = true;
  begin_block();
  context_.observer.on_block_begin(place_, time_);

  block_locals_.begin_block();
  block_locals_.resume(state);
  running = this;
  set_stack_base(stack_base = __builtin_frame_address(0));
  start_kernel();
  blocks->run_kernel();
  modes.end_block();
  owned_locals.clear();
  locals = {};

  const Cycles scalar_end = time_;
  drain();
  catch_up();
  running = nullptr;
  set_stack_base(nullptr);
  in_block_ = false;
  ++supervision::work_done;
  context_.observer.on_block_end(place_, scalar_end, time_);
}

void ScalarThread::suspend(bool for_gm) {
  if (dropping) leave_kernel();
  block_locals_.suspend();
  running = nullptr;
  set_stack_base(nullptr);
  for_gm ? wait(context_.gm_written) : wait();
  set_stack_base(stack_base);
  running = this;
  block_locals_.resume(state);
  if (dropping) unwind();
}

void ScalarThread::catch_up() {
  const Cycles now = context_.now();
  if (time_ <= now) return;
  resume_.notify(context_.duration(time_ - now));
  suspend();
}

void ScalarThread::look_around(Cycles spent) {
  if (dropping) leave_kernel();
  if (supervision::stop_request != 0) supervision::on_stop_request();
  const Cycles max_cycles = context_.max_cycles;
  next_look_ = std::min((time_ / kQuantum + 1) * kQuantum, max_cycles);
  if ((time_ - spent) / kQuantum != time_ / kQuantum || time_ > max_cycles) catch_up();
}

void ScalarThread::abandon() {
  if (!dropping) blocks->abandon_launch();
  for (;;) suspend();
}

void ScalarThread::drop() {
  resume_.cancel();
  if (!in_block_) return;
  dropping = true;
  next_look_ = 0;
  resume_.notify(sc_core::SC_ZERO_TIME);
  context_.gm_written.notify(sc_core::SC_ZERO_TIME);
}

/// Only our own frames are unwound, to free what they hold. It gives up where one of their destructors would
/// issue or wait, and at a noexcept function, which calls the terminate handler.
void ScalarThread::unwind() {
  programs_handler_ = std::set_terminate(leave_kernel);
  const auto at_frame = [](int /*version*/, _Unwind_Action actions, _Unwind_Exception_Class /*class*/,
                           _Unwind_Exception* /*exception*/, _Unwind_Context* frame, void* base) {
    if ((actions & _UA_END_OF_STACK) != 0 || !is_own_code(reinterpret_cast<void*>(_Unwind_GetIP(frame))) ||
        _Unwind_GetCFA(frame) > reinterpret_cast<std::uintptr_t>(base))
      leave_kernel();
    return _URC_NO_REASON;
  };
  _Unwind_ForcedUnwind(&unwinding_, at_frame, const_cast<void*>(stack_base));
  leave_kernel();
}

void ScalarThread::leave_kernel() { std::longjmp(static_cast<ScalarThread*>(running)->outside_kernel_, 1); }

void ScalarThread::forget_block() {
  owned_locals.clear();
  locals = {};
  modes = {};
  library_call = nullptr;
  lent_site = 0;
  recording = nullptr;
  vf_depth = 0;
  hidden_from_compiler = dropping = in_block_ = asleep_ = false;
  running = nullptr;
  set_stack_base(nullptr);
}

}  // namespace ascsim
