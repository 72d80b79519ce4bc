#include "models/vf/execution.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "models/support/memo.h"
#include "models/vf/rules.h"
#include "models/vf/vector_function.h"

namespace ascsim::isa {
namespace {

/// Planning costs as much as several executions, and the checker may run a function three times.
constexpr std::uint32_t kExecutionsUnplanned = 3;
/// A scatter takes one for each lane.
constexpr std::uint64_t kLandings = 1024;
constexpr std::size_t kAccessesAhead = 48;
constexpr std::uint32_t kHostLineBytes = 64;

class Execution final : private VfPorts {
 public:
  /// Without `keeps_old_bytes`, a load finds every earlier store, however soon it comes.
  Execution(const VectorFunction& function, std::span<const RegisterOp> ops, Memory& memory,
            std::vector<Hold>& holds, bool keeps_old_bytes, std::span<const SpoiledLoad> spoiled = {})
      : function_(function),
        ops_(ops),
        memory_(memory),
        holds_(holds),
        spoiled_(spoiled),
        keeps_old_bytes_(keeps_old_bytes),
        landings_(function.cache().landings) {
    if (keeps_old_bytes) landings_.resize(kLandings);
  }

  void run_in_order(const Renaming& names, std::uint32_t first);
  void run(const VfCalls& calls);

 private:
  void load(std::uint64_t offset, void* to, std::uint32_t bytes) override;
  void store(std::uint64_t offset, const void* from, std::uint32_t bytes) override;
  Memory& memory() override { return memory_; }
  void breach(const Constraint& constraint, std::string message) override {
    if (!memory_.rehearsal) function_.note({&constraint, ops_[next_].caller, std::move(message)});
  }
  void hold(std::uint32_t bytes) override { holds_.push_back({next_, bytes}); }

  void undo_late_stores(std::uint64_t offset, void* to, std::uint32_t bytes);
  /// `find` gives the bytes of a value.
  template <class Find>
  void execute(std::uint32_t number, Find&& find);

  const VectorFunction& function_;
  const std::span<const RegisterOp> ops_;
  Memory& memory_;
  std::vector<Hold>& holds_;
  std::span<const SpoiledLoad> spoiled_;  // those still to come
  std::uint32_t next_ = 0;
  bool logged_ = false;  // see VfCalls::Call

  const bool keeps_old_bytes_;
  std::vector<Landing>& landings_;
  std::uint64_t landing_count_ = 0;
};

template <class Find>
[[gnu::always_inline]] inline void Execution::execute(std::uint32_t number, Find&& find) {
  const RegisterOp& op = ops_[number];
  if (op.kernel == nullptr) return;
  next_ = number;
  Operands operands{{}, {}, *this};
  // Unused operands too, which is quicker than counting.
#pragma GCC unroll 6
  for (int i = 0; i < kMaxSources; ++i) operands.source[i] = find(op.sources[i]);
  for (int i = 0; i < kMaxResults; ++i) operands.result[i] = find(value_of(number, i));
  op.kernel(op, operands);
  if (memory_.tap != nullptr) memory_.tap->executed(number, operands);
  if (!memory_.fault.empty() && memory_.fault_caller == nullptr) memory_.fault_caller = op.caller;
}

void Execution::run_in_order(const Renaming& names, std::uint32_t first) {
  std::uint8_t* const bytes = function_.registers().slots(names.slot_count, memory_.undefined_byte);
  const std::uint32_t* const slots = names.slots.data();
  for (std::uint32_t number = first; number < ops_.size(); ++number)
    execute(number, [=](std::uint32_t value) { return bytes + std::size_t{slots[value]} * kVectorBytes; });
}

void Execution::run(const VfCalls& calls) {
  // In the order of VfCalls::Base. Nothing writes to a scalar.
  std::uint8_t* const bases[] = {
      function_.registers().slots(calls.slot_count, memory_.undefined_byte), memory_.ub,
      reinterpret_cast<std::uint8_t*>(const_cast<std::uint64_t*>(calls.scalars.data()))};
  const auto at = [&](VfCalls::Place place) { return bases[static_cast<int>(place.base)] + place.offset; };
  std::vector<Touch>& touched = memory_.touched;
  const std::ptrdiff_t before = std::ssize(touched);
  // Other cores have pushed this UB out of the host's nearer caches. Each call asks for its share of what the
  // calls after it will need.
  const std::size_t share = ceil_div(calls.touched.size(), std::max<std::size_t>(calls.list.size(), 1));
  std::size_t asked = 0;
  std::size_t due = kAccessesAhead;
  for (const VfCalls::Call& call : calls.list) {
    for (due += share; asked < std::min(due, calls.touched.size()); ++asked) {
      const Touch& touch = calls.touched[asked];
      for (std::uint32_t done = 0; done < touch.bytes; done += kHostLineBytes)
        __builtin_prefetch(memory_.ub + touch.offset + done, 0, 2);
    }
    if (call.kernel != nullptr) {
      call.kernel(at(call.dst), at(call.sources[0]), at(call.sources[1]), at(call.sources[2]), call.lanes,
                  call.flags);
    } else {
      logged_ = call.logged;
      execute(call.op, [&](std::uint32_t value) { return at(calls.places[value]); });
    }
  }
  const auto fixed = touched.insert(touched.end(), calls.touched.begin(), calls.touched.end());
  std::ranges::inplace_merge(touched.begin() + before, fixed, touched.end(), {}, &Touch::op);
}

void Execution::load(std::uint64_t offset, void* to, std::uint32_t bytes) {
  if (logged_) return static_cast<void>(std::memcpy(to, memory_.ub + offset, bytes));
  std::memcpy(to, memory_.touch(Mode::read, offset, bytes, next_), bytes);
  while (!spoiled_.empty() && spoiled_.front().op < next_) spoiled_ = spoiled_.subspan(1);
  for (std::uint32_t i = 0; !spoiled_.empty() && spoiled_.front().op == next_ && i < bytes; ++i) {
    if (!spoiled_.front().kept.covers({offset + i, offset + i + 1}))
      static_cast<std::uint8_t*>(to)[i] = spoiled_.front().garbage;
  }
  if (landing_count_ != 0) undo_late_stores(offset, to, bytes);
  if (memory_.tap != nullptr)
    memory_.tap->loaded(next_, offset, {static_cast<const std::uint8_t*>(to), bytes});
}

/// Stores were applied in program order, and some have not landed when this load issues.
void Execution::undo_late_stores(std::uint64_t offset, void* to, std::uint32_t bytes) {
  const std::uint32_t issued = function_.span(next_).start;
  const Range wanted{offset, offset + bytes};
  const std::uint64_t oldest = landing_count_ - std::min<std::uint64_t>(landing_count_, kLandings);
  for (std::uint64_t i = landing_count_; i > oldest; --i) {
    const Landing& store = landings_[(i - 1) % kLandings];
    if (store.latest <= issued) break;
    if (store.time <= issued || !store.bytes.overlaps(wanted)) continue;
    if (store.variable == ops_[next_].variable) break;
    const Range common{std::max(wanted.begin, store.bytes.begin), std::min(wanted.end, store.bytes.end)};
    std::memcpy(static_cast<std::uint8_t*>(to) + (common.begin - offset),
                store.old + (common.begin - store.bytes.begin), common.size());
  }
}

void Execution::store(std::uint64_t offset, const void* from, std::uint32_t bytes) {
  std::uint8_t* place = memory_.touch(Mode::write, offset, bytes, next_);
  for (std::uint32_t done = 0; keeps_old_bytes_ && done < bytes; done += kVectorBytes) {
    const std::uint32_t earlier =
        landing_count_ == 0 ? 0 : landings_[(landing_count_ - 1) % kLandings].latest;
    Landing& landing = landings_[landing_count_++ % kLandings];
    landing.bytes = {offset + done, offset + std::min(bytes, done + kVectorBytes)};
    landing.time = function_.span(next_).end;
    landing.latest = std::max(earlier, landing.time);
    landing.variable = ops_[next_].variable;
    std::memcpy(landing.old, place + done, landing.bytes.size());
  }
  std::memcpy(place, from, bytes);
  if (memory_.tap != nullptr) memory_.tap->stored(next_, offset, {place, bytes});
}

void note_unended_streams(const VectorFunction& function, const std::vector<Hold>& holds,
                          const Memory& memory) {
  if (memory.rehearsal) return;
  for (const Hold& hold : holds) {
    if (function.last_use(value_of(hold.op, 0)) == hold.op)
      function.note(unended_stream(function.ops()[hold.op], hold.bytes));
  }
}

void run_in_order(const VectorFunction& function, Renaming& names, Memory& memory, std::vector<Hold>& holds,
                  std::span<const SpoiledLoad> spoiled = {}) {
  const VfProgram& program = function.program();
  function.registers().rename(program.ops, program.last_use, names);
  Execution(function, program.ops, memory, holds, program.may_reload, spoiled).run_in_order(names, 0);
}

void run_calls(const VectorFunction& function, const VfCalls& calls, Memory& memory,
               std::vector<Hold>& holds) {
  Execution(function, function.ops(), memory, holds, function.may_reload() && calls.reloads).run(calls);
}

/// Runs the calls, and the instructions themselves on a copy of UB. Returns whether they did the same.
bool calls_agree(const VectorFunction& function, const VfCalls& calls, Memory& memory,
                 std::vector<Hold>& holds) {
  std::vector<std::uint8_t> ub(memory.ub, memory.ub + memory.ub_bytes);
  VectorResults results = *memory.results;
  Memory twin = memory;
  twin.ub = ub.data();
  twin.results = &results;
  twin.rehearsal = true;
  Renaming names;
  std::vector<Hold> twin_holds;
  run_in_order(function, names, twin, twin_holds);
  run_calls(function, calls, memory, holds);
  return std::ranges::equal(ub, std::span(memory.ub, memory.ub_bytes)) &&
         same_touches(twin.touched, memory.touched) && twin.fault == memory.fault &&
         twin.fault_caller == memory.fault_caller && twin_holds == holds &&
         results.squeezed_bytes == memory.results->squeezed_bytes;
}

}  // namespace

bool same_touches(std::span<const Touch> a, std::span<const Touch> b) {
  return std::ranges::equal(a, b, [](const Touch& x, const Touch& y) {
    return x.offset == y.offset && x.bytes == y.bytes && x.op == y.op && x.mode == y.mode;
  });
}

void execute_part(const VectorFunction& function, std::span<const RegisterOp> ops, VfProgress& progress,
                  Memory& memory) {
  const std::uint32_t first = progress.names.ops();
  function.registers().rename(ops, {}, progress.names);
  // It has no times yet, so every store lands at once.
  Execution(function, ops, memory, progress.holds, false).run_in_order(progress.names, first);
}

void execute_rest(const VectorFunction& function, VfProgress& progress, Memory& memory) {
  const VfProgram& program = function.program();
  const std::uint32_t first = progress.names.ops();
  function.registers().rename(program.ops, program.last_use, progress.names);
  Execution(function, program.ops, memory, progress.holds, program.may_reload)
      .run_in_order(progress.names, first);
  note_unended_streams(function, progress.holds, memory);
}

void execute_whole(const VectorFunction& function, Memory& memory, std::span<const SpoiledLoad> spoiled) {
  VfPlan& plan = function.plan();
  const bool verify = function.cache().verifies();
  if (!plan.calls && plan.shared && (verify || plan.executions++ == kExecutionsUnplanned))
    plan.calls = plan_calls(plan.program, memory.ub_bytes, function.registers());

  std::vector<Hold> holds;
  if (!plan.calls || !spoiled.empty() || memory.tap != nullptr) {
    run_in_order(function, plan.names, memory, holds, spoiled);
  } else if (!verify) {
    run_calls(function, *plan.calls, memory, holds);
  } else if (!calls_agree(function, *plan.calls, memory, holds)) {
    stop_for_stale("list of calls of a vector function");
  }
  note_unended_streams(function, holds, memory);
}

}  // namespace ascsim::isa
