#include "models/core/scalar_unit.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "models/isa/c_call.h"
#include "models/isa/constraint.h"
#include "models/isa/fault.h"
#include "models/isa/sync_editor.h"

namespace ascsim {
namespace {

using isa::Sync;
using isa::SyncEditor;
using isa::SyncKind;

/// How far scalar code may run ahead, so that other cores get their turn.
constexpr Cycles kQuantum = 20'000;

const isa::Constraint& kIdExists = isa::constrain({.calls = "SetFlag, WaitFlag, Mutex",
                                                   .rule = "Event IDs are 0 to 7, and mutex IDs 0 to 31",
                                                   .kind = Kind::flag_misuse,
                                                   .breach = isa::Breach::stop});

void require_valid_id(const Sync& sync) {
  const bool mutex = sync.kind == SyncKind::lock || sync.kind == SyncKind::unlock;
  const bool cross_core = sync.kind == SyncKind::cross_set || sync.kind == SyncKind::cross_wait;
  const int ids = mutex ? isa::kMutexIds : cross_core ? isa::kCrossCoreIds : isa::kEventIds;
  if (sync.id >= 0 && sync.id < ids) return;
  breach(kIdExists, fmt::format("{} ID {} does not exist: IDs are 0 to {}",
                                mutex        ? "mutex"
                                : cross_core ? "cross-core flag"
                                             : "event",
                                sync.id, ids - 1));
}

[[noreturn]] void stop_inside_vf(const isa::Instruction& instruction) {
  stop(Kind::unsupported, fmt::format("{} was called inside a vector function", instruction.definition().api),
       "move it outside, or use the Reg:: call that does the same");
}

}  // namespace

ScalarUnit::ScalarUnit(const sc_core::sc_module_name& name, const CoreParts& core, Place& place,
                       VectorUnit& vector, PipeUnit& mte2, PipeUnit& mte3, GlobalMemory& gm,
                       BlockSource& blocks)
    : sc_module(name),
      core_(core),
      spec_(core.context.spec.scalar),
      place_(place),
      vector_(vector),
      pipes_{{nullptr, &vector, &mte2, &mte3}},
      gm_(gm),
      blocks_(blocks) {
  SC_THREAD(run);
  set_stack_size(kStackBytes);
  sensitive << resume_;
  dont_initialize();
}

void ScalarUnit::start(std::uint32_t block) {
  place_.block = block;
  resume_.notify(sc_core::SC_ZERO_TIME);
}

void ScalarUnit::run() {
  for (;; wait()) {
    time_ = next_look_ = 0;
    cache_.drop(std::nullopt);
    for (std::optional<std::uint32_t> block = place_.block; block; block = blocks_.next_block(time_)) {
      place_.block = *block;
      run_block();
    }
  }
}

[[gnu::noinline]] void ScalarUnit::run_block() {
  const RunContext& context = core_.context;
  state = {.arch = context.spec.arch,
           .block_index = place_.block,
           .block_count = context.launch.blocks,
           .ub_bytes = context.spec.ub.usable_bytes,
           .ub_physical_bytes = context.spec.ub.bytes,
           .dynamic_ub_bytes = context.launch.dynamic_ub_bytes,
           .ub = core_.ub.data()};
  index_ = 0;
  in_block_ = true;
  auto_sync_.reset();
  core_.ub.begin_block();
  core_.sync.begin_block();
  for (const Pipe pipe : {Pipe::v, Pipe::mte2, Pipe::mte3}) pipes_[pipe]->begin_block(time_);
  context.observer.on_block_begin(place_, time_);

  block_locals_.begin_block();
  block_locals_.resume(state);
  running = this;
  set_stack_base(stack_base = __builtin_frame_address(0));
  spend(spec_.issue_cycles);
  blocks_.run_kernel();
  modes.end_block();
  owned_locals.clear();
  locals = {};

  const Cycles scalar_end = time_;
  time_ = drain();
  catch_up();
  running = nullptr;
  set_stack_base(nullptr);
  in_block_ = false;
  ++supervision::work_done;
  context.observer.on_block_end(place_, scalar_end, time_);
}

void ScalarUnit::suspend(const sc_core::sc_event* event) {
  block_locals_.suspend();
  running = nullptr;
  set_stack_base(nullptr);
  event != nullptr ? wait(*event) : wait();
  set_stack_base(stack_base);
  running = this;
  block_locals_.resume(state);
}

template <class Ready>
void ScalarUnit::block_until(Ready&& ready) {
  while (!ready()) {
    asleep_ = true;
    suspend();
    time_ = std::max(time_, core_.context.now());
  }
}

void ScalarUnit::wake() {
  if (std::exchange(asleep_, false)) resume_.notify();
}

void ScalarUnit::catch_up() {
  const Cycles now = core_.context.now();
  if (time_ <= now) return;
  resume_.notify(sc_core::sc_time::from_value(time_ - now));
  suspend();
}

void ScalarUnit::abandon() {
  sc_core::sc_pause();
  for (;;) suspend();
}

void ScalarUnit::look_around(Cycles spent) {
  if (supervision::stop_request != 0) supervision::on_stop_request();
  const Cycles max_cycles = core_.context.max_cycles;
  next_look_ = std::min((time_ / kQuantum + 1) * kQuantum, max_cycles);
  if ((time_ - spent) / kQuantum != time_ / kQuantum || time_ > max_cycles) catch_up();
}

Cycles ScalarUnit::drain() {
  const Cycles began = time_;
  Cycles drained = began;
  for (const Pipe pipe : {Pipe::v, Pipe::mte2, Pipe::mte3}) {
    block_until([&] { return pipes_[pipe]->empty(); });
    drained = std::max(drained, pipes_[pipe]->drained_at());
  }
  return std::max(drained, time_);
}

[[gnu::always_inline]] inline void ScalarUnit::begin_step(Step& step, Site site, Origin origin) {
  step.origin = origin == Origin::user && library_call != nullptr ? Origin::library : origin;
  step.site = last_site_ = site;
  step.library_call = library_call != nullptr || !hidden_from_compiler ? library_call : isa::c_call();
  step.index = ++index_;
  step.start = step.end = step.contention = step.ticket = 0;
}

void ScalarUnit::wait_for_room(const PipeUnit& pipe, const Step& step, bool is_function) {
  waiting_.step = &step;
  block_until([&] {
    return !pipe.full() && !(is_function && vector_.functions == core_.context.spec.vf.queued_functions);
  });
  waiting_.step = nullptr;
  if (is_function) ++vector_.functions;
}

[[gnu::always_inline]] inline void ScalarUnit::enqueue(PipeUnit& pipe, Step& step, bool is_function) {
  const Cycles ready = time_;
  if (is_function || pipe.full()) wait_for_room(pipe, step, is_function);
  step.issued = time_ = std::max(time_, pipe.room_since());
  step.queue_stall = time_ - ready;
  core_.context.observer.on_issue(place_, step);
  pipe.push();
}

[[gnu::always_inline]] inline void ScalarUnit::send(Sync sync, Site site, Origin origin) {
  spend(spec_.sync_issue_cycles);
  PipeUnit* const pipe = pipes_[sync.pipe];
  Step& step = pipe != nullptr ? pipe->slot() : own_step_;
  begin_step(step, site, origin);
  step.sync = sync;
  step.pipe = sync.pipe;
  core_.sync.admit(step);
  auto_sync_.record(step.sync, step.index);
  if (pipe == nullptr) {
    execute_here(step);
  } else {
    enqueue(*pipe, step, false);
  }
}

void ScalarUnit::send_automatic(const Sync& sync, Site site) {
  if (SyncEditor::active == nullptr || SyncEditor::active->keep_automatic(sync, site))
    send(sync, site, Origin::automatic);
}

void ScalarUnit::execute_here(Step& step) {
  step.issued = step.start = time_;
  core_.context.observer.on_issue(place_, step);
  const SyncKind kind = step.sync.kind;
  const bool waits = kind == SyncKind::wait_flag || kind == SyncKind::lock || kind == SyncKind::cross_wait;
  waiting_.step = &step;
  if (kind == SyncKind::barrier_all) {
    time_ = drain() + spec_.flag_cycles;
  } else if (waits) {
    SyncUnit::Signal signal = 0;
    block_until([&] { return (signal = core_.sync.take(step)) != SyncUnit::kNotYet; });
    time_ = std::max(time_, signal);
  }
  waiting_.step = nullptr;
  // Code that is not instrumented may now read what it waited for.
  if (waits || kind == SyncKind::barrier_all) core_.context.backlog.settle();
  step.end = time_;
  core_.context.observer.on_retire(place_, step);
  if (!waits && kind != SyncKind::barrier_all && kind != SyncKind::barrier) core_.sync.raise(step);
}

bool ScalarUnit::screen(Sync sync, Site site) {
  if (library_call == nullptr || sync.id != isa::kAutomaticEventId) require_valid_id(sync);
  if (recording != nullptr) {
    stop(Kind::unsupported, describe(sync) + " was called inside a vector function",
         "move it outside; inside a vector function, use Reg::LocalMemBar");
  }
  if (SyncEditor::active != nullptr && !SyncEditor::active->keep(sync, site)) return false;
  // dav-3510 runs vector work in order, and compiles this to nothing.
  if (sync.kind != SyncKind::barrier || sync.pipe != Pipe::v || state.arch != Arch::dav_3510) return true;
  if (library_call == nullptr) core_.context.observer.on_compiled_away(place_, sync, site);
  spend(0);
  return false;
}

void ScalarUnit::issue(Sync sync) {
  const Site site = site_of_frame(__builtin_frame_address(0));
  const bool plain = sync.kind != SyncKind::barrier && static_cast<unsigned>(sync.id) < isa::kEventIds &&
                     recording == nullptr && SyncEditor::active == nullptr;
  if (plain || screen(sync, site)) send(sync, site, Origin::user);
}

[[gnu::always_inline]] inline std::optional<std::uint64_t> ScalarUnit::auto_sync_scope(
    bool seen_by_compiler) {
  if (library_call != nullptr && std::exchange(seen_library_call_, library_calls) != library_calls) {
    library_call_begin_ = ++index_;
  }
  if (core_.context.launch.auto_sync && !hidden_from_compiler &&
      (seen_by_compiler || library_call != nullptr))
    return 0;
  return library_call != nullptr ? std::optional(library_call_begin_) : std::nullopt;
}

void ScalarUnit::insert_event(Pipe from, Pipe to, Site site) {
  send_automatic(Sync::set_flag(from, to, isa::kAutomaticEventId), site);
  send_automatic(Sync::wait_flag(from, to, isa::kAutomaticEventId), site);
}

[[gnu::always_inline]] inline void ScalarUnit::synchronise(const isa::Instruction& instruction,
                                                           std::uint64_t ignored, Site site) {
  const Pipe pipe = instruction.pipe();
  if (auto_sync_.must_wait(pipe, Pipe::s, instruction.footprint(), ignored))
    insert_event(Pipe::s, pipe, site);
  if (pipe == Pipe::v && state.arch == Arch::dav_2201 &&
      auto_sync_.must_wait(pipe, pipe, instruction.footprint(), ignored))
    send_automatic(Sync::barrier(Pipe::v), site);
}

[[gnu::always_inline]] inline void ScalarUnit::send(std::unique_ptr<isa::Instruction>& instruction,
                                                    Site site) {
  const Pipe pipe = instruction->pipe();
  const bool is_function = instruction->is_vector_function();
  if (SyncEditor::active != nullptr) SyncEditor::active->before_work(pipe);
  // A VF works on raw pointers, which the compiler does not follow.
  const auto ignored = auto_sync_scope(!is_function);
  if (ignored) synchronise(*instruction, *ignored, site);
  ++supervision::work_done;
  spend(spec_.issue_cycles);
  Step& step = pipes_[pipe]->slot();
  begin_step(step, site, Origin::user);
  if (ignored) auto_sync_.record(pipe, instruction->footprint(), step.index);
  step.sync = {};
  step.pipe = pipe;
  step.instruction = std::move(instruction);
  enqueue(*pipes_[pipe], step, is_function);
}

void ScalarUnit::issue(std::unique_ptr<isa::Instruction> instruction) {
  if (recording != nullptr) stop_inside_vf(*instruction);
  send(instruction, site_of_frame(__builtin_frame_address(0)));
}

void ScalarUnit::access(const isa::ScalarAccess& access) {
  const Site site = last_site_ = site_of_frame(__builtin_frame_address(0));
  if (recording != nullptr && access.space == Space::ub) return access_inside_vf(access, site);
  if (SyncEditor::active != nullptr) SyncEditor::active->before_work(Pipe::s);

  const isa::Access bytes{{access.bytes.begin, access.bytes.size()}, "", access.space, access.mode};
  const bool by_tensor = access.path == isa::ScalarPath::tensor || library_call != nullptr;
  // Our reading of others' reports: the compiler orders a raw read after V, but not after a copy.
  const bool after_vector = access.space == Space::ub && access.mode == Mode::read;
  if (const auto ignored = auto_sync_scope(by_tensor || after_vector)) {
    for (const Pipe earlier : {Pipe::v, Pipe::mte2, Pipe::mte3}) {
      if (!by_tensor && earlier != Pipe::v) continue;
      if (auto_sync_.must_wait(Pipe::s, earlier, {&bytes, 1}, *ignored)) insert_event(earlier, Pipe::s, site);
    }
    auto_sync_.record_scalar(bytes, index_ + 1);
  }

  const Cycles start = time_;
  const bool uncached = access.path == isa::ScalarPath::uncached;
  if (access.space == Space::ub) {
    spend(spec_.ub_access_cycles + core_.context.jitter.delay(16));
  } else {
    spend(!uncached && cache_.touch(access.bytes.begin) ? spec_.gm_hit_cycles : spec_.gm_miss_cycles);
  }
  // With nothing queued, only this unit can change UB.
  if (access.space == Space::gm ||
      !(vector_.empty() && pipes_[Pipe::mte2]->empty() && pipes_[Pipe::mte3]->empty())) {
    catch_up();
  }
  core_.context.backlog.settle();
  if (access.mode != Mode::read) {
    ++supervision::work_done;
    core_.ub.before_write(bytes);
    if (access.space == Space::gm) gm_.written.notify();
  }
  core_.context.observer.on_scalar_access(place_, {access, site, index_, start, time_});
  if (uncached) ++index_;  // it publishes earlier accesses, so later ones need another stamp
}

void ScalarUnit::access_inside_vf(const isa::ScalarAccess& access, Site site) {
  spend(0);
  block_until([&] { return vector_.empty(); });
  time_ = std::max(time_, vector_.drained_at());
  catch_up();
  core_.ub.before_write({{0, state.ub_physical_bytes}, "", Space::ub, Mode::write});
  isa::Memory memory = core_.ub.memory();
  recording->interrupt(memory, access.mode, static_cast<std::uint32_t>(access.bytes.begin),
                       static_cast<std::uint32_t>(access.bytes.size()), outside_caller(site));
  if (!memory.fault.empty()) error(memory.fault_kind, "this vector function " + memory.fault);
}

void ScalarUnit::clean_data_cache(std::optional<std::uint64_t> gm_offset) {
  spend(spec_.gm_miss_cycles);
  catch_up();
  cache_.drop(gm_offset);
  core_.context.observer.on_cache_clean(place_, gm_offset, current_site());
}

void ScalarUnit::await_gm(const std::function<bool()>& ready, const char* what) {
  catch_up();
  const Cycles start = time_;
  waiting_ = {nullptr, what, current_site()};
  for (core_.context.backlog.settle(); !ready(); core_.context.backlog.settle()) suspend(&gm_.written);
  time_ = std::max(time_, core_.context.now());
  core_.context.observer.on_gm_wait(place_, what, waiting_.gm_site, start, time_);
  waiting_ = {};
}

const isa::VectorResults& ScalarUnit::results() {
  insert_event(Pipe::v, Pipe::s, current_site());
  return *core_.ub.memory().results;
}

void ScalarUnit::declare_buffer(Range bytes) {
  core_.context.observer.on_buffer(place_, bytes, current_site());
}

void ScalarUnit::take_address(Range buffer) { core_.context.observer.on_address_taken(place_, buffer); }

void ScalarUnit::begin_vf() {
  function_site_ = current_site();
  function_ = vector_.new_function();
  recording = static_cast<isa::VectorFunction*>(function_.get());
}

void ScalarUnit::end_vf() {
  std::exchange(recording, nullptr)->seal();
  send(function_, function_site_);
}

}  // namespace ascsim
