#include "models/vf_scheduler.h"

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "models/vector_timing.h"

namespace ascsim {
namespace {

using isa::LoopMark;
using isa::MemClass;
using isa::RegisterOp;
using isa::Unit;

/// What is taken in one cycle, as bits.
constexpr std::uint8_t kIssue[] = {1, 2};     // an execution unit starts an instruction
constexpr std::uint8_t kSlowUnit[] = {4, 8};  // its sub-unit for instructions that do not pipeline fully
constexpr std::uint8_t kPort[] = {16, 32};    // UB has two ports; only the last can store

constexpr MemClass kClasses[] = {MemClass::vec_store, MemClass::vec_load, MemClass::scalar_store,
                                 MemClass::scalar_load};
constexpr int class_index(MemClass single) { return std::countr_zero(static_cast<unsigned>(single)); }

class Scheduler {
 public:
  Scheduler(isa::VectorFunction& function, const ChipSpec& chip, VfRegisterFile& registers, Jitter& jitter)
      : ops_(function.ops()),
        chip_(chip),
        registers_(registers),
        jitter_(jitter),
        dispatch_(chip.vf.launch_cycles) {
    registers.begin(function);
    if (function.may_reload()) last_store_.assign(chip.ub.bytes / kBlockBytes + kBlocksPerVector, nullptr);
  }

  void pass(const LoopMark& mark);
  void issue(std::uint32_t number);
  Cycles end() const { return std::max(end_, dispatch_) + chip_.vf.drain_cycles; }

 private:
  void dispatch_no_sooner(std::uint32_t time);
  std::uint32_t take(std::uint32_t time, const std::uint8_t (&issue)[2], const std::uint8_t (&held)[2],
                     const RegisterCost& cost, std::uint32_t interval);
  void barrier(RegisterOp& op);
  std::uint32_t after_own_stores(const RegisterOp& load) const;

  struct Loop {
    std::uint32_t unroll;
    std::uint32_t trips = 0;
    std::uint32_t last_trip = 0;
    bool has_inner = false;
  };

  std::vector<RegisterOp>& ops_;
  const ChipSpec& chip_;
  VfRegisterFile& registers_;
  Jitter& jitter_;
  std::uint32_t dispatch_;
  std::uint32_t dispatched_ = 0;  // in that cycle
  std::uint32_t end_ = 0;
  std::uint32_t last_barrier_ = 0;
  std::vector<std::uint8_t> taken_;
  std::vector<Loop> loops_;
  std::array<std::uint32_t, 4> done_{};  // by access class
  std::array<std::uint32_t, 4> gate_{};
  std::vector<const RegisterOp*> last_store_;  // by UB block
};

void Scheduler::dispatch_no_sooner(std::uint32_t time) {
  if (time <= dispatch_) return;
  dispatch_ = time;
  dispatched_ = 0;
}

void Scheduler::pass(const LoopMark& mark) {
  if (mark.kind == LoopMark::Kind::begin) {
    if (!loops_.empty()) loops_.back().has_inner = true;
    loops_.push_back({mark.unroll});
  } else if (mark.kind == LoopMark::Kind::end) {
    loops_.pop_back();
  } else if (Loop& loop = loops_.back(); loop.trips++ % loop.unroll == 0) {
    if (loop.trips > 1)
      dispatch_no_sooner(loop.last_trip + (loop.has_inner ? chip_.vf.loop_restart_cycles : 1));
    loop.last_trip = dispatch_;
  }
}

std::uint32_t Scheduler::take(std::uint32_t time, const std::uint8_t (&issue)[2],
                              const std::uint8_t (&held)[2], const RegisterCost& cost,
                              std::uint32_t interval) {
  for (;; ++time) {
    if (taken_.size() < time + interval) taken_.resize(2 * std::size_t{time + interval});
    for (std::uint32_t unit = 2 - cost.units; unit < 2; ++unit) {
      if ((taken_[time] & issue[unit]) != 0) continue;
      const auto first = taken_.begin() + time;
      if (interval > 1) {
        if (std::any_of(first, first + interval, [&](std::uint8_t bits) { return (bits & held[unit]) != 0; }))
          continue;
        std::for_each(first, first + interval, [&](std::uint8_t& bits) { bits |= held[unit]; });
      }
      *first |= issue[unit];
      return time;
    }
  }
}

void Scheduler::barrier(RegisterOp& op) {
  const MemClass earlier = isa::barrier_earlier(op);
  const bool after_loads = includes(earlier, MemClass::vec_load);
  op.start = std::max(dispatch_, last_barrier_);
  op.end = op.start + (after_loads ? chip_.vf.load_store_barrier_cycles : chip_.vf.store_load_barrier_cycles);
  for (const MemClass each : kClasses) {
    if (includes(earlier, each)) op.end = std::max(op.end, done_[class_index(each)] + 1);
  }
  for (const MemClass each : kClasses) {
    if (includes(isa::barrier_later(op), each)) gate_[class_index(each)] = op.end;
  }
  last_barrier_ = op.end;
}

/// The hardware orders a store and a load that go through one register.
std::uint32_t Scheduler::after_own_stores(const RegisterOp& load) const {
  std::uint32_t time = 0;
  for (std::uint32_t i = 0; i < kBlocksPerVector && !last_store_.empty(); ++i) {
    const RegisterOp* store = last_store_[load.address / kBlockBytes + i];
    if (store != nullptr && store->variable == load.variable) time = std::max(time, store->end);
  }
  return time;
}

void Scheduler::issue(std::uint32_t number) {
  RegisterOp& op = ops_[number];
  if (dispatched_ == chip_.vf.dispatch_width) dispatch_no_sooner(dispatch_ + 1);
  if (number >= chip_.vf.window) dispatch_no_sooner(ops_[number - chip_.vf.window].start);
  ++dispatched_;

  const Unit unit = op.definition->unit;
  std::uint32_t time = std::max(dispatch_, registers_.sources_ready(op));
  if (unit == Unit::vf_control) {
    op.start = op.end = time;
    if (isa::is_barrier(op)) barrier(op);
    return;
  }

  const RegisterCost& cost = chip_.registers[static_cast<std::size_t>(op.definition->cost)];
  const int width = width_index(op.type);
  std::uint32_t latency = cost.latency[width];
  if (unit == Unit::vf_execute) {
    op.start = take(time, kIssue, kSlowUnit, cost, cost.interval[width]);
    op.end = op.start + latency;
  } else {
    const int access = class_index(isa::access_class(op));
    time = std::max(time, gate_[access]) + static_cast<std::uint32_t>(jitter_.delay(4));
    if (unit == Unit::vf_load) time = std::max(time, after_own_stores(op));
    op.start = take(time, kPort, kPort, cost, cost.interval[width]);
    op.end = op.start + latency;
    done_[access] = std::max(done_[access], op.end);
    if (unit == Unit::vf_store && !last_store_.empty()) {
      std::fill_n(last_store_.begin() + op.address / kBlockBytes, kBlocksPerVector, &op);
    }
  }
  registers_.write_results(number, op.start + cost.forwarding[width]);
  end_ = std::max(end_, op.end);
}

}  // namespace

Cycles schedule(isa::VectorFunction& function, const ChipSpec& chip, VfRegisterFile& registers,
                Jitter& jitter) {
  Scheduler scheduler(function, chip, registers, jitter);
  auto mark = function.marks().begin();
  for (std::uint32_t number = 0; number < function.ops().size(); ++number) {
    for (; mark != function.marks().end() && mark->op == number; ++mark) scheduler.pass(*mark);
    scheduler.issue(number);
  }
  return scheduler.end();
}

}  // namespace ascsim
