#include "sim/check/values/uninitialized.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <set>
#include <utility>

#include "models/memory/gm_space.h"
#include "models/vf/vector_function.h"
#include "sim/check/races/race_wording.h"

namespace ascsim::check {
namespace {

constexpr char kFillGm[] =
    "fresh GM holds arbitrary bytes on a chip; write it first, with aclrtMemcpy, aclrtMemset or a kernel, or "
    "leave those bytes out";
constexpr char kLeavePadding[] =
    "the padding that aclrtMalloc adds holds arbitrary bytes; load the exact length with DataCopyPad, or "
    "leave "
    "those bytes out with a count or a mask";

/// Lends GM's unwritten bytes another value.
class GmGarbage {
 public:
  GmGarbage(const std::vector<Range>& parts, std::uint8_t garbage) {
    for (const Range part : parts) {
      const auto* allocation = isa::GmSpace::current().allocation_near(part.begin);
      if (allocation == nullptr || !allocation->open) continue;
      std::uint8_t* const bytes = allocation->at(part.begin);
      kept_.emplace_back(bytes, std::vector(bytes, bytes + part.size()));
      std::memset(bytes, garbage, part.size());
    }
  }
  ~GmGarbage() {
    for (auto each = kept_.rbegin(); each != kept_.rend(); ++each)
      std::ranges::copy(each->second, each->first);
  }
  GmGarbage(const GmGarbage&) = delete;
  GmGarbage& operator=(const GmGarbage&) = delete;

 private:
  std::vector<std::pair<std::uint8_t*, std::vector<std::uint8_t>>> kept_;
};

/// Mmad reads the sums that it adds to.
bool is_read(const isa::Access& access) {
  return access.mode == Mode::read || (access.mode == Mode::atomic && access.space != Space::gm);
}

const std::uint8_t* bytes_in(const isa::Memory& memory, Space space) {
  return memory.at(isa::UbRef::base_of(space));
}

}  // namespace

template <class Visit>
void Uninitialized::for_each_local_run(Place place, const isa::Instruction& instruction, bool reads,
                                       Visit&& visit) {
  for (const isa::Access& access : instruction.footprint()) {
    if (access.space == Space::gm || (reads ? !is_read(access) : access.mode == Mode::read)) continue;
    Core& memory = memory_of(place, access.space);
    access.region.for_each_run([&](Range run) { visit(memory, access.space, run); });
  }
}

void Uninitialized::begin_block(Place place) {
  for (const auto& [space, bytes] : chip_.kind_of(place.core).memories) {
    Core& core = memory_of(place, space);
    core.undefined.fill(core.size = bytes(chip_));
    for (Twin& twin : core.twins) twin.bytes.clear();
    core.first_read.clear();
    core.reuses.clear();
    core.undefined_sum.reset();
  }
}

void Uninitialized::copy_defined(Core& core, const std::uint8_t* real, Range range) {
  for (std::uint64_t at = range.begin / ByteSet::kWordBytes * ByteSet::kWordBytes; at < range.end;
       at += ByteSet::kWordBytes) {
    const std::uint64_t undefined = core.undefined.word_at(at);
    for (Twin& twin : core.twins) {
      if (undefined == 0) {
        std::memcpy(&twin.bytes[at], real + at, ByteSet::kWordBytes);
        continue;
      }
      for (std::uint64_t defined = ~undefined; defined != 0; defined &= defined - 1)
        twin.bytes[at + std::countr_zero(defined)] = real[at + std::countr_zero(defined)];
    }
  }
}

void Uninitialized::make_twins(Core& core) {
  if (!core.first_read.empty()) return;
  for (std::size_t i = 0; i < kGarbage.size(); ++i) core.twins[i].bytes.assign(core.size, kGarbage[i]);
  core.first_read.assign(core.size / kBlockBytes, 0);
}

void Uninitialized::reuse_source(Place place, Range bytes, Site site) {
  const std::deque<const Step*>& under_way = ordering_.under_way(place)[Pipe::v];
  const Reuse reuse{under_way.empty() ? 0 : under_way.back()->index,
                    {bytes.begin, std::min<std::uint64_t>(bytes.end, chip_.ub.bytes)},
                    site};
  under_way.empty() ? spoil(ubs_[place.core], reuse) : ubs_[place.core].reuses.push_back(reuse);
}

void Uninitialized::spoil(Core& core, const Reuse& reuse) {
  make_twins(core);
  reusing_calls_.insert(reuse.site);
  for (std::uint64_t byte = reuse.bytes.begin; byte < reuse.bytes.end; ++byte) {
    core.undefined.insert(byte);
    core.first_read[byte / kBlockBytes] = reuse.site;
    for (std::size_t i = 0; i < kGarbage.size(); ++i) core.twins[i].bytes[byte] = kGarbage[i];
  }
}

void Uninitialized::count_as_written(Place place, std::uint64_t reader, std::span<const isa::Access> reads) {
  for (const std::deque<const Step*>& pipe : ordering_.under_way(place).items) {
    for (const Step* writer : pipe) {
      if (writer->index >= reader) break;
      for (const isa::Access& write : writer->instruction->footprint()) {
        const auto overtakes = [&](const isa::Access& read) {
          return read.space == write.space && read.mode == Mode::read &&
                 common_bytes(read.region, write.region);
        };
        if (write.space != Space::gm && write.mode != Mode::read && std::ranges::any_of(reads, overtakes))
          write.region.for_each_run([&](Range run) { memory_of(place, write.space).undefined.erase(run); });
      }
    }
  }
}

bool Uninitialized::watches(Place place, const Step& step) {
  for (const isa::Access& access : step.instruction->footprint()) {
    if (!is_read(access)) continue;
    bool found = false;
    if (access.space == Space::gm) {
      found = gm_.may_be_unwritten(access.hull()) && !gm_.unwritten(access.region).empty();
    } else if (const ByteSet& undefined = memory_of(place, access.space).undefined;
               undefined.may_meet(access.hull())) {
      access.region.for_each_run([&](Range run) { found = found || undefined.first_in(run); });
    }
    if (found) return true;
  }
  return step.instruction->writes_undefined();
}

void Uninitialized::retire(Place place, const Step& step) {
  const bool watched = std::exchange(watched_, false);
  for (const isa::Access& access : step.instruction->footprint()) {
    if (access.mode == Mode::read) continue;
    if (access.space == Space::gm) {
      if (access.mode == Mode::atomic) check_atomic(access.region, step.site, call_of(step));
      gm_.write(access.region);
      if (watched && garbage_stored_.size() != 0) gm_.forget(std::exchange(garbage_stored_, {}));
    } else if (ByteSet& undefined = memory_of(place, access.space).undefined;
               !watched && undefined.may_meet(access.hull())) {
      access.region.for_each_run([&](Range run) { undefined.erase(run); });
    }
  }
  if (step.pipe != Pipe::v) return;
  Core& core = ubs_[place.core];
  for (; !core.reuses.empty() && core.reuses.front().last_step == step.index; core.reuses.pop_front())
    spoil(core, core.reuses.front());
}

bool Uninitialized::lands_in_padding(const isa::Instruction& store, std::uint64_t first_undefined) {
  Range padding;
  std::uint64_t in_padding = 0;
  for (const isa::Access& access : store.footprint()) {
    if (access.space != Space::gm) continue;
    padding = gm_.padding_of(access.hull().begin);
    if (!access.hull().overlaps(padding) || access.hull().end > padding.end) continue;
    access.region.for_each_run([&](Range run) {
      if (run.overlaps(padding)) in_padding += run.end - std::max(run.begin, padding.begin);
    });
  }
  if (in_padding == 0) return false;
  // A store keeps the order of its bytes, so the last that it reads are those that land there.
  std::uint64_t from_there_on = 0;
  for (const isa::Access& access : store.footprint()) {
    if (access.space == Space::gm) continue;
    access.region.for_each_run([&](Range run) {
      if (run.end > first_undefined) from_there_on += run.end - std::max(run.begin, first_undefined);
    });
  }
  if (from_there_on > in_padding) return false;
  garbage_stored_ = padding;
  return true;
}

void Uninitialized::before_execute(Place place, const Step& step, const isa::Memory& memory) {
  const isa::Instruction& instruction = *step.instruction;
  count_as_written(place, step.index, instruction.footprint());
  std::optional<std::uint64_t> byte;
  Space space = Space::ub;
  for_each_local_run(place, instruction, true, [&](const Core& memory, Space its_space, Range run) {
    if (!byte && (byte = memory.undefined.first_in(run))) space = its_space;
  });
  Core& core = memory_of(place, space);
  std::vector<Range> unwritten_gm;
  for (const isa::Access& access : instruction.footprint()) {
    if (access.space == Space::gm && access.mode == Mode::read)
      std::ranges::copy(gm_.unwritten(access.region), std::back_inserter(unwritten_gm));
  }
  rehearsed_.reset();
  if (!byte && unwritten_gm.empty() && !instruction.writes_undefined()) return;
  // A value is judged as it leaves for GM.
  for (const isa::Access& access : instruction.footprint()) {
    if (access.mode == Mode::read || access.space != Space::gm) continue;
    if (byte && !lands_in_padding(instruction, *byte))
      report(core, space, *byte, step.site, call_of(step), "stores to GM");
    return;
  }
  const auto* function = isa::VectorFunction::from(&instruction);
  if (function != nullptr && function->interrupted()) return;

  const std::vector<isa::Touch> touched = rehearse(place, instruction, memory, unwritten_gm);
  const Site earlier = byte ? core.first_read[*byte / kBlockBytes] : 0;
  // Padding that a copy leaves undefined has not been read by anything yet.
  rehearsed_ = earlier != 0 || (!byte && unwritten_gm.empty()) ? earlier : step.site;
  if (!unwritten_gm.empty()) gm_loads_.try_emplace(step.site, unwritten_gm.front());
  if (function == nullptr || earlier != 0) return;
  for (const isa::Touch& touch : touched) {
    if (touch.mode != Mode::read || !core.undefined.first_in({touch.offset, touch.offset + touch.bytes}))
      continue;
    rehearsed_ = site_within(step.site, function->ops()[touch.op].caller);
    break;
  }
}

std::vector<isa::Touch> Uninitialized::rehearse(Place place, const isa::Instruction& instruction,
                                                const isa::Memory& memory,
                                                const std::vector<Range>& unwritten_gm) {
  PerSpace<Core*> used;
  if (!is_cube_block(place.block)) make_twins(*(used[Space::ub] = &ubs_[place.core]));
  for (const bool reads : {true, false}) {
    for_each_local_run(place, instruction, reads, [&](Core& core, Space space, Range run) {
      make_twins(*(used[space] = &core));
      copy_defined(core, bytes_in(memory, space), run);
    });
  }
  std::vector<isa::Touch> touched;
  for (std::size_t i = 0; i < kGarbage.size(); ++i) {
    isa::VectorResults results = *memory.results;
    PerSpace<std::uint8_t*> twins = *memory.local;
    for (std::size_t space = 0; space < kMaxSpaces; ++space) {
      if (used.items[space] != nullptr) twins.items[space] = used.items[space]->twins[i].bytes.data();
    }
    isa::Memory twin{twins[Space::ub], chip_.ub.bytes, &results, kGarbage[i], true};
    twin.local = &twins;
    const GmGarbage garbage(unwritten_gm, kGarbage[i]);
    instruction.execute(twin);
    if (used[Space::ub] != nullptr) used[Space::ub]->twins[i].sum = results.accumulator;
    rehearsed_faults_[i] = twin.fault;
    touched = std::move(twin.touched);
  }
  return touched;
}

void Uninitialized::after_execute(Place place, const Step& step, const isa::Memory& memory) {
  watched_ = true;
  // Garbage as an index strays, and the kinds of garbage stray differently.
  if (rehearsed_ && std::ranges::count(rehearsed_faults_, memory.fault) != std::ssize(rehearsed_faults_)) {
    Finding finding{
        .kind = Kind::uninitialized,
        .severity = Severity::warning,
        .site = step.site,
        .message = fmt::format("{} takes an address from bytes that nothing wrote", describe(step)),
        .fix = "write every offset or index that the call uses"};
    note_first_read(finding, *rehearsed_);
    found_.add(std::move(finding));
  }
  // A sum that declares no destination after its source has only the register.
  if (rehearsed_ && step.pipe == Pipe::v && step.instruction->footprint().back().mode == Mode::read &&
      std::ranges::any_of(ubs_[place.core].twins,
                          [&](const Twin& twin) { return twin.sum != memory.results->accumulator; })) {
    ubs_[place.core].undefined_sum = rehearsed_;
  }
  for_each_local_run(place, *step.instruction, false, [&](Core& core, Space space, Range run) {
    const std::uint8_t* const real = bytes_in(memory, space);
    core.undefined.erase(run);
    if (!rehearsed_) return;
    for (const Twin& twin : core.twins) {
      if (std::memcmp(&twin.bytes[run.begin], real + run.begin, run.size()) == 0) continue;
      for (std::uint64_t byte = run.begin; byte < run.end; ++byte) {
        if (twin.bytes[byte] == real[byte]) continue;
        core.undefined.insert(byte);
        core.first_read[byte / kBlockBytes] = *rehearsed_;
      }
    }
  });
}

void Uninitialized::scalar_access(Place place, const ScalarEvent& event, const char* who) {
  if (event.access.space == Space::gm) return scalar_gm_access(event, who);
  Core& core = ubs_[place.core];
  const Range bytes = event.access.bytes;
  if (const std::optional<Site> first_read = std::exchange(core.undefined_sum, std::nullopt)) {
    for (Twin& twin : core.twins)
      std::memcpy(&twin.bytes[bytes.begin], &twin.sum, std::min(bytes.size(), sizeof twin.sum));
    for (std::uint64_t byte = bytes.begin; byte < bytes.end; ++byte) core.undefined.insert(byte);
    core.first_read[bytes.begin / kBlockBytes] = *first_read;
    return;
  }
  if (event.access.mode != Mode::read) return core.undefined.erase(bytes);
  // A longer read copies a struct, whose padding is never used.
  if (bytes.size() > sizeof(std::uint64_t) || !core.undefined.first_in(bytes)) return;
  const isa::Access read{{bytes.begin, bytes.size()}};
  count_as_written(place, UINT64_MAX, {&read, 1});
  if (const auto byte = core.undefined.first_in(bytes))
    report(core, Space::ub, *byte, event.site, who, "reads");
}

void Uninitialized::scalar_gm_access(const ScalarEvent& event, const char* who) {
  const Range bytes = event.access.bytes;
  const Region region{bytes.begin, bytes.size()};
  if (event.access.mode == Mode::atomic) check_atomic(region, event.site, "this call");
  if (event.access.mode != Mode::read) return gm_.write(region);
  const std::vector<Range> unwritten = gm_.unwritten(region);
  // A longer read copies a struct, which may have padding.
  if (unwritten.empty() || (bytes.size() > sizeof(std::uint64_t) && unwritten.back() != bytes) ||
      found_.repeat(Kind::uninitialized, Severity::warning, event.site)) {
    return;
  }
  Finding finding{.kind = Kind::uninitialized, .severity = Severity::warning, .site = event.site};
  finding.message = std::string(who) + " reads " + describe_unwritten(unwritten.back(), finding);
  found_.add(std::move(finding));
}

void Uninitialized::check_atomic(const Region& bytes, Site site, const char* call) {
  const std::vector<Range> unwritten = gm_.unwritten(bytes);
  if (unwritten.empty() || is_padding(unwritten.front()) ||
      found_.repeat(Kind::uninitialized, Severity::error, site))
    return;
  Finding finding{.kind = Kind::uninitialized,
                  .site = site,
                  .fix =
                      "give the memory its starting value first: with aclrtMemset, in an earlier kernel or "
                      "before a SyncAll, or for an operator's output with InitValue"};
  finding.message = fmt::format("{} accumulates atomically into {}, which nothing wrote", call,
                                gm_.describe(unwritten.front(), finding));
  found_.add(std::move(finding));
}

bool Uninitialized::is_padding(Range bytes) const { return gm_.padding_of(bytes.begin).covers(bytes); }

std::string Uninitialized::describe_unwritten(Range bytes, Finding& finding) const {
  finding.fix = is_padding(bytes) ? kLeavePadding : kFillGm;
  return gm_.describe(bytes, finding) +
         (is_padding(bytes) ? ", which lie past its end" : ", which nothing wrote");
}

void Uninitialized::note_first_read(Finding& finding, Site first_read) const {
  if (reusing_calls_.contains(first_read)) {
    finding.notes.push_back({first_read, "this call may overwrite its source, since isReuseSource is true"});
    finding.fix = "set isReuseSource to false, or copy the source before that call";
    return;
  }
  const auto load = gm_loads_.find(first_read);
  if (load == gm_loads_.end()) {
    finding.notes.push_back({first_read, "the unwritten bytes were first read here"});
    return;
  }
  const std::string bytes = describe_unwritten(load->second, finding);
  finding.notes.insert(finding.notes.begin(), {first_read, "this loads " + bytes});
}

void Uninitialized::report(const Core& core, Space space, std::uint64_t byte, Site site, const char* call,
                           const char* use) {
  const Site first_read = core.first_read.empty() ? 0 : core.first_read[byte / kBlockBytes];
  if (found_.repeat(Kind::uninitialized, Severity::warning, site, first_read)) return;
  Finding finding{
      .kind = Kind::uninitialized,
      .severity = Severity::warning,
      .site = site,
      .message = fmt::format("{} {} a value, at {} {:#06x}, that {}", call, use, name(space), byte,
                             first_read == 0 ? "nothing wrote"
                             : reusing_calls_.contains(first_read)
                                 ? "comes from a source that an earlier call may have overwritten"
                                 : "was computed from bytes that nothing wrote"),
      .fix = space == Space::ub ? "write those bytes first (Duplicate fills a buffer), or leave them out "
                                  "with a mask or an exact length"
                                : "check the sizes and strides of the loads and of Mmad, and that the first "
                                  "Mmad has cmatrixInitVal"};
  if (first_read != 0) note_first_read(finding, first_read);
  found_.add(std::move(finding), first_read);
}

void Uninitialized::end_launch(FindingLog& findings, bool raced) {
  // In GM and inside a vector function, only the race itself shows that a write was still to come.
  std::set<Site> racing;
  for (const Finding& finding : findings.all()) {
    if (!raced || !finding.race) continue;
    const Race::Scope scope = finding.race->scope;
    if (finding.race->space != Space::gm && scope != Race::Scope::within_vf &&
        scope != Race::Scope::between_cores && scope != Race::Scope::between_threads)
      continue;
    for (const Note& note : finding.notes) racing.insert(note.site);
  }
  const FindingLog found = std::exchange(found_, {});
  for (const Finding& finding : found.all()) {
    const bool follows_a_race = racing.contains(finding.site) ||
                                (!finding.notes.empty() && racing.contains(finding.notes.front().site));
    if (!follows_a_race) findings.add(finding);
  }
  gm_loads_.clear();
}

}  // namespace ascsim::check
