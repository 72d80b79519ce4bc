#include "sim/check/races/race_wording.h"

#include <fmt/core.h>

#include <string_view>

namespace ascsim::check {
namespace {

using Scope = Race::Scope;

const char* verb(Mode mode) {
  return mode == Mode::read ? "reads" : mode == Mode::write ? "writes" : "updates";
}
const char* gerund(Mode mode) { return mode == Mode::read ? "reading" : "writing"; }
const char* noun(Mode mode) { return mode == Mode::read ? "read" : "write"; }

std::string headline(const Race& race) {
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
      return fmt::format("{} {} UB bytes that {} of the same vector function may still be {}", b.call,
                         verb(b.mode), a.call, gerund(a.mode));
    case Scope::between_cores:
      return fmt::format("{} {} {} bytes that {} {}, and nothing orders the two", block_name(b.block),
                         verb(b.mode), space, block_name(a.block), verb(a.mode));
    case Scope::between_threads:  // worded by ThreadRaces
    case Scope::data_cache: break;
  }
  if (a.pipe == Pipe::s && a.mode != Mode::read) {
    return fmt::format("{} of {} {} a 64-byte line of GM that the data cache of {} may not have written back",
                       name(b.pipe), block_name(b.block), verb(b.mode), block_name(a.block));
  }
  return fmt::format("S of {} {} a 64-byte line of GM that it may have cached before {} of {} wrote it",
                     block_name(b.block), verb(b.mode), name(a.pipe), block_name(a.block));
}

std::string event_between(Pipe from, Pipe to, const UsedFlags& used) {
  const std::optional<int> id = used.free_id(from, to);
  if (!id) return statement(isa::Sync::barrier_all());
  return statement(isa::Sync::set_flag(from, to, *id)) + " " + statement(isa::Sync::wait_flag(from, to, *id));
}

void add_fix(Finding& finding, const UsedFlags& used) {
  const Race& race = *finding.race;
  switch (race.scope) {
    case Scope::between_pipes:
      finding.fix = fmt::format("nothing orders {} before {}; before this line add", name(race.first.pipe),
                                name(race.second.pipe));
      finding.fix_code = event_between(race.first.pipe, race.second.pipe, used);
      return;
    case Scope::within_pipe:
      finding.fix =
          fmt::format("instructions of {} overlap in time; before this line add", name(race.first.pipe));
      finding.fix_code = statement(isa::Sync::barrier(race.first.pipe));
      return;
    case Scope::within_vf:
      finding.fix = "loads and stores of a vector function can pass each other; before this line add";
      finding.fix_code = statement(race.first.vf_class, race.second.vf_class);
      return;
    case Scope::between_cores:
      if (is_cube_block(race.first.block) != is_cube_block(race.second.block)) {
        finding.fix = fmt::format(
            "after whichever must come first, call CrossCoreSetFlag<2, PIPE>(id) with its pipe ({} at line "
            "{{line:{}}}, {} "
            "here), and before the other CrossCoreWaitFlag(id); between AI Cores, use SyncAll<false>()",
            name(race.first.pipe), race.first.site, name(race.second.pipe));
        return;
      }
      finding.fix =
          "give each block bytes of its own (DataCopyPad stores an exact length), make both stores atomic, "
          "or "
          "put SyncAll() between the two";
      return;
    case Scope::between_threads:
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

/// Whether the compiler would have ordered the two, had both been tensor calls, and the documentation does
/// not say that it leaves them alone.
bool escapes_compiler(const Race& race) {
  const auto documented = [](const RaceEnd& end) {
    return std::string_view(end.call).starts_with("asc_") ||
           (end.pipe == Pipe::s && end.mode == Mode::atomic);
  };
  if (documented(race.first) || documented(race.second) || is_cube_block(race.first.block)) return false;
  if (race.scope == Scope::within_pipe) return race.first.pipe == Pipe::v;
  return race.scope == Scope::between_pipes && (race.first.pipe == Pipe::s || race.second.pipe == Pipe::s);
}

}  // namespace

std::string describe_access(const RaceEnd& end, Space space, std::uint32_t core, Site buffer) {
  std::string text = fmt::format("{} on {} {} {} [{:#06x}, {:#06x})", end.call, name(end.pipe),
                                 verb(end.mode), name(space), end.bytes.begin, end.bytes.end);
  if (buffer != 0) text += fmt::format(", in the buffer from line {{line:{}}}", buffer);
  text += " (" + block_name(end.block);
  if (space != Space::gm && is_cube_block(end.block) == (space != Space::ub))
    text += fmt::format(" on core {}", core);
  return text + (end.end == 0 ? ")" : fmt::format(", cycles {}..{})", end.start, end.end));
}

Finding describe_race(const Race& race, const UsedFlags& used, bool auto_sync) {
  Finding finding{.site = race.second.site,
                  .message = fmt::format("{} ({} after {})", headline(race), noun(race.second.mode),
                                         noun(race.first.mode)),
                  .race = race};
  if (auto_sync && escapes_compiler(race)) {
    finding.message +=
        "; this rests on our own reading (†) that --cce-auto-sync does not follow the raw pointer";
  }
  add_fix(finding, used);
  return finding;
}

}  // namespace ascsim::check
