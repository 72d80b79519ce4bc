// Decides, by replay, which synchronisation is needed, redundant or too strong.
#pragma once

#include <optional>
#include <vector>

#include "sim/advise/census.h"
#include "sim/advise/replayer.h"

namespace ascsim::advise {

/// A way to change one unit. With no orders, it is removed.
struct Change {
  Orders orders{};
  When when = When::always;
  std::size_t loop = 0;  // counted from the innermost
};

/// The ordering rules that are only our reading of the documentation, marked † in docs/barriers.md.
enum class Reading : std::uint8_t { issue, one_variable, taking_over };

struct Judgement {
  enum class Verdict : std::uint8_t {
    untried,
    needed,
    redundant,
    too_strong,
    undecided,  // it would take another replay of launches that are gone
    // Never tried, or tried and not held against the user.
    compiled_away,
    closing,
    priming,
    scalar_value,
    spare,
    paired_with_library,
  };

  bool proposes_change() const { return verdict == Verdict::redundant || verdict == Verdict::too_strong; }

  Verdict verdict = Verdict::untried;
  CyclesBySignature saved{};         // by the change; if there is none, by removing it
  std::optional<Problem> without{};  // needed: what goes wrong; nothing if the compiler would put it back
  bool stands_in = false;            // needed, but only once other changes are made
  Change change{};
  std::size_t turn = 0;               // a change was tried on top of those with a lower one
  std::optional<Reading> rests_on{};  // only a removal can
};

/// Changes accumulate, so all that are proposed can be made together. Launches come in batches that are
/// never seen again, so a later batch can only take back or soften a change: more ordering cannot break a
/// launch that ran with less.
class Judge {
 public:
  /// Brings the judgements up to date with the batch that `replayer` holds.
  void review(std::vector<SyncGroup> units, const Census& census, Replayer& replayer);

  const std::vector<SyncGroup>& units() const { return units_; }
  /// One for each unit.
  const std::vector<Judgement>& judgements() const { return judgements_; }

 private:
  std::vector<SyncGroup> units_;
  std::vector<Judgement> judgements_;
};

}  // namespace ascsim::advise
