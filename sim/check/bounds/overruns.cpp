#include "sim/check/bounds/overruns.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "models/isa/scalar.h"

namespace ascsim::check {
namespace {

constexpr std::size_t kMostPlans = 1024;

}  // namespace

void Overruns::set_judge(Judge* judge) {
  judge_ = judge;
  plans_.clear();
}

void Overruns::begin_block(Place place) {
  cores_[place.core] = {.block = place.block, .origins = Origins(judge_ != nullptr)};
}

void Overruns::end_block(std::uint32_t number) {
  Core& core = cores_[number];
  if (!core.block) return;
  core.trail.add(0, core.origins.buffers_digest());
  judge_ != nullptr ? judge_->end_block(*core.block, core.trail, core.for_judge)
                    : trails_.end_block(*core.block, core.trail);
  core.block.reset();
}

void Overruns::take_address(Place place, Range buffer) {
  const bool from_a_number = buffer.end == UINT32_MAX;
  cores_[place.core].origins.take(from_a_number ? Range{} : buffer);
}

void Overruns::scalar_access(Place place, const ScalarEvent& event) {
  const isa::ScalarAccess& access = event.access;
  follow(place, 0, {event.site, "scalar code", access.mode, access.bytes},
         cores_[place.core].origins.recent().take(access.bytes));
}

void Overruns::thread_access(Place place, const ThreadAccess& access) {
  if (access.by_tensor) return;
  Origins::RecentClaims& claims = cores_[place.core].origins.recent();
  Origins::Home claimed = claims.take(access.bytes);
  if (claimed.end == 0) {
    claimed = claims.of_operand(access.bytes);  // of an atomic
    claims.drop_operands();
  }
  follow(place, 0, {access.site, "a thread", access.mode(), access.bytes}, claimed);
}

void Overruns::issue_by_pointers(Place place, const Step& step) {
  std::uint32_t operand = 0;
  for (const isa::Access& access : step.instruction->footprint()) {
    if (access.space != Space::ub || access.bound) continue;
    follow(place, operand++, {step.site, step.library_call, access.mode, access.hull()},
           cores_[place.core].origins.recent().of_operand(access.hull()));
  }
  cores_[place.core].origins.recent().drop_operands();
}

void Overruns::follow(Place place, std::uint32_t operand, Overrun access, Origins::Home claimed) {
  Core& core = cores_[place.core];
  core.trail.add(access.site, access.bytes.begin);
  if (const std::optional<Range> home = core.origins.weigh(claimed, access.bytes)) {
    access.home = *home;
    if (!home->covers(access.bytes)) report(place, access, Severity::error);
  } else if (!is_number(place)) {
    doubt(place, access.site);
  } else if (const std::optional<Range> left = run_out(place, access.site, operand, access.bytes)) {
    access.home = *left;
    report(place, access, Severity::warning);
  }
}

void Overruns::doubt(Place place, Site site) {
  Trail& trail = cores_[place.core].trail;
  if (!trail.doubt && !buffers_.all(place).empty()) trail.doubt = site;
}

std::optional<Range> Overruns::run_out(Place place, Site site, std::uint32_t operand, Range bytes) {
  Run& run = cores_[place.core].runs[{site, operand}];
  const Range last = std::exchange(run.last, bytes);
  const std::uint64_t stride = bytes.begin - last.begin;
  if (last.end != bytes.begin && std::ranges::count(run.strides, stride) == 0) {
    const Range home = buffers_.around(place, bytes.begin);
    if (home == run.home && home.size() != 0) {
      run.strides.push_back(stride);
    } else {
      run.strides.clear();
    }
    run.home = home;
  }
  return run.home.size() != 0 && !run.home.covers(bytes) ? std::optional(run.home) : std::nullopt;
}

void Overruns::issue(Place place, const Step& step, const isa::VectorFunction& function) {
  Core& core = cores_[place.core];
  if (step.origin != Origin::user) return core.origins.end_function();
  if (plans_.size() == kMostPlans) plans_.clear();
  std::shared_ptr<const AddressPlan>& plan = plans_[fold(core.origins.digest(), function.program().id)];
  if (!plan) plan = std::make_shared<const AddressPlan>(function, core.origins);
  core.origins.end_function();
  core.ub = {isa::core().ub, isa::core().ub_physical_bytes};
  core.trail.add(step.site, plan->digest);

  const auto site_of = [&](std::uint32_t op) { return site_within(step.site, function.ops()[op].caller); };
  std::vector<Suspect> runs;
  if (is_number(place)) {
    for (const std::uint32_t op : plan->homeless) {
      if (const std::optional<Range> left = run_out(place, site_of(op), 0, reach_of(function.ops()[op])))
        runs.push_back({op, *left});
    }
  } else if (!plan->homeless.empty() && !core.trail.doubt) {
    doubt(place, site_of(plan->homeless.front()));
  }
  if (!plan->suspects.empty() || !runs.empty()) core.issued.push_back({step.index, plan, std::move(runs)});
}

void Overruns::retire(Place place, const Step& step, const isa::VectorFunction& function) {
  std::deque<Issued>& issued = cores_[place.core].issued;
  if (issued.empty() || issued.front().index != step.index) return;
  check_lanes(place, step, function, issued.front().plan->suspects, Severity::error);
  check_lanes(place, step, function, issued.front().runs, Severity::warning);
  issued.pop_front();
}

void Overruns::check_lanes(Place place, const Step& step, const isa::VectorFunction& function,
                           const std::vector<Suspect>& suspects, Severity of_stores) {
  std::vector<Suspect> loads;
  std::vector<Overrun> overreads;
  const std::vector<isa::Touch>& touched = function.touched();
  auto touch = touched.begin();
  for (const Suspect& suspect : suspects) {
    const isa::RegisterOp& op = function.ops()[suspect.op];
    touch = std::partition_point(touch, touched.end(),
                                 [&](const isa::Touch& each) { return each.op < suspect.op; });
    for (; touch != touched.end() && touch->op == suspect.op; ++touch) {
      const Range bytes{touch->offset, std::uint64_t{touch->offset} + touch->bytes};
      if (suspect.home.covers(bytes)) continue;
      const Overrun overrun{site_within(step.site, op.caller), op.definition->api, touch->mode, bytes,
                            suspect.home};
      if (isa::access_class(op) != isa::MemClass::vec_load) {
        report(place, overrun, of_stores);
      } else if (!log_of(place).repeat(Kind::out_of_bounds, Severity::warning, overrun.site)) {
        loads.push_back(suspect);
        overreads.push_back(overrun);
      }
      break;
    }
  }

  // Harmless loads are the rule, and one rehearsal clears them all. Each site is searched for only once.
  const std::span<const std::uint8_t> ub = cores_[place.core].ub;
  while (!loads.empty() && loads_matter(function, ub, loads)) {
    const auto first = std::ranges::partition_point(loads, [&](const Suspect& last) {
      return &last != &loads.back() && !loads_matter(function, ub, {&loads.front(), &last + 1});
    });
    const Overrun found = overreads[first - loads.begin()];
    report(place, found, Severity::warning);
    std::erase_if(loads, [&](const Suspect& load) {
      return site_within(step.site, function.ops()[load.op].caller) == found.site;
    });
    std::erase_if(overreads, [&](const Overrun& each) { return each.site == found.site; });
  }
}

void Overruns::report(Place place, const Overrun& overrun, Severity severity) {
  const auto& [site, call, mode, bytes, home] = overrun;
  if (log_of(place).repeat(Kind::out_of_bounds, severity, site)) return;
  const bool before = bytes.begin < home.begin;
  log_of(place).add(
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
