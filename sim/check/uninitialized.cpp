#include "sim/check/uninitialized.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "models/isa/vector_function.h"

namespace ascsim::check {
namespace {

/// A large positive number in every type, where real UB holds a large negative one.
constexpr std::uint8_t kTwinByte = 0x7B;

template <class Visit>
void for_each_ub_run(const isa::Instruction& instruction, bool reads, Visit&& visit) {
  for (const isa::Access& access : instruction.footprint()) {
    if (access.space == Space::ub && (access.mode == Mode::read) == reads) access.region.for_each_run(visit);
  }
}

}  // namespace

void Uninitialized::begin_block(Place place) {
  Core& core = cores_[place.core];
  core.undefined.fill(ub_bytes_);
  core.twin.clear();
  core.first_read.clear();
  core.undefined_sum.reset();
}

void Uninitialized::copy_defined(Core& core, const std::uint8_t* ub, Range range) {
  for (std::uint64_t at = range.begin / ByteSet::kWordBytes * ByteSet::kWordBytes; at < range.end;
       at += ByteSet::kWordBytes) {
    const std::uint64_t undefined = core.undefined.word_at(at);
    if (undefined == 0) {
      std::memcpy(&core.twin[at], ub + at, ByteSet::kWordBytes);
      continue;
    }
    for (std::uint64_t defined = ~undefined; defined != 0; defined &= defined - 1) {
      core.twin[at + std::countr_zero(defined)] = ub[at + std::countr_zero(defined)];
    }
  }
}

bool Uninitialized::watches(Place place, const isa::Instruction& instruction) const {
  const ByteSet& undefined = cores_[place.core].undefined;
  for (const isa::Access& access : instruction.footprint()) {
    if (access.space != Space::ub || access.mode != Mode::read || !undefined.may_meet(access.hull()))
      continue;
    bool found = false;
    access.region.for_each_run([&](Range run) { found = found || undefined.first_in(run); });
    if (found) return true;
  }
  return instruction.writes_undefined();
}

void Uninitialized::retire(Place place, const isa::Instruction& instruction) {
  if (std::exchange(watched_, false)) return;
  ByteSet& undefined = cores_[place.core].undefined;
  for (const isa::Access& access : instruction.footprint()) {
    if (access.space == Space::ub && access.mode != Mode::read && undefined.may_meet(access.hull()))
      access.region.for_each_run([&](Range run) { undefined.erase(run); });
  }
}

void Uninitialized::before_execute(Place place, const Step& step, const isa::Memory& memory) {
  Core& core = cores_[place.core];
  const isa::Instruction& instruction = *step.instruction;
  std::optional<std::uint64_t> byte;
  for_each_ub_run(instruction, true, [&](Range run) { byte = byte ? byte : core.undefined.first_in(run); });
  rehearsed_.reset();
  if (!byte && !instruction.writes_undefined()) return;
  if (step.pipe == Pipe::mte3) {
    if (byte)
      report(core, *byte, step.site,
             step.library_call != nullptr ? step.library_call : instruction.definition().api, "stores to GM");
    return;
  }
  const auto* function = isa::VectorFunction::from(&instruction);
  if (function != nullptr && function->interrupted()) return;

  if (core.twin.empty()) {
    core.twin.assign(ub_bytes_, kTwinByte);
    core.first_read.assign(ub_bytes_ / kBlockBytes, 0);
  }
  for (const bool reads : {true, false})
    for_each_ub_run(instruction, reads, [&](Range run) { copy_defined(core, memory.ub, run); });
  isa::VectorResults results = *memory.results;
  isa::Memory twin{core.twin.data(), ub_bytes_, &results, kTwinByte, true};
  instruction.execute(twin);
  core.twin_sum = results.accumulator;

  rehearsed_fault_ = twin.fault;

  const Site earlier = byte ? core.first_read[*byte / kBlockBytes] : 0;
  // Padding that a copy leaves undefined has not been read by anything yet.
  rehearsed_ = earlier != 0 || !byte ? earlier : step.site;
  if (function == nullptr || earlier != 0) return;
  for (const isa::Touch& touch : twin.touched) {
    if (touch.mode != Mode::read || !core.undefined.first_in({touch.offset, touch.offset + touch.bytes}))
      continue;
    rehearsed_ = site_within(step.site, function->ops()[touch.op].caller);
    break;
  }
}

void Uninitialized::after_execute(Place place, const Step& step, const isa::Memory& memory) {
  Core& core = cores_[place.core];
  watched_ = true;
  // Garbage as an index strays, and the two kinds of garbage stray differently.
  if (rehearsed_ && rehearsed_fault_ != memory.fault) {
    found_.add(
        {.kind = Kind::uninitialized,
         .severity = Severity::warning,
         .site = step.site,
         .message = fmt::format("{} takes an address from UB bytes that nothing wrote", describe(step)),
         .notes = {{*rehearsed_, "the unwritten bytes were first read here"}},
         .fix = "write every offset or index that the call uses"});
  }
  // A sum that declares no destination after its source has only the register.
  if (rehearsed_ && core.twin_sum != memory.results->accumulator &&
      step.instruction->footprint().back().mode == Mode::read) {
    core.undefined_sum = rehearsed_;
  }
  for_each_ub_run(*step.instruction, false, [&](Range run) {
    core.undefined.erase(run);
    if (!rehearsed_ || std::memcmp(&core.twin[run.begin], memory.ub + run.begin, run.size()) == 0) return;
    for (std::uint64_t byte = run.begin; byte < run.end; ++byte) {
      if (core.twin[byte] == memory.ub[byte]) continue;
      core.undefined.insert(byte);
      core.first_read[byte / kBlockBytes] = *rehearsed_;
    }
  });
}

void Uninitialized::scalar_access(Place place, const ScalarEvent& event) {
  Core& core = cores_[place.core];
  const Range bytes = event.access.bytes;
  if (const std::optional<Site> first_read = std::exchange(core.undefined_sum, std::nullopt)) {
    std::memcpy(&core.twin[bytes.begin], &core.twin_sum, std::min(bytes.size(), sizeof core.twin_sum));
    for (std::uint64_t byte = bytes.begin; byte < bytes.end; ++byte) core.undefined.insert(byte);
    core.first_read[bytes.begin / kBlockBytes] = *first_read;
    return;
  }
  if (event.access.mode != Mode::read) return core.undefined.erase(bytes);
  // A longer read copies a struct, whose padding is never used.
  if (bytes.size() > sizeof(std::uint64_t)) return;
  if (const auto byte = core.undefined.first_in(bytes))
    report(core, *byte, event.site, "scalar code", "reads");
}

void Uninitialized::report(const Core& core, std::uint64_t byte, Site site, const char* call,
                           const char* use) {
  if (found_.repeat(Kind::uninitialized, Severity::warning, site)) return;
  const Site first_read = core.first_read.empty() ? 0 : core.first_read[byte / kBlockBytes];
  Finding finding{.kind = Kind::uninitialized,
                  .severity = Severity::warning,
                  .site = site,
                  .message = fmt::format(
                      "{} {} a value, at UB {:#06x}, that {}", call, use, byte,
                      first_read != 0 ? "was computed from bytes that nothing wrote" : "nothing wrote"),
                  .fix =
                      "write those bytes first (Duplicate fills a buffer), or leave them out with a mask or "
                      "an exact length"};
  if (first_read != 0) finding.notes.push_back({first_read, "the unwritten bytes were first read here"});
  found_.add(std::move(finding));
}

}  // namespace ascsim::check
