// Tries changes on the launches of one batch. review.cpp removes units, and weakening.cpp replaces them.
#pragma once

#include <algorithm>
#include <map>

#include "sim/advise/judge.h"

namespace ascsim::advise {

class Review {
 public:
  Review(const std::vector<SyncGroup>& units, std::vector<Judgement>& judgements, const Census& census,
         Replayer& replayer)
      : units_(units), judgements_(judgements), census_(census), replayer_(replayer) {
    for (const Judgement& judgement : judgements) turns_ = std::max(turns_, judgement.turn);
  }

  /// Leaves a unit undecided, with whatever was built on its change.
  void withdraw(std::size_t unit);
  void run();

 private:
  using Verdict = Judgement::Verdict;

  /// Beyond these, a site that is known to be needed is not replayed for its cost alone.
  static constexpr std::size_t kCostedLaunches = 64;

  std::vector<Outcome> attempt(const std::vector<std::pair<std::size_t, Change>>& changes) const;
  Outcome attempt(std::size_t unit, const Change& change) const { return attempt({{unit, change}}).front(); }
  Outcome without(std::size_t unit) const;
  std::vector<Problem> new_problems(const Outcome& outcome) const;
  bool holds(const Outcome& outcome) const {
    return outcome.finished && outcome.inserted <= original_.inserted && new_problems(outcome).empty();
  }
  /// A race that the change would bring if only the documented rules held.
  std::optional<Problem> doubt(std::size_t unit, const Change& change);

  void add_saving(std::size_t unit, const Outcome& changed);
  void accept(std::size_t unit, Verdict verdict, const Change& change, const Outcome& outcome);
  void refuse(std::size_t unit, const Outcome& removed);
  std::optional<Order> order_for(const Problem& problem) const;
  std::optional<Order> own_order(const SyncGroup& unit) const;
  std::optional<Orders> narrowest(std::size_t unit, Orders orders);
  bool weaken(std::size_t unit, const Orders& at_least);

  std::vector<std::size_t> in_turn() const;
  void confirm(std::size_t unit);
  bool is_spare(std::size_t unit, const Outcome& removed) const;
  void try_removal(std::size_t unit);
  void try_on_our_reading(std::size_t unit, Reading reading);

  const std::vector<SyncGroup>& units_;
  std::vector<Judgement>& judgements_;
  const Census& census_;
  Replayer& replayer_;
  std::size_t turns_ = 0;
  Outcome original_;
  std::optional<Outcome> documented_original_;
  Outcome current_;  // with the changes accepted so far
  Trial accepted_;
  std::map<std::size_t, Outcome> alone_;  // with one unit removed, and no other change
  std::map<std::size_t, Orders> kept_;    // units that may yet be weakened, to no less than this
  std::map<std::size_t, Reading> doubted_;
};

}  // namespace ascsim::advise
