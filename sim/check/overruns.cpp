#include "sim/check/overruns.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "models/isa/vf_execution.h"

namespace ascsim::check {
namespace {

using Verdict = PointerWalk::Verdict;

constexpr std::size_t kMostPlans = 1024;
/// A load that was harmless this often is taken to be so in every tile.
constexpr int kMostRehearsals = 16;
constexpr std::size_t kMostFollowedAcrossCalls = 64;

/// Names each access and loop of a recording by its position in a trip, which tells apart even the calls of
/// one helper.
class SourceOrder {
 public:
  struct Slot {
    const void* caller = nullptr;
    std::optional<std::uint32_t> last_op;
    PointerWalk walk;
    std::vector<Slot> body;
  };

  void follow(const isa::LoopMark& mark) {
    switch (mark.kind) {
      case isa::LoopMark::Kind::begin: loops_.push_back({&next(mark.caller).body, 0, mark.op}); break;
      case isa::LoopMark::Kind::trip: loops_.back() = {loops_.back().slots, 0, mark.op}; break;
      case isa::LoopMark::Kind::end: loops_.pop_back(); break;
    }
  }

  Slot& next(const void* caller) {
    Loop& loop = loops_.back();
    if (loop.position == loop.slots->size()) loop.slots->emplace_back();
    Slot& slot = (*loop.slots)[loop.position++];
    if (slot.caller != caller) slot = {.caller = caller};
    return slot;
  }

  /// The depth of the outermost loop that has begun a trip since `op`.
  std::uint64_t level_since(std::uint32_t op) const {
    return std::ranges::find_if(loops_, [&](const Loop& loop) { return loop.trip_op > op; }) - loops_.begin();
  }

 private:
  struct Loop {
    std::vector<Slot>* slots;
    std::size_t position;
    std::uint32_t trip_op;
  };

  std::vector<Slot> outermost_;
  std::vector<Loop> loops_{{&outermost_, 0, 0}};
};

/// Whether one more stride would take it out of `buffer`.
bool at_far_end(Range buffer, std::uint64_t offset, std::int64_t stride) {
  return !buffer.covers({offset + stride, offset + stride + 1});
}

}  // namespace

void Overruns::declare(Place place, Range buffer) {
  Targets& targets = cores_[place.core].targets;
  if (targets.anywhere()) targets.take(buffer);
}

void Overruns::take_address(Place place, Range buffer) {
  Targets& targets = cores_[place.core].targets;
  if (buffer.end != UINT32_MAX) return targets.take(buffer);
  if (targets.anywhere()) return;
  targets.allow_anywhere();
  for (const Buffers::Buffer& each : buffers_.all(place)) targets.take(each.bytes);
}

const Targets& Overruns::targets_of(Place place) {
  if (cores_[place.core].targets.empty()) take_address(place, {0, UINT32_MAX});
  return cores_[place.core].targets;
}

void Overruns::end_block(Place place) {
  for (auto& [operand, walker] : cores_[place.core].operands) {
    if (walker.unless_it_fills) report(place, *std::exchange(walker.unless_it_fills, std::nullopt));
  }
}

void Overruns::scalar_access(Place place, const ScalarEvent& event) {
  follow(place, 0, {event.site, "scalar code", event.access.mode, event.access.bytes}, event.index);
}

void Overruns::issue_by_pointers(Place place, const Step& step) {
  std::uint32_t operand = 0;
  for (const isa::Access& access : step.instruction->footprint()) {
    if (access.space == Space::ub && !access.bound)
      follow(place, operand++, {step.site, step.library_call, access.mode, access.hull()}, step.index);
  }
}

void Overruns::follow(Place place, std::uint32_t operand, Overrun access, std::uint64_t index) {
  const Targets& targets = targets_of(place);
  const Range bytes = access.bytes;
  Walker& walker = cores_[place.core].operands[{access.site, operand}];
  PointerWalk& walk = walker.walk;
  if (walker.unless_it_fills && !walk.home().overlaps(bytes))
    report(place, *std::exchange(walker.unless_it_fills, std::nullopt));
  const Verdict verdict = walk.step(targets, bytes.begin, index - std::exchange(walker.index, index));
  access.home = walk.home();

  // An index that depends on data jumps about, and so does a helper that is given several pointers.
  if (verdict == Verdict::ran_on || verdict == Verdict::jumped) walk.move_home(targets);
  if (verdict == Verdict::strayed || (verdict == Verdict::ran_on && walk.home().size() == 0))
    return report(place, access);
  if (verdict == Verdict::ran_on) walker.unless_it_fills = access;
  if (walker.unless_it_fills && at_far_end(walk.home(), bytes.begin, walk.last_stride()))
    walker.unless_it_fills.reset();
  access.home = walk.home();
  if (access.home.size() != 0 && bytes.end > access.home.end && targets.holding(bytes) == nullptr)
    report(place, access);
}

Overruns::Plan Overruns::make_plan(const isa::VectorFunction& function, const Targets& targets) {
  Plan plan;
  SourceOrder order;
  auto mark = function.marks().begin();
  for (std::uint32_t number = 0; number < function.ops().size(); ++number) {
    const isa::RegisterOp& op = function.ops()[number];
    if (isa::access_class(op) == isa::MemClass{}) continue;
    for (; mark != function.marks().end() && mark->op <= number; ++mark) order.follow(*mark);
    SourceOrder::Slot& slot = order.next(op.caller);
    if (!slot.last_op && plan.first_ops.size() < kMostFollowedAcrossCalls) plan.first_ops.push_back(number);
    const std::uint64_t level = order.level_since(std::exchange(slot.last_op, number).value_or(number));
    const Verdict verdict = slot.walk.step(targets, op.address, level);
    const Range home = slot.walk.home();
    if (home.size() != 0 && (verdict != Verdict::inside || op.address + op.ub_bytes > home.end))
      plan.suspects.push_back({number, home});
  }
  return plan;
}

void Overruns::issue(Place place, const Step& step, const isa::VectorFunction& function) {
  const Targets& targets = targets_of(place);
  if (plans_.size() == kMostPlans) plans_.clear();
  std::shared_ptr<const Plan>& plan =
      plans_[function.program().id * 0x9E3779B97F4A7C15ULL ^ targets.digest()];
  if (!plan) plan = std::make_shared<const Plan>(make_plan(function, targets));

  // A loop around the function moves its pointers too.
  Core& core = cores_[place.core];
  core.ub = {isa::core().ub, isa::core().ub_physical_bytes};
  std::vector<Walker>& walkers = core.functions[step.site];
  if (walkers.size() != plan->first_ops.size()) walkers.assign(plan->first_ops.size(), {});
  std::vector<Suspect> across_calls;
  for (std::size_t access = 0; access < walkers.size(); ++access) {
    Walker& walker = walkers[access];
    const std::uint32_t op = plan->first_ops[access];
    const std::uint64_t level = step.index - std::exchange(walker.index, step.index);
    const Verdict verdict = walker.walk.step(targets, function.ops()[op].address, level);
    if (verdict == Verdict::ran_on) across_calls.push_back({op, walker.walk.home()});
    if (verdict != Verdict::inside) walker.walk.move_home(targets);
  }
  if (!plan->suspects.empty() || !across_calls.empty())
    core.issued.push_back({step.index, plan, std::move(across_calls)});
}

void Overruns::retire(Place place, const Step& step, const isa::VectorFunction& function) {
  std::deque<Issued>& issued = cores_[place.core].issued;
  if (issued.empty() || issued.front().index != step.index) return;
  check_lanes(place, step, function, issued.front().across_calls);
  check_lanes(place, step, function, issued.front().plan->suspects);
  issued.pop_front();
}

void Overruns::check_lanes(Place place, const Step& step, const isa::VectorFunction& function,
                           const std::vector<Suspect>& suspects) {
  const std::vector<isa::Touch>& touched = function.touched();
  auto touch = touched.begin();
  for (const Suspect& suspect : suspects) {
    const isa::RegisterOp& op = function.ops()[suspect.op];
    touch = std::partition_point(touch, touched.end(),
                                 [&](const isa::Touch& each) { return each.op < suspect.op; });
    for (; touch != touched.end() && touch->op == suspect.op; ++touch) {
      const Range bytes{touch->offset, std::uint64_t{touch->offset} + touch->bytes};
      if (suspect.home.covers(bytes)) continue;
      // A load always takes a whole register, and a tail's extra lanes seldom reach GM.
      const bool load = isa::access_class(op) == isa::MemClass::vec_load;
      const Site site = site_within(step.site, op.caller);
      if (!load || matters(place, site, function, suspect)) {
        report(place, {site, op.definition->api, touch->mode, bytes, suspect.home,
                       load ? Severity::warning : Severity::error});
      }
      break;
    }
  }
}

bool Overruns::matters(Place place, Site site, const isa::VectorFunction& function, const Suspect& load) {
  int& harmless = harmless_loads_[site];
  if (harmless < 0 || function.interrupted()) return true;
  if (harmless == kMostRehearsals) return false;
  const auto result = [&](std::optional<isa::VfExecution::SpoiledLoad> spoiled) {
    std::vector<std::uint8_t> ub(cores_[place.core].ub.begin(), cores_[place.core].ub.end());
    isa::VectorResults results;
    isa::Memory memory{ub.data(), static_cast<std::uint32_t>(ub.size()), &results, 0xCD, true};
    isa::VfExecution::shared().restart(spoiled);
    isa::VfExecution::shared().run(function, memory, true);
    return ub;
  };
  const std::vector<std::uint8_t> plain = result(std::nullopt);
  const bool differs =
      result({{load.op, load.home, 0x7B}}) != plain || result({{load.op, load.home, 0xFF}}) != plain;
  harmless = differs ? -1 : harmless + 1;
  return differs;
}

void Overruns::report(Place place, const Overrun& overrun) {
  const auto& [site, call, mode, bytes, home, severity] = overrun;
  if (findings_.repeat(Kind::out_of_bounds, severity, site)) return;
  const bool before = bytes.begin < home.begin;
  findings_.add(
      {.kind = Kind::out_of_bounds,
       .severity = severity,
       .site = site,
       .message = fmt::format("{} {} UB [{:#x}, {:#x}), {} of its buffer of {} bytes at [{:#x}, {:#x}){}",
                              call, mode == Mode::read ? "reads" : "writes", bytes.begin, bytes.end,
                              before ? "before the start" : "past the end", home.size(), home.begin, home.end,
                              before ? ": the offset is negative" : ""),
       .notes = {{buffers_.site_of(place, home.begin), "the buffer is allocated here"}},
       .fix = "check the loop's bound and the count or mask of the tail, or make the buffer larger"});
}

}  // namespace ascsim::check
