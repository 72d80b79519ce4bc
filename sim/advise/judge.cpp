#include "sim/advise/judge.h"

#include "sim/advise/review.h"
#include "sim/advise/unit_roles.h"

namespace ascsim::advise {

using Verdict = Judgement::Verdict;

void Judge::review(std::vector<SyncGroup> units, const Census& census, Replayer& replayer) {
  // New calls, and new pairings of old ones, can join units or split them.
  std::map<std::size_t, std::size_t> unit_of_call;
  for (std::size_t unit = 0; unit < units_.size(); ++unit) {
    for (const SyncGroup::Written& written : units_[unit].written) {
      for (const Call& call : written.calls) unit_of_call[call.number] = unit;
    }
  }
  std::vector<std::set<std::size_t>> forebears(units.size());
  for (std::size_t unit = 0; unit < units.size(); ++unit) {
    for (const SyncGroup::Written& written : units[unit].written) {
      for (const Call& call : written.calls) {
        if (unit_of_call.contains(call.number)) forebears[unit].insert(unit_of_call[call.number]);
      }
    }
  }

  Review earlier(units_, judgements_, census, replayer);
  for (std::size_t unit = 0; unit < units.size(); ++unit) {
    const bool alike = std::ranges::all_of(forebears[unit], [&](std::size_t old) {
      const Judgement& judgement = judgements_[old];
      if (judgement.verdict == Verdict::redundant) return !judgement.rests_on || forebears[unit].size() == 1;
      return forebears[unit].size() == 1 && units_[old].written.size() == units[unit].written.size() &&
             (judgement.verdict != Verdict::too_strong || is_replaceable(units[unit]));
    });
    if (alike) continue;
    for (const std::size_t old : forebears[unit]) earlier.withdraw(old);
  }

  std::vector<Judgement> judgements(units.size());
  for (std::size_t unit = 0; unit < units.size(); ++unit) {
    CyclesBySignature saved;
    for (const std::size_t old : forebears[unit]) {
      Judgement& so_far = judgements[unit];
      const Judgement& part = judgements_[old];
      if (so_far.verdict == Verdict::untried || part.verdict == Verdict::needed || part.turn > so_far.turn)
        so_far = part;
      for (const auto& [signature, cycles] : part.saved) saved[signature] += cycles;
    }
    judgements[unit].saved = std::move(saved);
  }
  units_ = std::move(units);
  judgements_ = std::move(judgements);
  Review(units_, judgements_, census, replayer).run();
}

}  // namespace ascsim::advise
