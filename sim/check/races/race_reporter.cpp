#include "sim/check/races/race_reporter.h"

#include <algorithm>
#include <utility>

#include "sim/check/races/race_wording.h"

namespace ascsim::check {
namespace {

using Scope = Race::Scope;

constexpr std::size_t kMaxNotes = 10;
constexpr std::size_t kMaxInstances = 64;

/// A scalar access comes before the step whose stamp it has.
auto program_order(const Party& party) {
  return std::tuple(party.stamp, party.end.pipe != Pipe::s, party.op);
}

/// Whether a barrier or an event is its fix.
bool is_local(Scope scope) { return scope != Scope::between_cores && scope != Scope::data_cache; }

}  // namespace

void RaceReporter::report(Place place, Space space, Range common, const Party& known, const Party& current) {
  if (known.end.block != current.end.block)
    return report(place, Scope::between_cores, space, common, known, current);
  const bool swapped = program_order(current) < program_order(known);
  const Scope scope = known.end.pipe == current.end.pipe ? Scope::within_pipe : Scope::between_pipes;
  report(place, scope, space, common, swapped ? current : known, swapped ? known : current);
}

void RaceReporter::report(Place place, Scope scope, Space space, Range common, const Party& first,
                          const Party& second) {
  // Which of two cores comes first is luck.
  const bool swap = !is_local(scope) && second.end.site < first.end.site;
  CallPair& pair =
      pairs_[{(swap ? second : first).end.site, (swap ? first : second).end.site, space, is_local(scope)}];
  const std::tuple instance(place.block, first.stamp, second.stamp, second.op);
  if (std::exchange(pair.last, instance) == instance) return;
  const bool is_new = pair.count++ == 0;
  if (!is_new && (!is_local(scope) || place.block > pair.race.second.block)) return;
  if (place.block < pair.race.second.block) pair.instances.clear();
  if (pair.instances.size() == kMaxInstances) return;
  pair.instances.push_back({first, second});
  if (pair.instances.size() > 1 && program_order(pair.instances.front().second) <= program_order(second))
    return;
  std::swap(pair.instances.front(), pair.instances.back());
  pair.race = {scope, space, common, first.end, second.end};
  pair.core = place.core;
  if (space == Space::gm) return;
  pair.first_buffer = buffers_.site_of(place, first.end.bytes.begin, space);
  pair.second_buffer = buffers_.site_of(place, second.end.bytes.begin, space);
}

/// The fix that would order `race` as well, once those after it in `fixes` are made too.
const RaceReporter::Fix* RaceReporter::covering(const std::vector<Fix>& fixes, const Instance& race) {
  const auto& [first, second] = race;
  Stamps finished = second.finished;
  for (const Fix& fix : fixes) {
    const auto& [awaited, waiter] = *fix.instance;
    if (waiter.end.block != second.end.block || program_order(second) < program_order(waiter)) continue;
    if (awaited.end.vf_class != first.end.vf_class || waiter.end.vf_class != second.end.vf_class) continue;
    if (first.end.vf_class != isa::MemClass{}) {
      if (program_order(first) < program_order(waiter)) return &fix;
      continue;
    }
    const Pipe held = waiter.end.pipe;
    if (held != second.end.pipe && held != Pipe::s && finished[held] < waiter.stamp) continue;
    join(finished, awaited.finished);
    const Stamp before_waiter = waiter.stamp - (awaited.end.pipe == Pipe::s ? 0 : 1);
    finished[awaited.end.pipe] = std::max(finished[awaited.end.pipe], before_waiter);
    if (finished[first.end.pipe] >= first.stamp) return &fix;
  }
  return nullptr;
}

bool RaceReporter::is_silenced(Site site) {
  const auto [known, is_new] = silenced_.try_emplace(site);
  if (is_new) known->second = policy.silenced && policy.silenced(site);
  return known->second;
}

void RaceReporter::add_notes(std::size_t finding, const CallPair& pair) {
  std::vector<Note>& notes = findings_[finding].notes;
  const bool own = notes.empty();
  for (const auto& [end, buffer] :
       {std::pair(pair.race.second, pair.second_buffer), {pair.race.first, pair.first_buffer}}) {
    if (!own && (notes.size() == kMaxNotes || std::ranges::count(notes, end.site, &Note::site) != 0))
      continue;
    notes.push_back({end.site, (own ? "" : "the same fix covers this: ") +
                                   describe_access(end, pair.race.space, pair.core, buffer)});
  }
}

void RaceReporter::end_launch() {
  // A fix can cover only races that come later, or that reach further back from the same place.
  std::vector<const CallPair*> pairs;
  for (const auto& [sites, pair] : pairs_) pairs.push_back(&pair);
  std::ranges::stable_sort(pairs, [](const CallPair* a, const CallPair* b) {
    const Instance& x = a->instances.front();
    const Instance& y = b->instances.front();
    return std::tuple(program_order(x.second), program_order(y.first)) <
           std::tuple(program_order(y.second), program_order(x.first));
  });

  std::vector<Fix> fixes;  // latest first
  for (const CallPair* pair : pairs) {
    const Race& race = pair->race;
    // A silenced race will not be fixed, and its comment must take no other race with it.
    const bool apart = looks_past(race.first.site) || looks_past(race.second.site);
    const bool folds = is_local(race.scope) && !apart;
    if (const Fix* fix = folds ? covering(fixes, pair->instances.front()) : nullptr) {
      add_notes(fix->finding, *pair);
      continue;
    }
    const std::uint64_t variant = (apart ? std::uint64_t{race.first.site} + 1 : 0) << 24 |
                                  static_cast<std::uint64_t>(race.scope) << 16 |
                                  static_cast<std::uint64_t>(race.first.vf_class) << 8 |
                                  (is_local(race.scope) ? index(race.first.pipe) : 0);
    const std::size_t finding = findings_.add(describe_race(race, used_flags_, auto_sync_), variant);
    findings_[finding].count += pair->count - 1;
    add_notes(finding, *pair);
    if (!folds) continue;
    for (const Instance& instance : pair->instances) fixes.push_back({&instance, finding});
    std::ranges::stable_sort(fixes, std::greater{},
                             [](const Fix& fix) { return program_order(fix.instance->second); });
  }
  pairs_.clear();
  used_flags_ = {};
}

}  // namespace ascsim::check
