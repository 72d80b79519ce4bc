// Decides, by replay, which synchronisation is needed, redundant or too strong.
#pragma once

#include <optional>
#include <vector>

#include "sim/advise/census.h"
#include "sim/advise/replayer.h"

namespace ascsim::advise {

struct Judgement {
  enum class Verdict : std::uint8_t {
    needed,
    redundant,
    too_strong,
    // Never tried, or tried and not held against the user.
    compiled_away,
    closing,
    priming,
    scalar_value,
    paired_with_library,
  };

  Verdict verdict = Verdict::needed;
  std::int64_t cycles = 0;         // needed: what removing it would save; otherwise what the change saves
  std::optional<Problem> without;  // needed: what goes wrong; nothing if the compiler would put it back
  Orders orders{};                 // too strong: what will do
  When when = When::always;
  Site loop = 0;  // for `before_loop` and `after_loop`
};

/// One for each unit. Changes accumulate, so all that are proposed can be made together.
std::vector<Judgement> judge(const std::vector<SyncUnit>& units, const Census& census, Replayer& replayer);

}  // namespace ascsim::advise
