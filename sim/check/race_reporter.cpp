#include "sim/check/race_reporter.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <string>

#include "models/isa/vector_function.h"

namespace ascsim::check {
namespace {

using Scope = Race::Scope;

constexpr std::size_t kMaxNotes = 8;
constexpr std::size_t kMaxCuts = 8;
constexpr int kUserEventIds = 6;

const char* verb(Mode mode) {
  return mode == Mode::read ? "reads" : mode == Mode::write ? "writes" : "updates";
}
const char* gerund(Mode mode) { return mode == Mode::read ? "reading" : "writing"; }
const char* noun(Mode mode) { return mode == Mode::read ? "read" : "write"; }

std::string headline(const Race& race, const Party& first, const Party& second) {
  const RaceEnd& a = race.first;
  const RaceEnd& b = race.second;
  const char* space = name(race.space);
  switch (race.scope) {
    case Scope::between_pipes:
      return fmt::format("{} {} {} bytes that {} may still be {}", name(b.pipe), verb(b.mode), space,
                         name(a.pipe), gerund(a.mode));
    case Scope::within_pipe:
      return fmt::format("{} {} {} bytes that an earlier {} instruction may still be {}", name(b.pipe),
                         verb(b.mode), space, name(a.pipe), gerund(a.mode));
    case Scope::within_vf:
      return fmt::format("{} {} UB bytes that {} of the same vector function may still be {}", second.call,
                         verb(b.mode), first.call, gerund(a.mode));
    case Scope::between_cores:
      return fmt::format("block {} {} GM bytes that block {} {}, and nothing orders the two", b.block,
                         verb(b.mode), a.block, verb(a.mode));
    case Scope::data_cache: break;
  }
  if (a.pipe == Pipe::s && a.mode != Mode::read) {
    return fmt::format(
        "{} of block {} {} a 64-byte line of GM that the data cache of block {} may not have written back",
        name(b.pipe), b.block, verb(b.mode), a.block);
  }
  return fmt::format(
      "S of block {} {} a 64-byte line of GM that it may have cached before {} of block {} wrote it", b.block,
      verb(b.mode), name(a.pipe), a.block);
}

void add_fix(Finding& finding) {
  const Race& race = *finding.race;
  switch (race.scope) {
    case Scope::between_pipes:
      finding.fix = fmt::format("nothing orders {} before {}; before this line add", name(race.first.pipe),
                                name(race.second.pipe));
      return;
    case Scope::within_pipe:
      finding.fix =
          fmt::format("instructions of {} overlap in time; before this line add", name(race.first.pipe));
      finding.fix_code = fmt::format("AscendC::PipeBarrier<PIPE_{}>();", name(race.first.pipe));
      return;
    case Scope::within_vf:
      finding.fix = "loads and stores of a vector function can pass each other; before this line add";
      finding.fix_code =
          fmt::format("AscendC::Reg::LocalMemBar<AscendC::Reg::MemType::{}, AscendC::Reg::MemType::{}>();",
                      isa::name(race.first.vf_class), isa::name(race.second.vf_class));
      return;
    case Scope::between_cores:
      finding.fix =
          "give each block bytes of its own (DataCopyPad stores an exact length), make both stores atomic, "
          "or "
          "put SyncAll() between the two";
      return;
    case Scope::data_cache: break;
  }
  const bool unflushed = race.first.pipe == Pipe::s && race.first.mode != Mode::read;
  if (unflushed && race.first.block != race.second.block && race.second.mode != Mode::read) {
    finding.fix =
        "a write-back covers the whole line: give each block 64-byte lines of its own, or store through UB "
        "with DataCopyPad";
    return;
  }
  finding.fix = unflushed
                    ? fmt::format("after line {{line:{}}}, and before synchronising with this access, add",
                                  race.first.site)
                    : "after synchronising with that write, and before this line, add";
  finding.fix_code = "AscendC::DataCacheCleanAndInvalid<T, AscendC::CacheLine::ENTIRE_DATA_CACHE>(tensor);";
}

}  // namespace

void RaceReporter::note_buffer(Place place, Range bytes, Site site) {
  std::vector<Buffer>& buffers = cores_[place.core].buffers;
  std::erase_if(buffers, [&](const Buffer& old) { return bytes.covers(old.bytes); });
  buffers.push_back({bytes, site});
}

std::string RaceReporter::access_text(Place place, Space space, const Party& party) const {
  const RaceEnd& end = party.end;
  std::string text = fmt::format("{} on {} {} {} [{:#06x}, {:#06x})", party.call, name(end.pipe),
                                 verb(end.mode), name(space), end.bytes.begin, end.bytes.end);
  const std::vector<Buffer>& buffers = cores_[place.core].buffers;
  const auto buffer = std::find_if(buffers.rbegin(), buffers.rend(), [&](const Buffer& each) {
    return each.bytes.overlaps({end.bytes.begin, end.bytes.begin + 1});
  });
  if (space == Space::ub && buffer != buffers.rend())
    text += fmt::format(", in the buffer from line {{line:{}}}", buffer->site);
  text += fmt::format(" (block {}", end.block);
  if (space == Space::ub) text += fmt::format(" on core {}", place.core);
  return text + (end.end == 0 ? ")" : fmt::format(", cycles {}..{})", end.start, end.end));
}

void RaceReporter::add_note(std::size_t finding, Place place, Space space, const Party& party) {
  Finding& known = findings_[finding];
  const bool named =
      party.end.site == known.site || std::ranges::count(known.notes, party.end.site, &Note::site) != 0;
  if (named || known.notes.size() == kMaxNotes) return;
  known.notes.push_back({party.end.site, "the same fix covers this: " + access_text(place, space, party)});
}

void RaceReporter::report(Place place, Space space, Range common, const Party& known, const Party& current) {
  if (known.end.block != current.end.block)
    return report(place, Scope::between_cores, space, common, known, current);
  const auto order = [](const Party& party) { return std::pair(party.stamp, party.end.pipe != Pipe::s); };
  const bool swapped = order(current) < order(known);
  const Scope scope = known.end.pipe == current.end.pipe ? Scope::within_pipe : Scope::between_pipes;
  report(place, scope, space, common, swapped ? current : known, swapped ? known : current);
}

void RaceReporter::report(Place place, Scope scope, Space space, Range common, const Party& first,
                          const Party& second) {
  any_ = true;
  const bool by_event = scope == Scope::between_pipes || scope == Scope::within_pipe;
  std::vector<Cut>& cuts = cores_[place.core].cuts[first.end.pipe];
  for (const Cut& cut : cuts) {
    const bool straddles =
        first.stamp <= cut.second && cut.second <= second.stamp && first.stamp != second.stamp;
    if (!by_event || !straddles || (cut.to != second.end.pipe && cut.first != first.stamp)) continue;
    add_note(cut.finding, place, space, first);
    add_note(cut.finding, place, space, second);
    return;
  }

  const std::uint64_t variant = static_cast<std::uint64_t>(scope) << 16 |
                                static_cast<std::uint64_t>(first.end.vf_class) << 8 |
                                (by_event ? index(first.end.pipe) : 0);
  std::optional<std::size_t> finding =
      findings_.repeat(Kind::race, Severity::error, second.end.site, variant);
  if (finding) {
    add_note(*finding, place, space, first);
  } else {
    const Race race{scope, space, common, first.end, second.end};
    Finding fresh{
        .site = second.end.site,
        .message = fmt::format("{} ({} after {}): {}", headline(race, first, second), noun(second.end.mode),
                               noun(first.end.mode), access_text(place, space, second)),
        .notes = {{first.end.site, access_text(place, space, first)}},
        .race = race};
    add_fix(fresh);
    finding = findings_.add(std::move(fresh), variant);
    if (scope == Scope::between_pipes) needing_ids_.push_back(*finding);
  }
  if (!by_event) return;
  if (cuts.size() == kMaxCuts) cuts.erase(cuts.begin());
  cuts.push_back({second.end.pipe, first.stamp, second.stamp, *finding});
}

void RaceReporter::end_launch() {
  for (const std::size_t place : needing_ids_) {
    Finding& finding = findings_[place];
    const Pipe from = finding.race->first.pipe;
    const Pipe to = finding.race->second.pipe;
    int id = 0;
    while (id < kUserEventIds && used_flags_.test(isa::flag_index(from, to, id))) ++id;
    const std::string event =
        fmt::format("<AscendC::HardEvent::{}_{}>(EVENT_ID{});", name(from), name(to), id);
    finding.fix_code = id == kUserEventIds ? "AscendC::PipeBarrier<PIPE_ALL>();"
                                           : fmt::format("AscendC::SetFlag{0} AscendC::WaitFlag{0}", event);
  }
  needing_ids_.clear();
  used_flags_.reset();
  any_ = false;
}

}  // namespace ascsim::check
