#include "models/vf/calls.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <span>
#include <utility>

#include "models/isa/reg/plain_forms.h"
#include "models/isa/reg/used_lanes.h"
#include "models/vf/roles.h"

namespace ascsim::isa {
namespace {

using Base = VfCalls::Base;
using Call = VfCalls::Call;
using Place = VfCalls::Place;
using enum Role::Kind;

// A window of the program is put in another order. These keep its live values within the host's first cache.
constexpr std::size_t kTripsInWindow = 16;
constexpr std::uint32_t kOpsInWindow = 1024;

// Kernels whose `lanes` is a number of bytes: in all, or for the last, in each lane of the mask `a`.
void copy(void* dst, const void* a, const void* /*b*/, const void* /*c*/, std::size_t lanes, lanes::Flags) {
  std::memcpy(dst, a, lanes);
}
void clear(void* dst, const void* /*a*/, const void* /*b*/, const void* /*c*/, std::size_t lanes,
           lanes::Flags) {
  std::memset(dst, 0, lanes);
}
void zero_inactive(void* dst, const void* a, const void* /*b*/, const void* /*c*/, std::size_t lanes,
                   lanes::Flags) {
  reg::Mask(static_cast<const reg::Byte*>(a), static_cast<std::uint32_t>(lanes))
      .zero_inactive(static_cast<reg::Byte*>(dst));
}

/// Instructions of one call site, of which none depends on another; or one that keeps its order.
struct Step {
  std::uint32_t depth = 0;
  std::vector<std::uint32_t> ops;
};

/// Within a window, an instruction runs as early as its sources allow, beside the same one of the other
/// trips.
std::vector<Step> steps_of(const VfProgram& program, const Roles& roles) {
  std::vector<Step> steps;
  std::vector<std::uint32_t> depths(program.ops.size());
  std::map<std::pair<std::uint32_t, const void*>, std::size_t> open;  // by depth and caller
  std::uint32_t first_op = 0;
  std::uint32_t floor = 0;
  std::uint32_t deepest = 0;
  std::uint32_t last_in_order = 0;
  for (std::uint32_t number = 0; number < program.ops.size();) {
    const RegisterOp& op = program.ops[number];
    const Role role = roles.of[number];
    if (role.kind == nothing) {
      ++number;
      continue;
    }
    // The loads of a window lie on its floor, so no store passes one.
    std::uint32_t depth = role.keeps_order() ? std::max(floor + 1, last_in_order) : floor;
    for (const std::uint32_t source : std::span(op.sources, role.sources(op))) {
      if (source != 0) depth = std::max(depth, depths[producer_of(source)] + 1);
    }
    const std::size_t step =
        role.keeps_order() ? steps.size() : open.try_emplace({depth, op.caller}, steps.size()).first->second;
    if (number - first_op >= kOpsInWindow ||
        (step < steps.size() && steps[step].ops.size() == kTripsInWindow)) {
      open.clear();
      first_op = number;
      floor = deepest + 1;
      continue;
    }
    if (step == steps.size()) steps.push_back({depth});
    steps[step].ops.push_back(number);
    if (role.keeps_order()) last_in_order = depth;
    deepest = std::max(deepest, depth);
    depths[number++] = depth;
  }
  std::ranges::stable_sort(steps, {}, &Step::depth);
  return steps;
}

std::vector<Bundle> bundles_of(const VfProgram& program, const Roles& roles, const std::vector<Step>& steps) {
  std::vector<std::uint32_t> last_read(program.last_use.size());
  for (std::uint32_t step = 0; step < steps.size(); ++step) {
    for (const std::uint32_t number : steps[step].ops) {
      const RegisterOp& op = program.ops[number];
      for (const std::uint32_t source : std::span(op.sources, roles.of[number].sources(op)))
        last_read[source] = step;
    }
  }
  std::vector<Bundle> bundles;
  for (std::uint32_t step = 0; step < steps.size(); ++step) {
    for (int result = 0; result < kMaxResults; ++result) {
      Bundle bundle{{}, step, step};
      for (const std::uint32_t number : steps[step].ops) {
        if (result >= program.ops[number].result_count || roles.of[number].kind == view) continue;
        bundle.values.push_back(value_of(number, result));
        bundle.last_read = std::max(bundle.last_read, last_read[bundle.values.back()]);
      }
      if (!bundle.values.empty()) bundles.push_back(std::move(bundle));
    }
  }
  return bundles;
}

std::vector<Touch> join(std::vector<Touch> touched) {
  std::ranges::sort(touched, {}, [](const Touch& touch) { return std::pair(touch.mode, touch.offset); });
  std::vector<Touch> joined;
  for (const Touch& touch : touched) {
    Touch* const last = joined.empty() ? nullptr : &joined.back();
    if (last == nullptr || last->mode != touch.mode || last->offset + last->bytes < touch.offset) {
      joined.push_back(touch);
    } else {
      last->bytes = std::max(last->bytes, touch.offset + touch.bytes - last->offset);
    }
  }
  return joined;
}

/// Turns steps into calls, once every value has its place.
class CallWriter {
 public:
  CallWriter(const VfProgram& program, const Roles& roles, VfCalls& calls)
      : ops_(program.ops), roles_(roles), calls_(calls) {}

  void write(const Step& step) {
    for (const std::uint32_t number : step.ops) write(number);
    end_lane_call();
    for (const std::uint32_t number : step.ops) {
      if (roles_.of[number].kind == lane_call) apply_mask(number);
    }
  }

 private:
  Place result_of(std::uint32_t number) const { return calls_.places[value_of(number, 0)]; }

  void write(std::uint32_t number) {
    const RegisterOp& op = ops_[number];
    const Role role = roles_.of[number];
    if (role.kind == view) return;
    if (role.kind == lane_call) return add_lanes(number);
    if (role.kind == store)
      return add_copy({op.address, Base::ub}, calls_.places[op.sources[0]], role.active);
    if (role.kind == load && reg::loads_whole_vector(op))
      return add_copy(result_of(number), {op.address, Base::ub}, kVectorBytes);
    calls_.list.push_back({.op = static_cast<std::uint16_t>(number), .logged = role.kind == load});
  }

  void add_copy(Place to, Place from, std::uint32_t bytes) {
    Call* const last = calls_.list.empty() ? nullptr : &calls_.list.back();
    if (last != nullptr && last->kernel == copy && last->dst + last->lanes == to &&
        last->sources[0] + last->lanes == from) {
      last->lanes += bytes;
    } else if (bytes != 0) {
      calls_.list.push_back({copy, to, {from}, bytes});
    }
  }

  Place place_of_scalar(std::uint64_t scalar) {
    if (calls_.scalars.empty() || calls_.scalars.back() != scalar) calls_.scalars.push_back(scalar);
    return {static_cast<std::uint32_t>((calls_.scalars.size() - 1) * sizeof scalar), Base::scalars};
  }

  void add_lanes(std::uint32_t number) {
    const RegisterOp& op = ops_[number];
    const std::uint32_t active = std::min<std::uint32_t>(roles_.of[number].active, kVectorBytes);
    // Whole blocks spare the kernel a remainder loop.
    const auto bytes = static_cast<std::uint32_t>(round_up(active, kBlockBytes));
    if (bytes == 0) return;
    Call call{.kernel = reg::lane_kernel(op),
              .dst = result_of(number),
              .lanes = bytes / reg::lane_bytes(op),
              .flags = reg::variant<lanes::Flags>(op)};
    // Computing the lanes of a short tail costs less than another call.
    const auto done = static_cast<std::uint32_t>(round_up(open_bytes_, kVectorBytes));
    bool goes_on = call.kernel == open_.kernel && call.flags == open_.flags && open_.dst + done == call.dst &&
                   done - open_bytes_ <= kVectorBytes / 2 && call.lanes * open_bytes_ == open_.lanes * bytes;
    for (int i = 0, source = 0; i < 3; ++i) {
      const bool scalar = i == 1 && (call.flags & lanes::kScalar) != 0;
      if (!scalar && source == op.source_count - 1) break;
      call.sources[i] = scalar ? place_of_scalar(op.scalar) : calls_.places[op.sources[source++]];
      goes_on = goes_on && open_.sources[i] + (scalar ? 0 : done) == call.sources[i];
    }
    if (goes_on) {
      open_bytes_ = done + bytes;
      open_.lanes = open_bytes_ / reg::lane_bytes(op);
    } else {
      end_lane_call();
      open_ = call;
      open_bytes_ = bytes;
    }
  }

  void end_lane_call() {
    if (open_bytes_ == kVectorBytes) open_.kernel = lanes::for_one_vector(open_.kernel, open_.flags);
    if (open_bytes_ != 0) calls_.list.push_back(open_);
    open_ = {};
    open_bytes_ = 0;
  }

  void apply_mask(std::uint32_t number) {
    const RegisterOp& op = ops_[number];
    const std::uint32_t active = roles_.of[number].active;
    if (active == Role::kByData) {
      const Place mask = calls_.places[op.sources[op.source_count - 1]];
      calls_.list.push_back({zero_inactive, result_of(number), {mask}, reg::lane_bytes(op)});
    } else if (roles_.seen[value_of(number, 0)] > active) {
      calls_.list.push_back({clear, result_of(number) + active, {}, kVectorBytes - active});
    }
  }

  const std::vector<RegisterOp>& ops_;
  const Roles& roles_;
  VfCalls& calls_;
  Call open_;  // the lane call that the next instruction of its step may extend
  std::uint32_t open_bytes_ = 0;
};

}  // namespace

VfCalls plan_calls(const VfProgram& program, std::uint32_t ub_bytes, VfRegisters& registers) {
  const Roles roles(program, ub_bytes);
  const std::vector<Step> steps = steps_of(program, roles);
  const Renaming names = registers.rename(bundles_of(program, roles, steps), program.last_use.size());

  VfCalls calls{.slot_count = names.slot_count, .reloads = roles.reloads, .touched = roles.touched};
  for (const std::uint32_t slot : names.slots) calls.places.push_back({slot * kVectorBytes});
  for (std::uint32_t number = 0; number < program.ops.size(); ++number) {
    const RegisterOp& op = program.ops[number];
    const Role::Kind kind = roles.of[number].kind;
    if (kind == view) calls.places[value_of(number, 0)] = {op.address, Base::ub};
    if (kind == other && op.definition->unit != Unit::vf_execute && op.definition->unit != Unit::vf_control)
      calls.fixed_accesses = false;
  }
  CallWriter writer(program, roles, calls);
  for (const Step& step : steps) writer.write(step);

  if (calls.fixed_accesses) {
    calls.used = calls.touched;
    reg::trim_unused_loads(program, calls.used);
    calls.joined = join(calls.used);
  }
  return calls;
}

}  // namespace ascsim::isa
