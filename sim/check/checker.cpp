#include "sim/check/checker.h"

#include "models/events/breach.h"
#include "sim/check/races/race_wording.h"
#include "sim/check/races/unfinished.h"

namespace ascsim::check {

Checker::Checker(const ChipSpec& chip, FindingLog& findings)
    : vector_in_order_(chip.works_in_order(Pipe::v)),
      findings_(findings),
      ordering_(policy_, chip.all_cores()),
      buffers_(chip.all_cores()),
      overruns_(findings, buffers_, chip.all_cores()),
      reporter_(policy_, findings, buffers_),
      local_(reporter_, chip),
      polling_(chip.all_cores()),
      gm_(reporter_, polling_, chip.all_cores()),
      flags_(findings, chip.all_cores()),
      reserved_ub_(chip, findings),
      nddma_(findings, chip.all_cores()),
      results_(findings, chip.all_cores()),
      uninitialized_(allocations_, ordering_, chip),
      host_(findings, allocations_, chip.cores),
      threads_(policy_, findings, chip.all_cores()),
      scalar_stamps_(chip.all_cores()) {}

void Checker::on_launch_begin(const LaunchInfo& launch) {
  launch_ = launch;
  ordering_.begin_launch(launch);
  local_.begin_launch(launch.mix);
  uninitialized_.begin_launch(launch.mix);
  flags_.begin_launch(launch);
  reporter_.begin_launch(launch);
  polling_.begin_launch();
  nddma_.begin_launch();
  gm_.begin_launch();
  threads_.begin_launch();
  overruns_.trails().begin_launch();
}

void Checker::on_launch_end(const LaunchResult& result) {
  flags_.end_launch(result.finished);
  check_unfinished(ordering_, local_);
  gm_.end_launch();
  threads_.end_launch([&](Range bytes) { allocations_.write({bytes.begin, bytes.size()}); });
  const bool raced = reporter_.any() || threads_.any();
  reporter_.end_launch();
  uninitialized_.end_launch(findings_, raced);
  cores_of_blocks_.clear();
  for (std::uint32_t core = 0; core < scalar_stamps_.size(); ++core) overruns_.end_block(core);
}

void Checker::on_block_begin(Place place, Cycles /*time*/) {
  scalar_stamps_[place.core] = 1;
  cores_of_blocks_[place.block] = place.core;
  ordering_.begin_block(place);
  buffers_.begin_block(place);
  overruns_.begin_block(place);
  local_.begin_block(place);
  polling_.begin_block(place);
  flags_.begin_block(place);
  reserved_ub_.begin_block(place);
  results_.begin_block(place);
  uninitialized_.begin_block(place);
}

void Checker::on_block_end(Place place, Cycles /*scalar_end*/, Cycles /*time*/) {
  cores_of_blocks_.erase(place.block);
  flags_.end_block(place);
  overruns_.end_block(place.core);
  reserved_ub_.end_block(place);
  nddma_.end_block(place);
  // The compiler flushes the data cache when a kernel ends.
  gm_.clean(place, std::nullopt, scalar_stamps_[place.core]);
}

void Checker::on_issue(Place place, const Step& step) {
  scalar_stamps_[place.core] = step.index + 1;
  ordering_.issue(place, step);
  polling_.issue(place, step);
  if (step.instruction) {
    const auto* function = isa::VectorFunction::from(step.instruction.get());
    if (function != nullptr) return overruns_.issue(place, step, *function);
    if (step.origin == Origin::user && step.library_call != nullptr) overruns_.issue_by_pointers(place, step);
    return;
  }
  if (step.sync.kind == isa::SyncKind::cross_set && step.sync.mode == isa::CrossCoreMode::all_cores)
    note_joining(step.site);
  if (step.sync.kind == isa::SyncKind::cross_set) overruns_.trails().note_meeting();
  flags_.issue(place, step);
  if (step.sync.kind == isa::SyncKind::set_flag) reporter_.note_flag(step);
}

bool Checker::watches(Place place, const Step& step) {
  if (threads_.uses_gm()) settle_threads(step);
  return uninitialized_.watches(place, step);
}

void Checker::before_execute(Place place, const Step& step, const isa::Memory& memory) {
  if (threads_.uses_gm()) settle_threads(step);
  uninitialized_.before_execute(place, step, memory);
}

void Checker::after_execute(Place place, const Step& step, const isa::Memory& memory) {
  uninitialized_.after_execute(place, step, memory);
}

void Checker::on_retire(Place place, const Step& step) {
  const Clock& clock = ordering_.retire(place, step);
  results_.retire(place, step, ordering_.scalar_clock(place));
  if (step.instruction) return retire_instruction(place, step, clock);
  if (launch_.mix.cubes != 0) flags_.retire(place, step);
}

[[gnu::noinline]] void Checker::retire_instruction(Place place, const Step& step, const Clock& clock) {
  const isa::Instruction& instruction = *step.instruction;
  const auto* function = isa::VectorFunction::from(&instruction);
  const RaceEnd end{.site = step.site,
                    .block = place.block,
                    .pipe = step.pipe,
                    .start = step.start,
                    .end = step.end,
                    .call = call_of(step)};
  const Accessor accessor{
      place, {end, step.index, clock.own}, clock, vector_in_order_ && step.pipe == Pipe::v};
  if (instruction.is_simt()) return retire_threads(accessor, instruction);
  if (threads_.uses_gm()) settle_threads(step);
  uninitialized_.retire(place, step);
  for (const isa::Access& access : instruction.footprint()) {
    if (access.space != Space::gm) {
      local_.check(accessor, access);
    } else {
      gm_.direct(accessor, access.region, access.mode);
      host_.access(access.region, access.mode);
    }
  }
  for (const isa::Access& access : instruction.footprint()) {
    if (access.space != Space::gm) local_.record(accessor, access);
  }
  if (!is_cube_block(place.block)) reserved_ub_.retire(place, step, clock);
  nddma_.retire(place, step);
  if (function == nullptr) return;
  vf_races_.check(place, step, *function, reporter_);
  overruns_.retire(place, step, *function);
  for (const isa::VfBreach& breach : function->breaches())
    findings_.add(finding_of(*breach.constraint, site_within(step.site, breach.caller), breach.message));
}

void Checker::on_scalar_access(Place place, const ScalarEvent& event) {
  const isa::ScalarAccess& access = event.access;
  const Stamp stamp = event.index + 1;
  const bool uncached = access.path == isa::ScalarPath::uncached;
  scalar_stamps_[place.core] = stamp + (uncached ? 1 : 0);
  if (uncached) meet_at(place, access.bytes.begin, access.mode, stamp);

  reserved_ub_.scalar_access(place, event);
  nddma_.scalar_access(place, event);
  const char* tensor_call = access.mode == Mode::read ? "GetValue" : "SetValue";
  const RaceEnd end{.site = event.site,
                    .block = place.block,
                    .start = event.start,
                    .end = event.end,
                    .call = access.path == isa::ScalarPath::tensor ? tensor_call : "scalar code"};
  const Clock& clock = ordering_.scalar_clock(place);
  const Accessor accessor{place, {end, stamp, clock.own}, clock, true};
  const isa::Access bytes{{access.bytes.begin, access.bytes.size()}, "", access.space, access.mode};
  if (access.space == Space::gm && threads_.uses_gm()) settle_threads(access.bytes);
  uninitialized_.scalar_access(place, event, "scalar code");
  if (access.space == Space::gm) host_.access(bytes.region, access.mode);
  if (access.space != Space::gm) {
    local_.check(accessor, bytes);
    local_.record(accessor, bytes);
    if (access.path == isa::ScalarPath::pointer) overruns_.scalar_access(place, event);
  } else if (uncached) {
    gm_.direct(accessor, bytes.region, access.mode);
    if (access.mode == Mode::write) flags_.meetings().uncached_write(place, event);
  } else {
    const bool meets = polling_.access(place, event);
    gm_.cached(accessor, access.bytes, access.mode);
    // A fetch that does not poll is reported as a race itself, so what follows from it need not be.
    if (meets) meet_at(place, access.bytes.begin, access.mode, stamp);
  }
}

void Checker::on_cache_clean(Place place, std::optional<std::uint64_t> gm_offset, Site /*site*/) {
  const Stamp stamp = scalar_stamps_[place.core];
  gm_.clean(place, gm_offset, stamp);
  for (const std::uint64_t word : polling_.clean(place, gm_offset)) meet_at(place, word, Mode::write, stamp);
}

void Checker::on_gm_wait(Place /*place*/, const char* /*what*/, Site site, Cycles /*start*/, Cycles /*end*/) {
  note_joining(site);
}

void Checker::meet_at(Place place, std::uint64_t word, Mode mode, Stamp stamp) {
  ordering_.meet_at(place, word, mode, stamp);
  overruns_.trails().note_meeting();
}

void Checker::note_joining(Site site) {
  if (!launch_.batch_mode && launch_.blocks > 1)
    host_.join_cores(launch_.blocks * (1 + launch_.mix.cubes), site);
}

void Checker::on_buffer(Place place, Range ub_bytes, Site site) {
  if (ub_bytes.begin >= isa::UbRef::kSpaceBytes) return buffers_.declare_for_cube(place, ub_bytes, site);
  buffers_.declare(place, ub_bytes, site);
  reserved_ub_.declare(place, ub_bytes, site);
}

void Checker::reuse_source(std::uint32_t block, Range bytes, Site site) {
  uninitialized_.reuse_source({.core = cores_of_blocks_.at(block), .block = block}, bytes, site);
}

void Checker::on_address_taken(Place place, Range buffer) { overruns_.take_address(place, buffer); }

}  // namespace ascsim::check
