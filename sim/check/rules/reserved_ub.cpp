#include "sim/check/rules/reserved_ub.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "models/events/breach.h"

namespace ascsim::check {
namespace {

using isa::Constraint;

constexpr char kCallsOn2201[] =
    "Select in modes 1 and 2, AddDeqRelu, and the high-level Digamma, DropOut, LayerNorm, Lgamma, Power, "
    "Select and Sign";
constexpr char kNoData[] = "The top 8 KiB of UB hold none of the kernel's data during the call";

const Constraint& kFreeOn2201 = isa::constrain(
    {.calls = kCallsOn2201, .rule = kNoData, .kind = Kind::out_of_bounds, .only_on = Arch::dav_2201});
const Constraint& kFreeOn3510 =
    isa::constrain({.calls = "Element-wise calls, Copy and partial reductions with a mask and repeats; "
                             "Compare and Select through the compare register; GatherMask with a built-in "
                             "pattern; AddDeqRelu, AdjustSoftMaxRes, AscendAntiQuant, TopK",
                    .rule = kNoData,
                    .kind = Kind::out_of_bounds,
                    .only_on = Arch::dav_3510});
const Constraint& kUnallocated = isa::constrain({.calls = kCallsOn2201,
                                                 .rule = "No buffer reaches into the top 8 KiB of UB",
                                                 .kind = Kind::non_portable,
                                                 .breach = isa::Breach::warning,
                                                 .only_on = Arch::dav_2201});

}  // namespace

ReservedUb::Core& ReservedUb::core_of(Place place) {
  std::unique_ptr<Core>& core = cores_[place.core];
  if (core == nullptr) core = std::make_unique<Core>();
  return *core;
}

void ReservedUb::end_block(Place place) {
  const Core* core = cores_[place.core].get();
  if (core != nullptr && core->unreserved && !core->lost_data) findings_.add(*core->unreserved);
}

void ReservedUb::declare(Place place, Range bytes, Site site) {
  if (bytes.end > begin_) {
    core_of(place).buffer = {site, 0, bytes};
  } else if (Core* core = cores_[place.core].get(); core != nullptr && bytes.begin == 0) {
    // UB is being handed out afresh, as after TPipe::Reset.
    core->buffer = {};
  }
}

void ReservedUb::follow(Place place, const Step& step, const Clock& clock) {
  const isa::Instruction& instruction = *step.instruction;
  const std::uint32_t used =
      step.pipe == Pipe::v ? isa::reserved_ub_used(instruction, step.library_call, arch_) : 0;
  const Range scratch{begin_, begin_ + used};
  if (used != 0) {
    const char* call = step.library_call != nullptr ? step.library_call : instruction.definition().api;
    borrow(core_of(place), {{step.site, step.index, scratch}, call}, clock);
  }
  for (const isa::Access& access : instruction.footprint()) {
    if (access.space != Space::ub || access.end <= begin_) continue;
    Core& core = core_of(place);
    // Outside the kernel's buffers, this is the scratch space of our own high-level calls.
    if (step.origin == Origin::library && !access.hull().overlaps(core.buffer.bytes)) continue;
    const Use& borrowed = core.last_borrower.use;
    access.region.for_each_run([&](Range run) {
      if (run.end <= begin_) return;
      if (used != 0 && run.overlaps(scratch)) {
        report(core, 0, "one of its own operands lies there");
      } else if (step.pipe != Pipe::v && run.overlaps(borrowed.bytes) &&
                 clock.own[Pipe::v] < borrowed.stamp) {
        report(core, step.site, "nothing orders it with a copy of those bytes");
      }
      touch(core, step.pipe, {step.site, step.index, run}, access.mode);
    });
  }
}

void ReservedUb::borrow(Core& core, const Borrower& borrower, const Clock& clock) {
  const Use& use = borrower.use;
  core.last_borrower = borrower;
  std::ranges::replace(std::span(core.bytes).first(use.bytes.size()), Byte::held, Byte::lost);
  for (const Pipe pipe : pipes_) {
    if (pipe == Pipe::v) continue;
    const Use& other = core.last_touch[pipe];
    // The scalar unit has finished what it did before it issued the call.
    if (other.bytes.overlaps(use.bytes) && other.stamp > (pipe == Pipe::s ? use.stamp : clock.own[pipe]))
      report(core, other.site, "nothing orders it with another access to those bytes");
  }
  if (!core.buffer.bytes.overlaps(use.bytes) || core.unreserved || !kUnallocated.applies_to(arch_)) return;
  core.unreserved = finding_of(
      kUnallocated, use.site,
      fmt::format("{} uses UB from {:#x} on as its own scratch space, but a buffer reaches to {:#x}",
                  borrower.call, begin_, core.buffer.bytes.end),
      fmt::format("allocate at most {} KiB of UB", begin_ / 1024));
  core.unreserved->notes.push_back({core.buffer.site, "the buffer is allocated here"});
}

void ReservedUb::touch(Core& core, Pipe pipe, const Use& use, Mode mode) {
  const std::uint64_t first = std::max(use.bytes.begin, begin_) - begin_;
  const std::uint64_t end = std::min<std::uint64_t>(use.bytes.end - begin_, core.bytes.size());
  if (first >= end) return;
  const std::span bytes = std::span(core.bytes).subspan(first, end - first);
  core.last_touch[pipe] = use;
  if (mode != Mode::read) {
    std::ranges::fill(bytes, Byte::held);
  } else if (std::ranges::find(bytes, Byte::lost) != bytes.end()) {
    report(core, use.site, "the kernel keeps data there");
  }
}

void ReservedUb::report(Core& core, Site other, const char* what) {
  const Constraint& constraint = arch_ == kFreeOn2201.only_on ? kFreeOn2201 : kFreeOn3510;
  const auto& [use, call] = core.last_borrower;
  core.lost_data = true;
  if (findings_.repeat(constraint.kind, Severity::error, use.site)) return;
  Finding finding =
      finding_of(constraint, use.site,
                 fmt::format("{} overwrites UB [{:#x}, {:#x}) as its own scratch space, but {}", call,
                             use.bytes.begin, use.bytes.end, what),
                 fmt::format("keep the kernel's data in the first {} KiB of UB", begin_ / 1024));
  if (other != 0) finding.notes.push_back({other, "those bytes are used here"});
  if (core.buffer.site != 0) finding.notes.push_back({core.buffer.site, "the buffer is allocated here"});
  findings_.add(std::move(finding));
}

}  // namespace ascsim::check
