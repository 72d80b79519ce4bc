#include "models/isa/rearrange/gather_mask.h"

#include <fmt/core.h>

#include <optional>

#include "models/isa/bounds.h"
#include "models/isa/c_call.h"
#include "models/isa/fault.h"
#include "models/isa/rearrange/counted_operand.h"
#include "models/isa/rearrange/elements.h"
#include "models/isa/scalar.h"
#include "models/isa/vector/enforce.h"
#include "models/isa/vector/register_history.h"
#include "models/isa/vector/reserved_ub.h"

namespace ascsim::isa {
namespace {

const Definition& kGatherMask = define({.api = "GatherMask",
                                        .mnemonic = "vreducev2",
                                        .summary = "packs the elements whose bit in a pattern is set",
                                        .cost = CostClass::gather_mask,
                                        .on_2201 = kMoved16And32,
                                        .on_3510 = kMoved8 | kMoved16And32});

const Constraint& kPatternNumber =
    constrain({.calls = "GatherMask", .rule = "A built-in pattern is 1 to 7", .breach = Breach::stop});
const Constraint& kPatternType =
    constrain({.calls = "GatherMask",
               .rule = "A tensor src1Pattern holds unsigned integers as wide as the elements of src0"});
const Constraint& kCountFits = constrain({.calls = "GatherMask",
                                          .rule = "In counter mode, mask is no more than UB holds",
                                          .breach = Breach::stop});
const Constraint& kSomeCount = constrain({.calls = "GatherMask", .rule = "In counter mode, mask is not 0"});
const Constraint& kWritesTrail = constrain(
    {.calls = "GatherMask", .rule = "dst overlaps src0 only if it starts no later", .kind = Kind::overlap});
const Constraint& kCountIsThere = constrain({.calls = "asc_get_rsvd_count, get_rsvd_cnt",
                                             .rule = "The call follows asc_reduce, vreducev2 or GatherMask"});

/// Built-in pattern n keeps the elements `first`, `first + step`, ... of each repeat.
struct BuiltInPattern {
  std::uint32_t first, step;
};
constexpr BuiltInPattern kBuiltInPatterns[] = {{0, 2}, {1, 2}, {0, 4}, {1, 4}, {2, 4}, {3, 4}, {0, 1}};

class Packing final : public Instruction, public ReservedUbUse {
 public:
  Packing(const GatherMaskArgs& args, BuiltInPattern pattern) : Packing(args) {
    built_in_ = pattern;
    reserved_with_registers = kReservedUbBytes;
    const std::uint64_t kept = (count_ + pattern.step - 1 - pattern.first) / pattern.step;
    access(Mode::write, "dst", dst_, {.bytes = repeats_ * kept * size_of(type())});
    // Packing in place is documented, and safe while the writes stay behind the reads.
    if (dst_.offset > args.src.place.offset) enforce::apart(kWritesTrail, *this, "dst", "src0");
  }

  Packing(const GatherMaskArgs& args, UbRef pattern, std::uint32_t stride) : Packing(args) {
    pattern_ = Region{0, ceil_div(count_, 8), repeats_, stride * kBlockBytes};
    access(Mode::read, "src1Pattern", pattern, *pattern_);
    pattern_->offset = pattern.offset;
    check_ub({"GatherMask", "dst", Mode::write}, dst_, {dst_.offset, dst_.offset}, kBlockBytes);
    may_access(Mode::write, "dst",
               {dst_.offset, std::min<std::uint64_t>(dst_.offset + repeats_ * src_.bytes, dst_.buffer_end)});
  }

  void execute(Memory& memory) const override {
    const std::uint32_t size = size_of(type());
    std::vector<std::uint8_t> packed(src_.bytes);
    std::uint64_t total = 0;
    for (std::uint32_t repeat = 0; repeat < repeats_; ++repeat) {
      const std::uint8_t* bits =
          pattern_ ? memory.ub + pattern_->offset + repeat * pattern_->row_stride : nullptr;
      std::uint32_t bytes = 0;
      for (std::uint32_t i = built_in_.first; i < count_; i += built_in_.step) {
        if (bits != nullptr && (bits[i / 8] >> i % 8 & 1) == 0) continue;
        move_element(&packed[bytes], memory.ub + src_.at(repeat, i * size), size);
        bytes += size;
      }
      const std::uint64_t to = dst_.offset + total;
      if (pattern_ && bytes != 0 && dst_.offset > src_.strided.place.offset &&
          enforce::meets(*this, "src0", {to, to + bytes})) {
        enforce::at_execution(kWritesTrail, memory,
                              fmt::format("writes dst at UB {:#x}, over a part of src0", to));
      }
      std::copy_n(packed.data(), bytes, pattern_ ? touch_within(memory, dst_, to, bytes) : memory.ub + to);
      total += bytes;
    }
    memory.results->reserved_count = total / size;
  }

 private:
  explicit Packing(const GatherMaskArgs& args)
      : Instruction(kGatherMask, args.type),
        dst_(args.dst),
        count_(args.counter_mode ? args.count : kVectorBytes / size_of(args.type)),
        repeats_(args.repeats),
        src_{args.src, std::uint64_t{count_} * size_of(args.type)} {
    // With a block stride of 0 the footprint does not limit the count.
    enforce::range(kCountFits, "GatherMask", "mask", count_, 0, core().ub_physical_bytes);
    if (count_ == 0 && enforce::users_call() && !enforce::raw_call())
      breach(kSomeCount, "GatherMask: reduceMode is true, so mask is a count, but it is 0");
    register_history().packed = true;
    for (const Region& region : src_.regions(repeats_)) access(Mode::read, "src0", args.src.place, region);
    work_.repeats = repeats_ * ceil_div(src_.bytes, kVectorBytes);
    work_.add(src_.stream(Mode::read));
  }

  UbRef dst_;
  std::uint32_t count_;
  std::uint32_t repeats_;
  CountedOperand src_;
  BuiltInPattern built_in_{0, 1};
  std::optional<Region> pattern_;
};

}  // namespace

// Even an empty one is issued, because it clears the count.
void gather_mask(const GatherMaskArgs& args, std::uint8_t built_in_pattern) {
  if (built_in_pattern < 1 || built_in_pattern > kKeepEveryElement) {
    breach(kPatternNumber, fmt::format("GatherMask: src1Pattern is {}, but the built-in patterns are 1 to 7",
                                       built_in_pattern));
  }
  issue(std::make_unique<Packing>(args, kBuiltInPatterns[built_in_pattern - 1]));
}

void gather_mask(const GatherMaskArgs& args, UbRef pattern, DType pattern_type,
                 std::uint32_t pattern_stride) {
  const bool is_unsigned = TypeSet{DType::u8, DType::u16, DType::u32}.contains(pattern_type);
  if ((!is_unsigned || bits_of(pattern_type) != bits_of(args.type)) && !enforce::raw_call()) {
    breach(kPatternType,
           fmt::format("GatherMask: src1Pattern holds {}, but for {} it is uint{}_t", name(pattern_type),
                       name(args.type), bits_of(args.type)),
           "relabel it with ReinterpretCast");
  }
  issue(std::make_unique<Packing>(args, pattern, pattern_stride));
}

std::uint64_t finish_gather_mask() {
  set_counter_mode(false);
  set_mask_bits(~0ULL, ~0ULL);
  return vector_results().reserved_count;
}

std::uint64_t read_kept_count() {
  if (!register_history().packed)
    breach(kCountIsThere,
           fmt::format("{}: no asc_reduce, vreducev2 or GatherMask has left a count", c_call()));
  return vector_results().reserved_count;
}

}  // namespace ascsim::isa
