#include "models/isa/reduction/reduce.h"

#include <fmt/core.h>

#include <bit>

#include "models/isa/fault.h"
#include "models/isa/hardware.h"
#include "models/isa/rearrange/elements.h"
#include "models/isa/reduction/fold.h"
#include "models/isa/reduction/whole_tensor.h"
#include "models/isa/scalar.h"
#include "models/isa/vector/enforce.h"
#include "models/isa/vector/register_history.h"
#include "models/isa/vector/reserved_ub.h"

namespace ascsim::isa {
namespace {

constexpr TypeSet kRepeatTypes = kHalfAndFloat | TypeSet{DType::i16, DType::u16, DType::i32, DType::u32};
constexpr TypeSet kLongs{DType::i64, DType::u64};
constexpr std::int64_t kMaxStride = UINT16_MAX;
constexpr std::uint32_t kLoneIndexBytes = 4;

const Definition* define_reduction(const char* api, const char* mnemonic, const char* summary, CostClass cost,
                                   TypeSet on_3510) {
  return &define({api, mnemonic, summary, Unit::vector, cost, kHalfAndFloat, on_3510});
}

// Each is indexed by Reduction.
const Definition* const kReduceRepeat[] = {
    define_reduction("ReduceRepeat", "vcadd", "the sum of each repeat", CostClass::reduce_sum, kRepeatTypes),
    define_reduction("ReduceRepeat", "vcmax", "the maximum of each repeat, and its index",
                     CostClass::reduce_max, kRepeatTypes),
    define_reduction("ReduceRepeat", "vcmin", "the minimum of each repeat, and its index",
                     CostClass::reduce_max, kRepeatTypes)};
const Definition* const kReduceDataBlock[] = {
    define_reduction("ReduceDataBlock", "vcgadd", "the sum of each block", CostClass::reduce_block,
                     kHalfAndFloat),
    define_reduction("ReduceDataBlock", "vcgmax", "the maximum of each block", CostClass::reduce_block,
                     kHalfAndFloat),
    define_reduction("ReduceDataBlock", "vcgmin", "the minimum of each block", CostClass::reduce_block,
                     kHalfAndFloat)};
const Definition* const kReducePairElem = define_reduction("ReducePairElem", "vcpadd", "the sum of each pair",
                                                           CostClass::reduce_pair, kHalfAndFloat);
const Definition* const kReduceTensor[] = {
    define_reduction("ReduceSum", "reduce.sum", "the sum of a tensor", CostClass::reduce_sum,
                     kHalfAndFloat | kLongs),
    define_reduction("ReduceMax", "reduce.max", "the maximum of a tensor, and its index",
                     CostClass::reduce_max, kRepeatTypes | kLongs),
    define_reduction("ReduceMin", "reduce.min", "the minimum of a tensor, and its index",
                     CostClass::reduce_max, kRepeatTypes | kLongs)};

const Constraint& kStrides =
    constrain({.calls = "ReduceRepeat, ReduceDataBlock, ReducePairElem, ReduceSum, ReduceMax, ReduceMin",
               .rule = "Strides are 0 to 65535, and repeatTime is not negative",
               .breach = Breach::stop});
const Constraint& kPairsAreSummed = constrain({.calls = "ReducePairElem",
                                               .rule = "reduceType is SUM",
                                               .kind = Kind::unsupported,
                                               .breach = Breach::stop});
const Constraint& kResultType =
    constrain({.calls = "ReduceRepeat, ReduceDataBlock, ReducePairElem",
               .rule = "dst has the type of src, except that a sum of 16-bit integers has 32 bits",
               .kind = Kind::unsupported,
               .breach = Breach::stop});
const Constraint& kResultsTrail =
    constrain({.calls = "ReduceRepeat, ReduceDataBlock, ReducePairElem, ReduceSum, ReduceMax, ReduceMin",
               .rule = "No result, in dst or in sharedTmpBuffer, lands on what a later repeat reads",
               .kind = Kind::overlap});
const Constraint& kLongsByCount = constrain({.calls = "ReduceSum, ReduceMax, ReduceMin",
                                             .rule = "64-bit elements have only the form that takes a count",
                                             .kind = Kind::unsupported,
                                             .breach = Breach::stop});
const Constraint& kShortIndex =
    constrain({.calls = "ReduceMax, ReduceMin",
               .rule = "With calIndex, a src of 16-bit elements has at most 65536 of them",
               .breach = Breach::warning});
const Constraint& kSumIsThere = constrain(
    {.calls = "GetReduceRepeatSumSpr", .rule = "The last ReduceSum took a count, and the same type"});
const Constraint& kExtremeIsThere = constrain({.calls = "GetReduceRepeatMaxMinSpr",
                                               .rule = "The last maximum or minimum was of the same type, of "
                                                       "contiguous data, and not taken in counter mode",
                                               .only_on = Arch::dav_2201});

void store(std::uint8_t* to, std::uint64_t bits, std::uint32_t size) {
  move_element(to, reinterpret_cast<const std::uint8_t*>(&bits), size);
}

class ReductionInstruction : public RepeatInstruction {
 protected:
  ReductionInstruction(const Definition& definition, DType type, const Extent& extent, Reduction reduction)
      : RepeatInstruction(definition, type, extent), fold_(reduction, type) {}

  /// One repeat of the source, with zeros in the lanes that are masked off.
  struct Lanes {
    std::uint8_t bytes[kVectorBytes] = {};
  };

  Lanes load(const Memory& memory, std::uint32_t repeat) const {
    Lanes lanes;
    src_.load(memory.ub, repeats_, repeat, lanes.bytes);
    return lanes;
  }

  /// Declares the items of `size` bytes that `mask` selects, in `count` repeats from `first` on.
  void declare_runs(Mode mode, const char* operand, UbRef place, const LaneMask& mask, std::uint32_t size,
                    std::uint64_t first, std::uint64_t count, std::uint64_t stride, std::uint32_t alignment) {
    mask.for_each_run([&](std::uint32_t item, std::uint32_t items) {
      access(mode, operand, place, {first * stride + item * size, items * size, count, stride}, alignment);
    });
  }

  void note_extreme(bool contiguous) const {
    register_history().extreme = {type(), contiguous, core().counter_mode && !enforce::raw_call()};
  }

  static void set_extreme_registers(Memory& memory, Fold::Extreme best) {
    memory.results->extreme_value = best.value;
    memory.results->extreme_index = best.index;
  }

  Fold fold_;
  Layout src_;
};

const Definition& definition_of(const PartReductionArgs& args) {
  const int reduction = static_cast<int>(args.reduction);
  if (args.part == ReducedPart::repeat) return *kReduceRepeat[reduction];
  if (args.part == ReducedPart::block) return *kReduceDataBlock[reduction];
  if (args.reduction != Reduction::sum) breach(kPairsAreSummed, "ReducePairElem takes only ReduceType::SUM");
  return *kReducePairElem;
}

class PartReduction final : public ReductionInstruction, public ReservedUbUse {
 public:
  explicit PartReduction(const PartReductionArgs& args)
      : ReductionInstruction(definition_of(args), args.src_type, args.extent, args.reduction),
        dst_(args.dst.offset),
        size_(size_of(args.dst_type)),
        whole_(args.part == ReducedPart::repeat),
        order_(whole_ && !fold_.sums() ? args.order : ResultOrder::value),
        writes_every_part_(hardware().writes_masked_results) {
    check_arguments(args);
    const std::uint32_t lanes = repeats_.lanes_per_repeat();
    part_lanes_ = whole_ ? lanes : args.part == ReducedPart::block ? lanes / kBlocksPerVector : 2;
    result_bytes_ = order_ == ResultOrder::value   ? size_
                    : order_ == ResultOrder::index ? kLoneIndexBytes
                                                   : 2 * size_;
    const std::uint32_t repeat_bytes = lanes / part_lanes_ * result_bytes_;
    dst_stride_ = args.dst_repeat_stride * repeat_bytes;
    if (repeats_.count() == 0) {
      if (args.extent.repeats != 0) enforce::no_work(definition().api, "mask");
      return;
    }
    reserved_with_registers = kReservedUbBytes;

    const Strided src{args.src, static_cast<std::uint32_t>(args.src_block_stride),
                      static_cast<std::uint32_t>(args.src_repeat_stride)};
    src_ = declare(Mode::read, "src", src, bits_of(type()));
    const std::uint32_t last = repeats_.count() - 1;
    const std::uint32_t alignment = std::min(repeat_bytes, kBlockBytes);
    const LaneMask parts = written_parts(0);
    const LaneMask last_parts = written_parts(last);
    const bool has_tail = std::memcmp(&parts, &last_parts, sizeof parts) != 0;
    declare_runs(Mode::write, "dst", args.dst, parts, result_bytes_, 0, has_tail ? last : last + 1,
                 dst_stride_, alignment);
    if (has_tail)
      declare_runs(Mode::write, "dst", args.dst, last_parts, result_bytes_, last, 1, dst_stride_, alignment);
    check_results_stay_behind(repeat_bytes);
    if (whole_ && !fold_.sums()) note_extreme(src_.dense(repeats_));
  }

  void execute(Memory& memory) const override {
    std::optional<Fold::Extreme> best;
    for (std::uint32_t repeat = 0; repeat < repeats_.count(); ++repeat) {
      const Lanes lanes = load(memory, repeat);
      written_parts(repeat).for_each_run([&](std::uint32_t first, std::uint32_t count) {
        for (std::uint32_t part = first; part < first + count; ++part) {
          std::uint8_t* to = memory.ub + dst_ + repeat * dst_stride_ + part * result_bytes_;
          const std::uint32_t lane = part * part_lanes_;
          if (fold_.sums()) {
            store(to, fold_.tree_sum(lanes.bytes + lane * size_of(type()), part_lanes_), size_);
            continue;
          }
          const Fold::Extreme found =
              fold_.extreme(lanes.bytes, repeats_.mask(repeat), lane, lane + part_lanes_);
          store_extreme(to, found);
          if (whole_) fold_.keep_better(best, {found.value, repeat * part_lanes_ + found.index});
        }
      });
    }
    if (best) set_extreme_registers(memory, *best);
  }

 private:
  void check_arguments(const PartReductionArgs& args) const {
    const char* api = definition().api;
    enforce::range(kStrides, api, "dstRepStride", args.dst_repeat_stride, 0, kMaxStride);
    enforce::range(kStrides, api, "srcBlkStride", args.src_block_stride, 0, kMaxStride);
    enforce::range(kStrides, api, "srcRepStride", args.src_repeat_stride, 0, kMaxStride);
    DType result = type();
    if (fold_.sums() && type() == DType::i16) result = DType::i32;
    if (fold_.sums() && type() == DType::u16) result = DType::u32;
    if (args.dst_type != result) {
      breach(kResultType, fmt::format("{} of {} gives {}, but dst holds {}", api, name(type()), name(result),
                                      name(args.dst_type)));
    }
  }

  /// dav-2201 skips the result of a part with no active lane, and dav-3510 writes a neutral value.
  LaneMask written_parts(std::uint32_t repeat) const {
    if (writes_every_part_ || whole_) return LaneMask::first(repeats_.lanes_per_repeat() / part_lanes_);
    LaneMask parts;
    repeats_.mask(repeat).for_each_run([&](std::uint32_t lane, std::uint32_t count) {
      const std::uint64_t before = LaneMask::first(lane / part_lanes_).words[0];
      parts.words[0] |= LaneMask::first(ceil_div(lane + count, part_lanes_)).words[0] & ~before;
    });
    return parts;
  }

  void store_extreme(std::uint8_t* to, Fold::Extreme found) const {
    if (order_ == ResultOrder::index) return store(to, found.index, kLoneIndexBytes);
    const bool index_first = order_ == ResultOrder::index_value;
    store(to, index_first ? found.index : found.value, size_);
    if (order_ != ResultOrder::value) store(to + size_, index_first ? found.value : found.index, size_);
  }

  /// Reducing in place is fine unless a result lands on a lane that a later repeat reads.
  void check_results_stay_behind(std::uint32_t repeat_bytes) const {
    const std::uint32_t count = repeats_.count();
    const std::uint32_t lanes = repeats_.lanes_per_repeat();
    const auto span = [&](std::uint32_t first, std::uint32_t last) {
      return Range{src_.at(first, 0), src_.at(last, lanes - 1) + size_of(type())};
    };
    for (std::uint32_t repeat = 0; repeat + 1 < count; ++repeat) {
      const std::uint64_t begin = dst_ + repeat * dst_stride_;
      const Range results{begin, begin + repeat_bytes};
      if (!results.overlaps(span(repeat + 1, count - 1))) continue;
      for (std::uint32_t later = repeat + 1; later < count; ++later) {
        if (!results.overlaps(span(later, later))) continue;
        for (std::uint32_t lane = 0; lane < lanes; ++lane) {
          const std::uint32_t at = src_.at(later, lane);
          if (!repeats_.mask(later).test(lane) || !results.overlaps({at, at + 1})) continue;
          return breach(kResultsTrail,
                        fmt::format("{}: repeat {} reads src at UB {:#x}, which repeat {} writes as dst",
                                    definition().api, later, at, repeat),
                        "write the results to another buffer, or to the start of src");
        }
      }
    }
  }

  std::uint32_t dst_;
  std::uint32_t size_;
  bool whole_;
  ResultOrder order_;
  bool writes_every_part_;
  std::uint32_t part_lanes_ = 0;
  std::uint32_t result_bytes_ = 0;
  std::uint32_t dst_stride_ = 0;
};

/// The documented ways to join the repeats of a sum.
enum class SumOrder : std::uint8_t {
  in_sequence,  // the repeats' sums, one after another, in a register
  as_tree,      // the repeats' sums, as a tree again, through the scratch buffer
  lanes_first,  // the repeats lane by lane, and then one tree
};

/// On the chip this is several passes of ReduceRepeat. Here it is one instruction that is charged their
/// repeats.
class TensorReduction final : public ReductionInstruction {
 public:
  explicit TensorReduction(const TensorReductionArgs& args)
      : ReductionInstruction(*kReduceTensor[static_cast<int>(args.reduction)], args.type,
                             one_repeat(args.extent), args.reduction),
        dst_(args.dst.offset),
        size_(size_of(args.type)),
        with_index_(args.with_index) {
    const char* api = definition().api;
    enforce::range(kStrides, api, "repeatTime", args.extent.repeats, 0, INT32_MAX);
    enforce::range(kStrides, api, "srcRepStride", args.src_repeat_stride, 0, kMaxStride);
    if (size_ == 8 && !repeats_.count_form()) {
      breach(kLongsByCount, fmt::format("{} takes {} only in the form with a count", api, name(type())));
    }
    const bool counted = repeats_.count_form() || core().counter_mode;
    count_ = counted || repeats_.count() == 0 ? repeats_.count() : args.extent.repeats;
    work_.repeats = count_;
    if (!counted && args.extent.repeats == 0) enforce::no_work(api, "repeatTime");
    if (count_ == 0) return;

    const Strided src{args.src, 1, static_cast<std::uint32_t>(args.src_repeat_stride)};
    if (counted) {
      src_ = declare(Mode::read, "src", src, bits_of(type()));
    } else {
      src_ = {src.place.offset, bits_of(type()), kBlockBytes, src.repeat_stride * kBlockBytes};
      declare_runs(Mode::read, "src", src.place, repeats_.mask(0), size_, 0, count_, src_.repeat_stride,
                   kBlockBytes);
    }
    order_ = sum_order(counted);
    if (!leaves_result_in_register()) {
      const std::uint32_t bytes = with_index_ ? 2 * size_ : size_;
      access(Mode::write, "dst", args.dst, {.bytes = bytes}, bytes);
    }
    scratch_ = {args.scratch.offset, args.scratch.offset + scratch_bytes(counted)};
    access(Mode::write, "sharedTmpBuffer", args.scratch, {.bytes = scratch_.size()});
    if (scratch_.size() != 0 && scratch_.begin >= src_.offset + std::max(src_.repeat_stride, kVectorBytes) &&
        enforce::meets(*this, "src", scratch_)) {
      breach(kResultsTrail,
             fmt::format("{}: sharedTmpBuffer at UB {:#x} overlaps a part of src that is still to be read",
                         api, scratch_.begin),
             "give sharedTmpBuffer a buffer of its own, or the start of src");
    }
    if (fold_.sums()) {
      register_history().sum = repeats_.count_form() ? type() : DType::none;
    } else {
      note_extreme(count_ == 1 || src_.repeat_stride == kVectorBytes);
    }
    if (with_index_ && size_ == 2 &&
        footprint().front().region.hull().end - src_.offset > 2 * (UINT16_MAX + 1)) {
      breach(kShortIndex,
             fmt::format("{}: an index of {} stops at 65535, but src is longer", api, name(type())),
             "reduce at most 65536 elements in one call");
    }
    const std::uint64_t per_pass = repeats_.lanes_per_repeat() / (fold_.sums() ? 1 : 2);
    for (std::uint64_t left = count_; left > 1 && !leaves_result_in_register();) {
      left = ceil_div(left, per_pass);
      work_.repeats += left;
    }
  }

  bool leaves_result_in_register() const { return fold_.sums() && order_ == SumOrder::in_sequence; }

  void execute(Memory& memory) const override {
    fold_.sums() ? execute_sum(memory) : execute_extreme(memory);
  }

 private:
  static Extent one_repeat(Extent extent) {
    extent.repeats = 1;
    return extent;
  }

  SumOrder sum_order(bool counted) const {
    if (hardware().sums_in_accumulator)
      return repeats_.count_form() ? SumOrder::in_sequence : SumOrder::as_tree;
    return size_ == 8 || (counted && count_ <= 4) ? SumOrder::lanes_first : SumOrder::as_tree;
  }

  /// The documented size, in which a count's partial repeat is left out.
  std::uint64_t scratch_bytes(bool counted) const {
    if (fold_.sums() ? order_ != SumOrder::as_tree : hardware().vector_registers) return 0;
    const std::uint64_t repeats =
        counted ? std::max<std::uint64_t>(repeats_.leading_lanes() / repeats_.lanes_per_repeat(), 1) : count_;
    std::uint64_t results = repeats * size_ * (fold_.sums() ? 1 : 2);
    std::uint64_t bytes = round_up(results, kBlockBytes);
    // To trace an index back, each pass keeps its results.
    while (with_index_) {
      results = ceil_div(results, kVectorBytes) * 2 * size_;
      bytes += round_up(results, kBlockBytes);
      if (results == 2 * size_) break;
    }
    return bytes;
  }

  /// Leaves the first pass's results in the scratch buffer, which may be the source.
  void spill(Memory& memory, const std::vector<std::uint64_t>& results) const {
    for (std::uint64_t i = 0; i < std::min<std::uint64_t>(results.size(), scratch_.size() / size_); ++i) {
      store(memory.ub + scratch_.begin + i * size_, results[i], size_);
    }
  }

  std::uint64_t sum_lanes_first(const Memory& memory) const {
    Lanes total = load(memory, 0);
    for (std::uint32_t repeat = 1; repeat < count_; ++repeat) {
      const Lanes lanes = load(memory, repeat);
      for (std::uint32_t at = 0; at < kVectorBytes; at += size_) {
        store(total.bytes + at, fold_.add(bits_at(total.bytes + at, size_), bits_at(lanes.bytes + at, size_)),
              size_);
      }
    }
    return fold_.tree_sum(total.bytes, repeats_.lanes_per_repeat());
  }

  std::uint64_t sum_repeats(Memory& memory) const {
    std::vector<std::uint64_t> sums(count_);
    for (std::uint32_t repeat = 0; repeat < count_; ++repeat) {
      sums[repeat] = fold_.tree_sum(load(memory, repeat).bytes, repeats_.lanes_per_repeat());
    }
    spill(memory, sums);
    if (order_ == SumOrder::in_sequence) {
      for (std::uint32_t i = 1; i < count_; ++i) sums[0] = fold_.add(sums[0], sums[i]);
      return sums[0];
    }
    for (std::uint64_t step = 1; step < count_; step *= 2) {
      for (std::uint64_t i = 0; i + step < count_; i += 2 * step)
        sums[i] = fold_.add(sums[i], sums[i + step]);
    }
    return sums[0];
  }

  void execute_sum(Memory& memory) const {
    const std::uint64_t sum = order_ == SumOrder::lanes_first ? sum_lanes_first(memory) : sum_repeats(memory);
    memory.results->accumulator = sum;
    if (!leaves_result_in_register()) store(memory.ub + dst_, sum, size_);
  }

  void execute_extreme(Memory& memory) const {
    std::optional<Fold::Extreme> best;
    std::vector<std::uint64_t> results;
    for (std::uint32_t repeat = 0; repeat < count_; ++repeat) {
      const Fold::Extreme found =
          fold_.extreme(load(memory, repeat).bytes, repeats_.mask(repeat), 0, repeats_.lanes_per_repeat());
      results.push_back(found.value);
      results.push_back(found.index);
      fold_.keep_better(best, {found.value, repeat * (src_.repeat_stride / size_) + found.index});
    }
    spill(memory, results);
    store(memory.ub + dst_, best->value, size_);
    if (with_index_) store(memory.ub + dst_ + size_, best->index, size_);
    set_extreme_registers(memory, *best);
  }

  std::uint32_t dst_;
  std::uint32_t size_;
  bool with_index_;
  std::uint32_t count_ = 0;
  SumOrder order_ = SumOrder::as_tree;
  Range scratch_;
};

void require_float(const char* api, DType type) {
  if (kHalfAndFloat.contains(type)) return;
  stop(Kind::unsupported, fmt::format("{} does not take {}", api, name(type)), "use half or float");
}

}  // namespace

void reduce_parts(const PartReductionArgs& args) {
  issue_unless_empty(std::make_unique<PartReduction>(args));
}

WholeReduction make_reduction(TensorReductionArgs args) {
  args.extent.set_mask |= !hardware().counts_in_mask_register;
  auto instruction = std::make_unique<TensorReduction>(args);
  const bool in_register = instruction->leaves_result_in_register();
  return {std::move(instruction), in_register};
}

void read_sum_register(DType type, void* sum) {
  require_float("GetReduceRepeatSumSpr", type);
  if (const DType last = register_history().sum; last != type) {
    breach(kSumIsThere, last == DType::none
                            ? "GetReduceRepeatSumSpr does not follow a ReduceSum that takes a count"
                            : fmt::format("GetReduceRepeatSumSpr reads {}, but the last ReduceSum was of {}",
                                          name(type), name(last)));
  }
  std::memcpy(sum, &vector_results().accumulator, size_of(type));
}

std::int64_t read_accumulator() {
  if (register_history().sum == DType::none)
    breach(kSumIsThere, "GetAccVal does not follow a ReduceSum that takes a count");
  return static_cast<std::int64_t>(vector_results().accumulator);
}

void read_extreme_registers(DType type, void* value, void* index) {
  require_float("GetReduceRepeatMaxMinSpr", type);
  require(&Capabilities::extreme_registers, "GetReduceRepeatMaxMinSpr",
          {.fix = "read the value and index from the dst of ReduceMax or ReduceMin"});
  if (const RegisterHistory::Extreme last = register_history().extreme;
      last.type != type || !last.contiguous || last.counter_mode) {
    breach(kExtremeIsThere,
           fmt::format("GetReduceRepeatMaxMinSpr of {} follows {}", name(type),
                       last.type == DType::none ? "no reduction to a maximum or minimum"
                       : last.type != type      ? "a reduction of another type"
                       : last.counter_mode      ? "a reduction in counter mode"
                                                : "a reduction with gaps in its source"),
           "read the result from the dst of the reduction");
  }
  const VectorResults& results = vector_results();
  std::memcpy(value, &results.extreme_value, size_of(type));
  if (index != nullptr) std::memcpy(index, &results.extreme_index, size_of(type));
}

}  // namespace ascsim::isa
