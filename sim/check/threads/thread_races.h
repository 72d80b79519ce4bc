// Races between SIMT threads, of one block or of several, and reads of stale lines of the SIMT data cache.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <unordered_set>

#include "models/events/finding.h"
#include "sim/check/races/policy.h"
#include "sim/check/threads/displaced_marks.h"
#include "sim/check/threads/thread_order.h"

namespace ascsim::check {

class ThreadRaces {
 public:
  /// Bytes of GM that one function has used in one way.
  using Settle = std::function<void(const ThreadOrder::Function& function, Mode mode, Range bytes)>;

  ThreadRaces(const Policy& policy, FindingLog& findings, std::uint32_t cores)
      : policy_(policy), findings_(findings), order_(cores), cores_(cores) {}

  void begin_launch();
  /// Hands on the bytes that threads wrote.
  void end_launch(const std::function<void(Range bytes)>& written);
  void begin(Place place, const Step& step, const Clock& clock);
  void end(Place place) { running_.erase(place.block); }
  void sync(Place place, const ThreadSync& sync);
  /// Returns whether threads of this launch had written any of the bytes before.
  bool access(Place place, const ThreadAccess& access);

  bool uses_gm() const { return !gm_.pages().empty(); }
  /// Hands on, once, what threads have done near these bytes of GM. The other pipes' checks then know of it.
  void settle(Range bytes, const Settle& visit);

  bool any() const { return !reported_.empty(); }
  const ThreadOrder& order() const { return order_; }

 private:
  struct Conflict {
    Place place;
    ThreadAccess access;
    ThreadMark earlier;
    Plane plane;
  };
  /// A conflict that the next event may show to be harmless.
  struct Doubt {
    Conflict conflict;
    std::array<std::uint8_t, 16> before;
  };
  struct Core {
    Shadow ub;
    std::unordered_set<std::uint64_t> old_lines;  // that its cache may hold from before another block's write
  };
  /// The access in progress.
  struct Visit {
    Place place;
    Shadow& shadow;
    Plane plane;
    ThreadMark mark;
    std::uint32_t oldest;  // earlier phases are of functions that no longer count
    const ThreadAccess* access = nullptr;
  };
  /// Of a page that no thread has written, so it is in no race yet. They are remembered in batches, which
  /// lets the host fetch many scattered cells at once.
  struct Read {
    std::uint64_t offset : 56;
    std::uint64_t bytes : 8;
    ThreadMark mark;
  };
  /// Kept apart from a page's marks, so that all fit in the host's cache.
  enum class PageState : std::uint8_t { plain, has_reads_put_off, written };

  bool visit_page(const Visit& visit, Shadow::Page& page, Range bytes);
  void meet(const Visit& visit, ThreadMark earlier, Plane plane, bool conflicts);
  void remember(const Visit& visit, Shadow::Page& page, std::size_t cell);
  void meet_displaced(const Visit& visit);
  void follow_cache(const Visit& visit, Shadow::Page& page, Range bytes);
  PageState& state_of(std::uint64_t offset);
  void catch_up(Place place);
  void resolve_doubt(const ThreadAccess* next);
  void report(const Conflict& conflict);
  void report_stale(const Conflict& conflict);
  Finding describe(const Conflict& conflict) const;

  const Policy& policy_;
  FindingLog& findings_;
  ThreadOrder order_;
  Shadow gm_;
  std::vector<Core> cores_;
  std::map<std::uint32_t, std::uint32_t>
      running_;  // the blocks whose function has not retired, with their cores
  std::optional<Doubt> doubt_;
  std::vector<Read> reads_;
  std::vector<PageState> page_states_;  // of GM
  DisplacedMarks displaced_;
  std::map<Site, std::size_t> reported_;  // the finding that each access is part of
};

}  // namespace ascsim::check
