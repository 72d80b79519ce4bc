// Watches the real run, and gathers its synchronisation into the units that can be judged.
#pragma once

#include <array>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "models/events/observer.h"
#include "sim/check/races/statements.h"

namespace ascsim::advise {

/// One compiled call. Unrolling and templates make several for one line of source.
struct Call {
  std::size_t number = 0;
  Site site = 0;
  isa::Sync sync;           // `none` for a LocalMemBar
  isa::MemClass earlier{};  // of a LocalMemBar
  isa::MemClass later{};
  const void* caller = nullptr;  // of a LocalMemBar
  std::vector<Site> loops{};     // around a LocalMemBar, innermost first
  bool in_sync_all = false;
  bool compiled_away = false;
  bool after_scalar_read = false;  // some execution followed one
  bool follows_work = false;       // of a set: its pipe had been given work
  bool precedes_work = false;      // some execution had work, or another full barrier, after it
  bool split = false;              // of a wait: work was issued between its set and it, or it came first
  bool reopens = false;            // of a set: some execution was not the first on its flag
  bool in_batch = false;           // it has run since `begin_batch`
};

/// Calls that keep the flags balanced only if they go together, one entry per call as the user wrote it.
struct SyncGroup {
  struct Written {
    std::vector<Call> calls;
    std::size_t depth = 0;  // of the frame that holds the user's statement: above 0, it calls a wrapper
  };
  std::vector<Written> written;
  bool paired_with_library = false;

  const Call& first() const { return written.front().calls.front(); }
};

class Census final : public Observer {
 public:
  /// In the order of their first execution.
  std::vector<SyncGroup> units(SourceMap& sources) const;

  const check::UsedFlags& used_flags() const { return used_flags_; }
  void begin_batch();
  bool all_finished() const { return all_finished_; }
  /// Where the compiler synchronises: keys of sites, each mixed with the kind of instruction.
  const std::set<std::uint64_t>& automatic() const { return automatic_; }
  static std::uint64_t automatic_key(const isa::Sync& sync, Site site);
  /// The last instructions of kernels that end without a full barrier.
  const std::set<Site>& left_open() const { return left_open_; }

  void on_launch_end(const LaunchResult& result) override;
  void on_block_begin(Place place, Cycles time) override;
  void on_block_end(Place place, Cycles scalar_end, Cycles time) override;
  void on_issue(Place place, const Step& step) override;
  void on_compiled_away(Place place, const isa::Sync& sync, Site site) override;
  void on_scalar_access(Place place, const ScalarEvent& event) override;

 private:
  static constexpr std::size_t kLibrary = SIZE_MAX;

  /// A set that has had no wait yet, or a wait that has had no set.
  struct Open {
    std::size_t call;
    std::uint64_t work;
    std::uint64_t step;
  };

  /// What the user's calls have done with one flag in a block.
  struct Use {
    std::set<std::size_t> calls;
    std::uint64_t sets = 0;
    bool primed_early = false;      // it was first set before its pipe had any work
    bool held = false;              // other steps came between some set and its wait
    std::uint64_t waiter_work = 0;  // at the last wait
  };

  struct Block {
    PerPair<Open> open;
    std::map<std::pair<std::size_t, Pipe>, Use> uses;  // by flag, with the pipe that waits
    std::array<std::size_t, isa::kMutexIds> locks{};
    std::set<std::size_t> trailing;  // calls since the last work
    PerPipe<std::uint64_t> work_of;
    PerPipe<bool> scalar_read_since_work;
    std::uint64_t work = 0;
    Site last_instruction = 0;  // since the last full barrier
  };

  std::size_t call_for(const Call& call);
  void on_sync(Block& block, const Step& step);
  void on_work(Block& block, Pipe pipe, Site site);
  void on_function(const Step& step);
  /// Returns whether other steps came between this one and its partner.
  bool pair(Block& block, const Step& step, std::size_t call);
  void on_flag(Block& block, const Step& step, std::size_t call);

  std::vector<Call> calls_;
  std::map<std::tuple<Site, isa::SyncKind, Pipe, Pipe>, std::size_t> call_numbers_;
  std::set<std::pair<std::size_t, std::size_t>> links_;
  std::map<int, std::size_t> cross_core_calls_;  // the first of each flag
  std::set<Site> work_sites_;
  std::set<Site> left_open_;
  std::set<std::uint64_t> automatic_;
  std::vector<Block> blocks_;  // by core
  check::UsedFlags used_flags_;
  bool all_finished_ = true;
};

}  // namespace ascsim::advise
