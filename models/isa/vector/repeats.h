// How a memory-based vector instruction walks its operands: repeats, masks and strides.
#pragma once

#include <algorithm>
#include <cstdint>

#include "models/isa/instruction.h"
#include "models/isa/vector/extent.h"

namespace ascsim::isa {

/// One bit for each lane of a repeat.
struct LaneMask {
  std::uint64_t words[4] = {};

  static LaneMask first(std::uint32_t lanes);
  bool test(std::uint32_t lane) const { return (words[lane / 64] >> lane % 64 & 1) != 0; }
  /// The first lane from `lane` on whose bit equals `set`, or 256.
  std::uint32_t find(std::uint32_t lane, bool set) const;

  /// Calls `visit(first, count)` for each run of set bits.
  template <class Visit>
  void for_each_run(Visit&& visit) const {
    for (std::uint32_t begin = find(0, true), end = 0; begin < 256; begin = find(end, true)) {
      end = find(begin, false);
      visit(begin, end - begin);
    }
  }
};

/// The lanes of each repeat that an instruction works on.
class Repeats {
 public:
  /// Checks `extent` and gives it its effect on the running core's mask registers. A repeat holds 256 bytes
  /// of the widest operand, whose elements have `lane_bits`.
  Repeats(const char* api, const Extent& extent, std::uint32_t lane_bits);

  /// 0 if no lane is active.
  std::uint32_t count() const { return count_; }
  std::uint32_t lanes_per_repeat() const { return lanes_; }
  /// Only the last repeat's mask can differ from the others.
  const LaneMask& mask(std::uint32_t repeat) const { return repeat + 1 == count_ ? last_ : mask_; }
  /// If the repeat's active lanes are its first ones, their number; otherwise 0.
  std::uint32_t prefix(std::uint32_t repeat) const { return repeat + 1 == count_ ? last_prefix_ : prefix_; }
  /// If the active lanes follow each other with no gap from the first on, their number; otherwise 0.
  std::uint64_t leading_lanes() const { return leading_; }
  /// The call gave a count and no strides.
  bool count_form() const { return count_form_; }

 private:
  LaneMask mask_;
  LaneMask last_;
  std::uint64_t leading_ = 0;
  std::uint32_t count_ = 0;
  std::uint16_t prefix_ = 0;
  std::uint16_t last_prefix_ = 0;
  std::uint32_t lanes_;
  bool count_form_;
};

/// Where an operand's lanes lie in UB. Strides are in bytes.
struct Layout {
  std::uint32_t offset = 0;
  std::uint32_t lane_bits = 0;
  std::uint32_t block_stride = kBlockBytes;
  std::uint32_t repeat_stride = kVectorBytes;

  constexpr std::uint32_t lanes_per_block() const { return kBlockBytes * 8 >> __builtin_ctz(lane_bits); }
  /// The byte that holds the start of a lane.
  constexpr std::uint32_t at(std::uint32_t repeat, std::uint32_t lane) const {
    const std::uint32_t byte = lane * lane_bits / 8;
    return offset + repeat * repeat_stride + byte / kBlockBytes * block_stride + byte % kBlockBytes;
  }
  /// Whether all its lanes follow each other in memory.
  bool dense(const Repeats& repeats) const {
    return block_stride == kBlockBytes &&
           (repeats.count() <= 1 || repeat_stride * 8 == repeats.lanes_per_repeat() * lane_bits);
  }

  /// Copy the active lanes of one repeat between UB and `lanes`, which holds a repeat with no gaps.
  void load(const std::uint8_t* ub, const Repeats& repeats, std::uint32_t repeat, void* lanes) const;
  void store(std::uint8_t* ub, const Repeats& repeats, std::uint32_t repeat, const void* lanes) const;
};

class RepeatInstruction : public Instruction {
 protected:
  /// Sets `work_.repeats`. `lane_bits` is the width of the widest operand's elements; 0 takes `type`'s.
  RepeatInstruction(const Definition& definition, DType type, const Extent& extent,
                    std::uint32_t lane_bits = 0);

  /// Declares exactly the bytes of the operand's active lanes, and its stream.
  Layout declare(Mode mode, const char* operand, const Strided& strided, std::uint32_t lane_bits,
                 std::uint32_t alignment = kBlockBytes);
  /// The same for an operand that has no gap between repeats, such as one with a bit a lane.
  Layout declare_dense(Mode mode, const char* operand, UbRef place, std::uint32_t lane_bits,
                       std::uint32_t alignment = kBlockBytes);
  /// The same for any other layout, whose offset is that of `place`.
  void declare(Mode mode, const char* operand, UbRef place, const Layout& layout, std::uint32_t alignment);

  /// Reports `overlap` if a repeat writes what a later one reads (unless `may_accumulate`), or if operands of
  /// one width meet within a repeat without coinciding. Returns whether they overlap other than lane for
  /// lane, so that each repeat must read its sources before it writes.
  bool check_overlap(const Layout& dst, const Layout& source, const char* source_name,
                     bool may_accumulate = false) const;

  /// Reports a block stride of 0 in a destination of which more than one block is written.
  void check_block_stride(const Layout& dst) const {
    if (dst.block_stride == 0) check_lone_block(dst);
  }

  Repeats repeats_;

 private:
  void check_lone_block(const Layout& dst) const;
};

}  // namespace ascsim::isa
