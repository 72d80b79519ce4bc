// Finds values that depend on bytes that nothing wrote, when they reach GM or scalar code.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "models/events/finding.h"
#include "models/events/observer.h"
#include "sim/check/order/ordering.h"
#include "sim/check/values/byte_set.h"
#include "sim/check/values/garbage.h"
#include "sim/check/values/gm_allocations.h"

namespace ascsim::check {

/// An instruction that reads such a byte is rehearsed on twins of its memories, where unwritten bytes have
/// other values. The results that differ depend on them. So masks, selects and sorts need no rules of their
/// own.
class Uninitialized {
 public:
  Uninitialized(GmAllocations& gm, const Ordering& ordering, const ChipSpec& chip)
      : gm_(gm),
        ordering_(ordering),
        layout_{chip.cores},
        chip_(chip),
        ubs_(chip.cores),
        of_cubes_(chip.cube_cores()) {}

  void begin_launch(CoreMix mix) { layout_.mix = mix; }

  void begin_block(Place place);
  /// The call at `site`, which has just issued its last instruction, was allowed to overwrite these bytes.
  void reuse_source(Place place, Range bytes, Site site);
  /// Whether its results may depend on unwritten bytes.
  bool watches(Place place, const Step& step);
  void before_execute(Place place, const Step& step, const isa::Memory& memory);
  void after_execute(Place place, const Step& step, const isa::Memory& memory);
  void retire(Place place, const Step& step);
  /// `who` is "scalar code", or "a thread".
  void scalar_access(Place place, const ScalarEvent& event, const char* who);

  /// Adds what the launch has shown to `findings`, less the consequences of the races there.
  void end_launch(FindingLog& findings, bool raced);

 private:
  struct Twin {
    std::vector<std::uint8_t> bytes;  // holds the undefined bytes; empty until there is a rehearsal
    std::uint64_t sum = 0;
  };

  struct Reuse {
    std::uint64_t last_step = 0;
    Range bytes;
    Site site = 0;
  };

  /// What is known of one memory of one core.
  struct Core {
    std::uint32_t size = 0;
    ByteSet undefined;
    std::array<Twin, kGarbage.size()> twins;
    std::vector<Site> first_read;  // by block; 0 for bytes that were never written
    std::deque<Reuse> reuses;      // of calls that are under way
    // On dav-2201, ReduceSum leaves its sum in a register, and the next scalar access stores it.
    std::optional<Site> undefined_sum;  // its first read, if it depends on undefined bytes
  };

  static void copy_defined(Core& core, const std::uint8_t* real, Range range);
  /// A read that overtakes a write is a race, and is reported as that.
  void count_as_written(Place place, std::uint64_t reader, std::span<const isa::Access> reads);
  Core& memory_of(Place place, Space space) {
    if (space == Space::ub && !is_cube_block(place.block)) return ubs_[place.core];
    const Home home = layout_.home_of(place, space);
    return home.space == Space::ub ? ubs_[home.place.core] : of_cubes_[layout_.ai_core_of(place.core)][space];
  }
  /// Calls `visit(memory, space, run)` for what it reads, or else writes, outside GM.
  template <class Visit>
  void for_each_local_run(Place place, const isa::Instruction& instruction, bool reads, Visit&& visit);
  static void make_twins(Core& core);
  void spoil(Core& core, const Reuse& reuse);
  /// Returns what it touched.
  std::vector<isa::Touch> rehearse(Place place, const isa::Instruction& instruction,
                                   const isa::Memory& memory, const std::vector<Range>& unwritten_gm);
  void scalar_gm_access(const ScalarEvent& event, const char* who);
  void report(const Core& core, Space space, std::uint64_t byte, Site site, const char* call,
              const char* use);
  /// Whether a store puts every undefined byte in an allocation's padding, where no result is.
  bool lands_in_padding(const isa::Instruction& store, std::uint64_t first_undefined);
  bool is_padding(Range bytes) const;
  /// Also gives `finding` its fix.
  std::string describe_unwritten(Range bytes, Finding& finding) const;
  void note_first_read(Finding& finding, Site first_read) const;
  void check_atomic(const Region& bytes, Site site, const char* call);

  GmAllocations& gm_;
  const Ordering& ordering_;
  Layout layout_;
  const ChipSpec& chip_;
  std::vector<Core> ubs_;
  std::vector<PerSpace<Core>> of_cubes_;
  std::map<Site, Range> gm_loads_;  // the copies that have read unwritten GM, with the first such bytes
  std::set<Site> reusing_calls_;
  std::optional<Site> rehearsed_;  // the first read behind the instruction in progress
  bool watched_ = false;           // that instruction
  Range garbage_stored_;           // the padding that it stores undefined bytes in
  std::array<std::string, kGarbage.size()> rehearsed_faults_;
  FindingLog found_;
};

}  // namespace ascsim::check
