// Finds values that depend on UB bytes that nothing wrote, when they reach GM or scalar code.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "models/events/finding.h"
#include "models/events/observer.h"
#include "sim/check/byte_set.h"

namespace ascsim::check {

/// An instruction that reads such a byte is rehearsed on a twin of UB, where unwritten bytes have another
/// value. The results that differ depend on them. So masks, selects and sorts need no rules of their own.
class Uninitialized {
 public:
  Uninitialized(std::uint32_t cores, std::uint32_t ub_bytes) : cores_(cores), ub_bytes_(ub_bytes) {}

  void begin_block(Place place);
  /// Whether its results may depend on unwritten bytes.
  bool watches(Place place, const isa::Instruction& instruction) const;
  void before_execute(Place place, const Step& step, const isa::Memory& memory);
  void after_execute(Place place, const Step& step, const isa::Memory& memory);
  void retire(Place place, const isa::Instruction& instruction);
  void scalar_access(Place place, const ScalarEvent& event);

  /// What the launch has shown. A race also makes instructions read unwritten bytes, so the caller decides.
  FindingLog take() { return std::exchange(found_, {}); }

 private:
  struct Core {
    ByteSet undefined;
    std::vector<std::uint8_t> twin;  // holds the undefined bytes; empty until there is a rehearsal
    std::vector<Site> first_read;    // by block; 0 for bytes that were never written
    // On dav-2201, ReduceSum leaves its sum in a register, and the next scalar access stores it.
    std::uint64_t twin_sum = 0;
    std::optional<Site> undefined_sum;  // its first read, if it depends on undefined bytes
  };

  static void copy_defined(Core& core, const std::uint8_t* ub, Range range);
  void report(const Core& core, std::uint64_t byte, Site site, const char* call, const char* use);

  std::vector<Core> cores_;
  std::uint32_t ub_bytes_;
  std::optional<Site> rehearsed_;  // the first read behind the instruction in progress
  bool watched_ = false;           // that instruction
  std::string rehearsed_fault_;
  FindingLog found_;
};

}  // namespace ascsim::check
