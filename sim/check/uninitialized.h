// Finds values that depend on UB or GM bytes that nothing wrote, when they reach GM or scalar code.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "models/events/finding.h"
#include "models/events/observer.h"
#include "sim/check/byte_set.h"
#include "sim/check/gm_allocations.h"

namespace ascsim::check {

/// An instruction that reads such a byte is rehearsed on twins of UB, where unwritten bytes have other
/// values. The results that differ depend on them. So masks, selects and sorts need no rules of their own.
class Uninitialized {
 public:
  Uninitialized(GmAllocations& gm, std::uint32_t cores, std::uint32_t ub_bytes)
      : gm_(gm), cores_(cores), ub_bytes_(ub_bytes) {}

  void begin_block(Place place);
  void issue(Place place, const Step& step);
  /// Whether its results may depend on unwritten bytes.
  bool watches(Place place, const Step& step);
  void before_execute(Place place, const Step& step, const isa::Memory& memory);
  void after_execute(Place place, const Step& step, const isa::Memory& memory);
  void retire(Place place, const Step& step);
  void scalar_access(Place place, const ScalarEvent& event);

  /// Adds what the launch has shown to `findings`, less the consequences of the races there.
  void end_launch(FindingLog& findings, bool raced);

 private:
  /// Real UB holds a large negative number in every type. The first of these is a large positive one, and
  /// the second is NaN, which a multiplication by zero does not clear.
  static constexpr std::array<std::uint8_t, 2> kGarbage = {0x7B, 0xFF};

  struct Twin {
    std::vector<std::uint8_t> ub;  // holds the undefined bytes; empty until there is a rehearsal
    std::uint64_t sum = 0;
  };

  struct Core {
    ByteSet undefined;
    std::array<Twin, kGarbage.size()> twins;
    std::vector<Site> first_read;      // by block; 0 for bytes that were never written
    std::vector<const Step*> writers;  // under way, to bytes that may be undefined
    // On dav-2201, ReduceSum leaves its sum in a register, and the next scalar access stores it.
    std::optional<Site> undefined_sum;  // its first read, if it depends on undefined bytes
  };

  static void copy_defined(Core& core, const std::uint8_t* ub, Range range);
  /// A read that overtakes a write is a race, and is reported as that.
  static void count_as_written(Core& core, const Step& writer, std::span<const isa::Access> reads);
  /// Returns what it touched.
  std::vector<isa::Touch> rehearse(Core& core, const isa::Instruction& instruction, const isa::Memory& memory,
                                   const std::vector<Range>& unwritten_gm);
  void scalar_gm_access(const ScalarEvent& event);
  void report(const Core& core, std::uint64_t byte, Site site, const char* call, const char* use);
  /// Whether a store puts every undefined byte in an allocation's padding, where no result is.
  bool lands_in_padding(const isa::Instruction& store, std::uint64_t first_undefined);
  bool is_padding(Range bytes) const;
  /// Also gives `finding` its fix.
  std::string describe_unwritten(Range bytes, Finding& finding) const;
  void note_first_read(Finding& finding, Site first_read) const;
  void check_atomic(const Region& bytes, Site site, const char* call);

  GmAllocations& gm_;
  std::vector<Core> cores_;
  std::uint32_t ub_bytes_;
  std::map<Site, Range> gm_loads_;  // the copies that have read unwritten GM, with the first such bytes
  std::optional<Site> rehearsed_;   // the first read behind the instruction in progress
  bool watched_ = false;            // that instruction
  Range garbage_stored_;            // the padding that it stores undefined bytes in
  std::array<std::string, kGarbage.size()> rehearsed_faults_;
  FindingLog found_;
};

}  // namespace ascsim::check
