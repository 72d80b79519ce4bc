#include "models/core/scalar_unit.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "models/isa/c_call.h"
#include "models/isa/constraint.h"
#include "models/isa/fault.h"
#include "models/isa/hand_over.h"
#include "models/isa/sync_editor.h"
#include "models/machine/flags.h"
#include "models/vf/vector_function.h"

namespace ascsim {
namespace {

using isa::Sync;
using isa::SyncKind;

// Kernels that run on chips pass uninitialised IDs, so the run goes on with the low bits.
const isa::Constraint& kEventIdExists =
    isa::constrain({.calls = "SetFlag, WaitFlag", .rule = "Event IDs are 0 to 7", .kind = Kind::flag_misuse});
const isa::Constraint& kIdExists =
    isa::constrain({.calls = "Mutex, CrossCoreSetFlag, CrossCoreWaitFlag",
                    .rule = "Mutex IDs are 0 to 31, and cross-core flag IDs 0 to 15, or 31 in mode 4",
                    .kind = Kind::flag_misuse,
                    .breach = isa::Breach::stop});

const isa::Constraint& kOwnPipe = isa::constrain({.calls = "CrossCoreSetFlag, CrossCoreWaitFlag",
                                                  .rule = "The pipe is one of the core that makes the call",
                                                  .kind = Kind::non_portable,
                                                  .breach = isa::Breach::warning});

constexpr const char* kGuardVectorCode =
    "declare the kernel __mix__(1, 2), and put vector code under `if ASCEND_IS_AIV`";

void require_valid_id(Sync& sync) {
  const bool mutex = sync.kind == SyncKind::lock || sync.kind == SyncKind::unlock;
  const bool cross_core = sync.kind == SyncKind::cross_set || sync.kind == SyncKind::cross_wait;
  const int cross_core_ids = (sync.mode >= isa::CrossCoreMode::one_vector ? 2 : 1) * isa::kCrossCoreIds;
  const int ids = mutex ? isa::kMutexIds : cross_core ? cross_core_ids : isa::kEventIds;
  if (sync.id >= 0 && sync.id < ids) return;
  breach(mutex || cross_core ? kIdExists : kEventIdExists,
         fmt::format("{} ID {} does not exist: IDs are 0 to {}",
                     mutex        ? "mutex"
                     : cross_core ? "cross-core flag"
                                  : "event",
                     sync.id, ids - 1));
  sync.id &= ids - 1;
}

[[noreturn]] void stop_inside_vf(const isa::Instruction& instruction) {
  stop(Kind::unsupported, fmt::format("{} was called inside a vector function", instruction.definition().api),
       "move it outside, or use the Reg:: call that does the same");
}

}  // namespace

ScalarUnit::ScalarUnit(const sc_core::sc_module_name& name, RunContext& context, Place& place)
    : ScalarThread(name, context, place),
      queues("queues"),
      sync("sync"),
      executor("executor"),
      vector("vector"),
      spec_(context.spec.scalar),
      on_cube_(place.core >= context.spec.cores),
      other_pipes_(context.spec.kind_of(place.core).pipes()),
      auto_sync_(vector_core()),
      cache_(spec_.data_cache_bytes, spec_.data_cache_ways) {
  std::erase(other_pipes_, Pipe::s);
}

ScalarUnit::~ScalarUnit() = default;

void ScalarUnit::end_of_elaboration() {
  for (const Pipe pipe : other_pipes_) {
    queue_of_[pipe] = queues[static_cast<int>(index(pipe)) - 1];
    pipe_in_slot_[pipe] = pipe;
  }
}

void ScalarUnit::begin_launch() {
  cache_.drop(std::nullopt);
  editor_ = context_.environment.editor;
  waiting_ = {};
  function_.reset();
  is_cold_ = context_.cold_start.is_cold(place_.core);
  has_started_ = false;
}

void ScalarUnit::begin_block() {
  const ChipSpec& chip = context_.spec;
  executor->begin_block();
  state = {.arch = chip.arch,
           .block_index = block_number(place_.block),
           .block_count = context_.launch.blocks,
           .mix = context_.launch.mix,
           .on_cube = on_cube_,
           .ub_bytes = chip.ub.usable_bytes,
           .ub_physical_bytes = chip.ub.bytes,
           .dynamic_ub_bytes = context_.launch.dynamic_ub_bytes,
           .ub = executor->memory().ub};
  if (on_cube_) {
    if (!absent_ub_) absent_ub_.reset(new std::uint8_t[chip.ub.bytes]());
    state.ub = absent_ub_.get();
  }
  relay = nullptr;
  index_ = 0;
  auto_sync_.reset();
  sync->begin_block();
  for (const Pipe pipe : other_pipes_) queue_of_[pipe]->begin_block(time_);
}

void ScalarUnit::start_kernel() {
  code_fraction_ = 0;
  after_vector_call_ = false;
  if (!std::exchange(has_started_, true) && is_cold_) pay(context_.spec.cold.entry_cycles);
  pay(spec_.start_cycles);
  context_.observer.on_scalar_code(place_, CodeKind::start, context_.launch.site, last_event_ = time_);
}

void ScalarUnit::spend_on(std::uint32_t ScalarSpec::*cost) { pay(spec_.*cost); }

void ScalarUnit::run_code(ScalarWork work) {
  double cycles = code_fraction_;
  for (int op = 0; op < kScalarOps; ++op) {
    if (work[ScalarOp(op)] == 0) continue;
    const double part = work[ScalarOp(op)] * spec_.code[op];
    context_.costs.add(spec_.code[op], part);
    cycles += part;
  }
  const auto whole = static_cast<std::int64_t>(cycles);
  code_fraction_ = cycles - static_cast<double>(whole);
  spend(whole);
  // A prime, so that the samples of a loop fall on each of its statements in proportion.
  constexpr Cycles kSampleCycles = 127;
  if (time_ - last_event_ < kSampleCycles || time_ / kSampleCycles == (time_ - whole) / kSampleCycles) return;
  last_site_ = site_of_frame(__builtin_frame_address(0));
  context_.observer.on_scalar_code(place_, CodeKind::statement, last_site_, time_);
}

void ScalarUnit::drain() {
  Cycles drained = time_;
  for (const Pipe pipe : other_pipes_)
    drained = std::max(drained, block_until([&] { return queue_of_[pipe]->idle_since(); }));
  time_ = std::max(drained, time_);
}

void ScalarUnit::stop_for_other_kind(const std::string& call, Pipe pipe) const {
  stop(Kind::unsupported,
       fmt::format("{} needs {} of a {} core, but runs on a {} core", call, ascsim::name(pipe),
                   on_cube_ ? "vector" : "cube", on_cube_ ? "cube" : "vector"),
       on_cube_ ? kGuardVectorCode
                : "declare the kernel __cube__ or __mix__(1, 2), and put cube code under `if ASCEND_IS_AIC`");
}

/// In a mixed kernel, the API's calls do nothing on the kind of core that they are not for.
[[gnu::noinline]] void ScalarUnit::pass_over(std::unique_ptr<isa::Instruction> instruction) {
  if (!state.mix.is_mixed()) stop_for_other_kind(instruction->definition().api, instruction->pipe());
  if (relay != nullptr && instruction->pipe() == Pipe::mte2) relay(std::move(instruction));
}

[[gnu::always_inline]] inline void ScalarUnit::begin_step(Step& step, Site site, Origin origin) {
  step.origin = origin == Origin::user && library_call != nullptr ? Origin::library : origin;
  step.site = last_site_ = lent_site != 0 ? lent_site : site;
  step.library_call = library_call != nullptr || !hidden_from_compiler ? library_call : isa::c_call();
  step.index = ++index_;
  step.start = step.end = step.contention = step.ticket = 0;
}

[[gnu::noinline]] Cycles ScalarUnit::wait_for_room(const QueueIf& queue, const Step& step) {
  waiting_.step = &step;
  const Cycles room = block_until([&] { return queue.room_since(); });
  waiting_.step = nullptr;
  return room;
}

[[gnu::always_inline]] inline void ScalarUnit::enqueue(QueueIf& queue, Step& step) {
  const Cycles ready = time_;
  Cycles room = queue.room_since();
  if (room == kNotYet) room = wait_for_room(queue, step);
  step.issued = last_event_ = time_ = std::max(time_, room);
  step.queue_stall = time_ - ready;
  context_.observer.on_issue(place_, step);
  queue.push();
}

[[gnu::always_inline]] inline void ScalarUnit::send(Sync request, Site site, Origin origin) {
  spend(spec_.sync_issue_cycles);
  after_vector_call_ = false;
  QueueIf* const queue = queue_of_[request.pipe];
  Step& step = queue != nullptr ? queue->slot() : own_step_;
  begin_step(step, site, origin);
  step.sync = request;
  step.pipe = request.pipe;
  sync->admit(step);
  if (!on_cube_) auto_sync_.record(step);
  if (queue == nullptr) {
    execute_here(step);
  } else {
    enqueue(*queue, step);
  }
}

void ScalarUnit::send_automatic(const Sync& request, Site site) {
  if (editor_ == nullptr || editor_->keep_automatic(request, site)) send(request, site, Origin::automatic);
}

void ScalarUnit::execute_here(Step& step) {
  step.issued = step.start = time_;
  context_.observer.on_issue(place_, step);
  const SyncKind kind = step.sync.kind;
  const bool waits = kind == SyncKind::wait_flag || kind == SyncKind::lock || kind == SyncKind::cross_wait;
  waiting_.step = &step;
  if (kind == SyncKind::barrier_all) {
    drain();
    time_ += spec_.flag_cycles;
  } else if (waits) {
    const Cycles signal = block_until([&] { return sync->take(step); });
    time_ = std::max(time_, signal);
  }
  waiting_.step = nullptr;
  // Code that is not instrumented may now read what it waited for.
  if (waits || kind == SyncKind::barrier_all) executor->memory();
  step.end = last_event_ = time_;
  context_.observer.on_retire(place_, step);
  sync->retire(step);
}

bool ScalarUnit::screen(Sync& request, Site site) {
  if (library_call == nullptr || request.id < isa::kEventIds || !request.is_flag()) require_valid_id(request);
  if (recording != nullptr) {
    stop(Kind::unsupported, describe(request) + " was called inside a vector function",
         "move it outside; inside a vector function, use Reg::LocalMemBar");
  }
  for (const Pipe pipe : {request.pipe, request.peer}) {
    if (pipe_in_slot_[pipe] == pipe) continue;
    const bool crosses = request.kind == SyncKind::cross_set || request.kind == SyncKind::cross_wait;
    if (!state.mix.is_mixed()) stop_for_other_kind(describe(request), pipe);
    if (crosses) {
      breach(kOwnPipe,
             fmt::format("{} does nothing, since this kind of core has no {}", describe(request),
                         ascsim::name(pipe)),
             "name a pipe of this core, or put the call under ASCEND_IS_AIC or ASCEND_IS_AIV");
    }
    return false;
  }
  if (editor_ != nullptr && !editor_->keep(request, site)) return false;
  // A pipe that works in order has no such instruction.
  if (request.kind != SyncKind::barrier || !context_.spec.works_in_order(request.pipe)) return true;
  if (library_call == nullptr) context_.observer.on_compiled_away(place_, request, site);
  spend(0);
  return false;
}

void ScalarUnit::issue(Sync request) {
  const Site site = site_of_frame(__builtin_frame_address(0));
  const bool plain = request.kind != SyncKind::barrier &&
                     static_cast<unsigned>(request.id) < isa::kEventIds && recording == nullptr &&
                     editor_ == nullptr && pipe_in_slot_[request.pipe] == request.pipe &&
                     pipe_in_slot_[request.peer] == request.peer;
  if (plain || screen(request, site)) send(request, site, Origin::user);
}

[[gnu::always_inline]] inline std::optional<std::uint64_t> ScalarUnit::auto_sync_scope(
    bool seen_by_compiler) {
  if (on_cube_) return std::nullopt;
  if (library_call != nullptr && std::exchange(seen_library_call_, library_calls) != library_calls) {
    library_call_begin_ = ++index_;
  }
  if (context_.launch.auto_sync && !hidden_from_compiler && (seen_by_compiler || library_call != nullptr))
    return 0;
  return library_call != nullptr ? std::optional(library_call_begin_) : std::nullopt;
}

void ScalarUnit::insert_event(Pipe from, Pipe to, Site site) {
  isa::hand_over(from, to, [&](const Sync& request) { send_automatic(request, site); });
}

[[gnu::always_inline]] inline void ScalarUnit::synchronise(const isa::Instruction& instruction,
                                                           std::uint64_t ignored, Site site) {
  const Pipe pipe = instruction.pipe();
  if (auto_sync_.must_wait(pipe, Pipe::s, instruction.footprint(), ignored))
    insert_event(Pipe::s, pipe, site);
  if (pipe == Pipe::v && !context_.spec.works_in_order(pipe) &&
      auto_sync_.must_wait(pipe, pipe, instruction.footprint(), ignored))
    send_automatic(Sync::barrier(Pipe::v), site);
}

[[gnu::always_inline]] inline void ScalarUnit::send(std::unique_ptr<isa::Instruction>& instruction,
                                                    Site site) {
  const Pipe pipe = instruction->pipe();
  if (instruction->definition().on_cube() != on_cube_) return pass_over(std::move(instruction));
  if (editor_ != nullptr) editor_->before_work(pipe);
  // A VF works on raw pointers, which the compiler does not follow.
  const bool is_function = instruction->is_vector_function() || instruction->is_simt();
  const auto ignored = auto_sync_scope(!is_function);
  if (ignored) synchronise(*instruction, *ignored, site);
  ++supervision::work_done;
  const bool goes_on =
      library_call != nullptr && std::exchange(last_library_call_, library_calls) == library_calls;
  if (is_cold_ && !goes_on && context_.cold_start.must_fetch(place_.core, site))
    pay(context_.spec.cold.call_cycles);
  const bool is_vector_call = pipe == Pipe::v && !is_function;
  spend(spec_.issue_cycles + (is_vector_call ? spec_.vector_call_cycles : 0));
  Step& step = queue_of_[pipe]->slot();
  begin_step(step, site, Origin::user);
  // A library call is one VF, however the kernel is compiled.
  step.fuses = std::exchange(after_vector_call_, is_vector_call) && (state.vf_fusion || goes_on);
  if (ignored) auto_sync_.record(pipe, instruction->footprint(), step.index);
  step.sync = {};
  step.pipe = pipe;
  step.instruction = std::move(instruction);
  enqueue(*queue_of_[pipe], step);
}

void ScalarUnit::issue(std::unique_ptr<isa::Instruction> instruction) {
  if (recording != nullptr) stop_inside_vf(*instruction);
  send(instruction, site_of_frame(__builtin_frame_address(0)));
}

void ScalarUnit::access(const isa::ScalarAccess& access) {
  const Site site = last_site_ = site_of_frame(__builtin_frame_address(0));
  if (on_cube_ && access.space == Space::ub) {
    if (access.path == isa::ScalarPath::pointer || !state.mix.is_mixed())
      stop(Kind::unsupported, "scalar code uses UB on a cube core, which has none", kGuardVectorCode);
    return;
  }
  if (recording != nullptr && access.space == Space::ub) return access_inside_vf(access, site);
  if (editor_ != nullptr) editor_->before_work(Pipe::s);

  const isa::Access bytes{{access.bytes.begin, access.bytes.size()}, "", access.space, access.mode};
  const bool by_tensor = access.path == isa::ScalarPath::tensor || library_call != nullptr;
  // Our reading of others' reports: the compiler orders a raw read after V, but not after a copy.
  const bool after_vector = access.space == Space::ub && access.mode == Mode::read;
  if (const auto ignored = auto_sync_scope(by_tensor || after_vector)) {
    for (const Pipe earlier : other_pipes_) {
      if (!by_tensor && earlier != Pipe::v) continue;
      if (auto_sync_.must_wait(Pipe::s, earlier, {&bytes, 1}, *ignored)) insert_event(earlier, Pipe::s, site);
    }
    auto_sync_.record_scalar(bytes, index_ + 1);
  }

  const Cycles start = time_;
  const bool uncached = access.path == isa::ScalarPath::uncached;
  if (access.space == Space::ub) {
    spend(spec_.ub_access_cycles + context_.jitter.delay(16));
    after_vector_call_ = false;
  } else if (!uncached && cache_.touch(access.bytes.begin)) {
    pay(spec_.gm_hit_cycles);
  } else {
    spend(context_.translation(place_, Pipe::s));
    pay(spec_.gm_miss_cycles);
  }
  // With nothing queued, only this unit can change UB.
  const auto is_busy = [&](Pipe pipe) { return queue_of_[pipe]->idle_since() == kNotYet; };
  if (access.space == Space::gm || std::ranges::any_of(other_pipes_, is_busy)) catch_up();
  executor->memory();
  if (access.space == Space::gm && context_.audits) context_.audit.note(bytes);
  if (access.mode != Mode::read) {
    ++supervision::work_done;
    executor->before_write(bytes);
    if (access.space == Space::gm) context_.gm_written.notify();
  }
  context_.observer.on_scalar_access(place_, {access, site, index_, start, last_event_ = time_});
  if (uncached) ++index_;  // it publishes earlier accesses, so later ones need another stamp
}

void ScalarUnit::access_inside_vf(const isa::ScalarAccess& access, Site site) {
  spend(0);
  const Cycles drained = block_until([&] { return queue_of_[Pipe::v]->idle_since(); });
  time_ = std::max(time_, drained);
  catch_up();
  executor->before_write({{0, state.ub_physical_bytes}, "", Space::ub, Mode::write});
  isa::Memory memory = executor->memory();
  recording->interrupt(memory, access.mode, static_cast<std::uint32_t>(access.bytes.begin),
                       static_cast<std::uint32_t>(access.bytes.size()), outside_caller(site));
  if (!memory.fault.empty()) error(memory.fault_kind, "this vector function " + memory.fault);
}

void ScalarUnit::clean_data_cache(std::optional<std::uint64_t> gm_offset) {
  pay(spec_.gm_miss_cycles);
  catch_up();
  cache_.drop(gm_offset);
  context_.observer.on_cache_clean(place_, gm_offset, current_site());
}

void ScalarUnit::await_gm(const std::function<bool()>& ready, const char* what) {
  catch_up();
  const Cycles start = time_;
  waiting_ = {nullptr, what, current_site()};
  for (executor->memory(); !ready(); executor->memory()) suspend(true);
  time_ = std::max(time_, context_.now());
  context_.observer.on_gm_wait(place_, what, waiting_.gm_site, start, time_);
  waiting_ = {};
}

const isa::VectorResults& ScalarUnit::results() {
  if (!on_cube_) insert_event(Pipe::v, Pipe::s, current_site());
  return *executor->memory().results;
}

void ScalarUnit::declare_buffer(Range bytes) {
  if (bytes.begin >= isa::UbRef::kSpaceBytes)
    return context_.observer.on_buffer(place_, bytes, current_site());
  if (on_cube_) return;
  state.ub_declared_bytes = std::max(state.ub_declared_bytes, static_cast<std::uint32_t>(bytes.end));
  context_.observer.on_buffer(place_, bytes, current_site());
}

void ScalarUnit::take_address(Range buffer) {
  if (!on_cube_) context_.observer.on_address_taken(place_, buffer);
}

const std::uint8_t* ScalarUnit::look_at(Space space) { return (*executor->memory().local)[space]; }

void ScalarUnit::begin_vf() {
  function_site_ = current_site();
  function_ = vector->new_function();
  recording = static_cast<isa::VectorFunction*>(function_.get());
}

void ScalarUnit::end_vf() {
  if (dropping) return;
  std::exchange(recording, nullptr)->seal();
  send(function_, function_site_);
}

}  // namespace ascsim
