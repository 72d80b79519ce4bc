// Flags that cores pass through their data caches: one writes a word and cleans its line, and another cleans
// the line and reads the word, over and over, until it changes.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "models/events/observer.h"

namespace ascsim::check {

/// A clean followed by one read, a fetch, is also how a core gets plain data, which does need synchronising.
/// The loop cannot be seen, so what a call site does decides whether it polls.
class Polling {
 public:
  explicit Polling(std::uint32_t cores) : cores_(cores) {}

  void begin_launch();
  void begin_block(Place place) { cores_[place.core] = {}; }
  [[gnu::always_inline]] void issue(Place place, const Step& step) {
    Core& core = cores_[place.core];
    core.stores_awaited = step.pipe == Pipe::s && core.stored && waits_for_stores(step.sync);
    core.fetched.clear();
    if (!step.instruction) return;
    core.stored |= step.instruction->stores_gm();
    if (core.awaiting_load != 0 && step.instruction->loads_gm()) take_over(core);
  }
  /// Takes each cached access to GM. Returns whether cores meet at it: it is a fetch, or writes a fetched
  /// word.
  bool access(Place place, const ScalarEvent& event);
  /// Returns the words that this clean publishes.
  std::vector<std::uint64_t> clean(Place place, std::optional<std::uint64_t> gm_offset);

  bool fetches(Site site) const { return fetching_.contains(site); }
  /// It fetched one word twice, with nothing issued in between.
  bool repeats(Site site) const { return repeating_.contains(site); }
  /// What shows of a loop that passes at once: the word was written straight after a wait for stores, and the
  /// fetch was followed by a load.
  bool takes_over(Site site) const { return taking_over_.contains(site); }

 private:
  /// A flag is among the last words that its core wrote, or read.
  static constexpr std::size_t kRecentWrites = 16;
  static constexpr std::size_t kRecentFetches = 256;

  struct Core {
    bool cleaned = false;                                 // since the last cached access
    bool stored = false;                                  // it has issued a store
    bool stores_awaited = false;                          // by its last step
    Site awaiting_load = 0;                               // it fetched an announcement here
    std::vector<std::pair<Site, std::uint64_t>> fetched;  // since its last step
    std::vector<std::uint64_t> written;
  };

  bool waits_for_stores(const isa::Sync& on_scalar_unit) const;
  void take_over(Core& core);

  std::vector<Core> cores_;
  std::set<std::uint64_t> fetched_words_;
  std::set<std::uint64_t> announcements_;  // words written straight after a wait for stores
  std::set<Site> fetching_;
  std::set<Site> repeating_;
  std::set<Site> taking_over_;
};

}  // namespace ascsim::check
