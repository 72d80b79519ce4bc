#include "models/isa/rearrange/sort.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>

#include "models/isa/fault.h"
#include "models/isa/instruction.h"
#include "models/isa/rearrange/elements.h"
#include "models/isa/vector/enforce.h"
#include "models/isa/vector/register_history.h"

namespace ascsim::isa {
namespace {

constexpr TypeSet kScoreTypes{DType::f16, DType::f32};
constexpr std::uint32_t kIndexBytes = 4;
constexpr std::int64_t kMaxQueueLength = 4095;

const Definition& kSort32 = define({.api = "Sort32",
                                    .mnemonic = "vbitsort",
                                    .summary = "sorts each 32 scores, with their indices",
                                    .cost = CostClass::sort,
                                    .on_2201 = kScoreTypes,
                                    .on_3510 = kScoreTypes});
const Definition& kMrgSort = define({.api = "MrgSort",
                                     .mnemonic = "vmrgsort4",
                                     .summary = "merges two to four sorted queues",
                                     .cost = CostClass::merge,
                                     .on_2201 = kScoreTypes,
                                     .on_3510 = kScoreTypes});

const Constraint& kSortApart = constrain({.calls = "Sort32",
                                          .rule = "With more than one repeat, dst overlaps neither source",
                                          .kind = Kind::overlap});
const Constraint& kSortAligned = constrain(
    {.calls = "Sort32",
     .rule = "dst starts on a multiple of 256 bytes, src1 on one of 128, and src0 on one of 32 elements",
     .kind = Kind::misaligned,
     .breach = Breach::warning});
const Constraint& kQueues = constrain({.calls = "MrgSort",
                                       .rule = "validBit is 3, 7 or 15, and a queue has at most 4095 records",
                                       .breach = Breach::stop});
const Constraint& kRepeatedMerge = constrain({.calls = "MrgSort",
                                              .rule = "More than one repeat needs four queues of one length, "
                                                      "one after another, and no ifExhaustedSuspension",
                                              .breach = Breach::warning});
const Constraint& kMergeApart =
    constrain({.calls = "MrgSort", .rule = "dst overlaps no queue", .kind = Kind::overlap});
const Constraint& kSortedQueues =
    constrain({.calls = "MrgSort", .rule = "Each queue is in descending order of score"});
const Constraint& kCountsAreThere =
    constrain({.calls = "GetMrgSortResult", .rule = "The last MrgSort had ifExhaustedSuspension set"});

/// An integer that orders as the score does. The zeros are equal, and a NaN lies beyond the infinity of its
/// sign, so that any data sorts.
std::int32_t rank_of(const std::uint8_t* score, DType type) {
  const std::uint32_t bits = type == DType::f16 ? std::uint32_t{load_element<std::uint16_t>(score)} << 16
                                                : load_element<std::uint32_t>(score);
  const auto magnitude = static_cast<std::int32_t>(bits & INT32_MAX);
  return bits >> 31 != 0 ? -magnitude : magnitude;
}

bool is_nan(std::int32_t rank, DType type) {
  return std::abs(rank) > (type == DType::f16 ? 0x7c00'0000 : 0x7f80'0000);
}

void check_group_start(const char* operand, UbRef place, std::uint32_t bytes) {
  // A start that is not even on a block has its own error.
  if (place.offset % bytes == 0 || place.offset % kBlockBytes != 0) return;
  breach(kSortAligned, fmt::format("Sort32: {} starts at UB {:#x}, which is not a multiple of {}", operand,
                                   place.offset, bytes));
}

class GroupSort final : public Instruction {
 public:
  GroupSort(DType type, UbRef dst, UbRef scores, UbRef indices, std::uint32_t repeats)
      : Instruction(kSort32, type), dst_(dst.offset), scores_(scores.offset), indices_(indices.offset) {
    const std::uint64_t count = repeats * kSortGroup;
    access(Mode::write, "dst", dst, {.bytes = count * kSortRecordBytes});
    access(Mode::read, "src0", scores, {.bytes = count * size_of(type)});
    access(Mode::read, "src1", indices, {.bytes = count * kIndexBytes});
    // A lone repeat has read all of its operands before it writes.
    if (repeats > 1) {
      enforce::apart(kSortApart, *this, "dst", "src0");
      enforce::apart(kSortApart, *this, "dst", "src1");
    }
    if (enforce::users_call() && !enforce::raw_call()) {
      check_group_start("dst", dst, kSortGroup * kSortRecordBytes);
      check_group_start("src0", scores, kSortGroup * size_of(type));
      check_group_start("src1", indices, kSortGroup * kIndexBytes);
    }
    work_.repeats = repeats;
  }

  void execute(Memory& memory) const override {
    const std::uint32_t size = size_of(type());
    for (std::uint32_t first = 0; first < work_.repeats * kSortGroup; first += kSortGroup) {
      const std::uint8_t* scores = memory.ub + scores_ + first * size;
      const std::uint8_t* indices = memory.ub + indices_ + first * kIndexBytes;
      // The position breaks ties, so equal scores keep their order.
      std::array<std::int64_t, kSortGroup> keys;
      for (std::uint32_t i = 0; i < kSortGroup; ++i) {
        keys[i] = -std::int64_t{rank_of(scores + i * size, type())} * kSortGroup + i;
      }
      std::sort(keys.begin(), keys.end());
      std::uint8_t records[kSortGroup][kSortRecordBytes] = {};
      for (std::uint32_t i = 0; i < kSortGroup; ++i) {
        const auto from = static_cast<std::uint32_t>(keys[i]) % kSortGroup;
        move_element(records[i], scores + from * size, size);
        move_element(records[i] + kIndexBytes, indices + from * kIndexBytes, kIndexBytes);
      }
      std::memcpy(memory.ub + dst_ + first * kSortRecordBytes, records, sizeof records);
    }
  }

 private:
  std::uint32_t dst_, scores_, indices_;
};

class Merge final : public Instruction {
 public:
  explicit Merge(const MergeArgs& args)
      : Instruction(kMrgSort, args.type), args_(args), queues_(std::popcount(args.valid_bits)) {
    static constexpr const char* kNames[] = {"src1", "src2", "src3", "src4"};
    for (int i = 0; i < queues_; ++i) {
      enforce::range(kQueues, "MrgSort", "a queue's length", args.lengths[i], 0, kMaxQueueLength);
      pitch_ += args.lengths[i] * kSortRecordBytes;
    }
    if (args.repeats > 1 && !can_repeat()) {
      breach(kRepeatedMerge,
             fmt::format("MrgSort: repeatTimes is {}, but only one merge is done", args.repeats),
             "repeats need four queues of one length, one after another, and no ifExhaustedSuspension");
      args_.repeats = 1;
    }
    const std::uint64_t bytes = std::uint64_t{pitch_} * args_.repeats;
    // Where an early stop falls depends on the data: only the first record is certain.
    access(Mode::write, "dst", args.dst, {.bytes = args.stop_when_exhausted ? kSortRecordBytes : bytes});
    if (args.stop_when_exhausted) may_access(Mode::write, "dst", {args.dst.offset, args.dst.offset + bytes});
    for (int i = 0; i < queues_; ++i) {
      if (args.lengths[i] == 0) continue;
      access(Mode::read, kNames[i], args.queues[i],
             {0, args.lengths[i] * kSortRecordBytes, args_.repeats, pitch_}, kSortRecordBytes);
      enforce::apart(kMergeApart, *this, "dst", kNames[i]);
    }
    work_.repeats = ceil_div(bytes, kVectorBytes);
    checks_order_ = enforce::users_call();
    depends_on_data_ |= checks_order_;
  }

  void execute(Memory& memory) const override {
    for (std::uint32_t repeat = 0; repeat < args_.repeats; ++repeat) merge(memory, repeat * pitch_);
  }

 private:
  bool can_repeat() const {
    if (queues_ != kMergeQueues || args_.stop_when_exhausted) return false;
    for (int i = 1; i < kMergeQueues; ++i) {
      if (args_.lengths[i] != args_.lengths[0]) return false;
      if (args_.queues[i].offset != args_.queues[0].offset + i * args_.lengths[0] * kSortRecordBytes)
        return false;
    }
    return true;
  }

  void check_order(Memory& memory, int queue, std::uint32_t shift, std::uint32_t records) const {
    const std::uint8_t* record = memory.ub + args_.queues[queue].offset + shift;
    for (std::uint32_t i = 1; i < records; ++i, record += kSortRecordBytes) {
      const std::int32_t earlier = rank_of(record, type());
      const std::int32_t later = rank_of(record + kSortRecordBytes, type());
      if (earlier >= later || is_nan(earlier, type()) || is_nan(later, type())) continue;
      return enforce::at_execution(
          kSortedQueues, memory,
          fmt::format("needs sorted queues, but record {} of src{} has a higher score than the one before it",
                      i, queue + 1));
    }
  }

  void merge(Memory& memory, std::uint32_t shift) const {
    std::uint16_t taken[kMergeQueues] = {};
    const auto head = [&](int queue) {
      return memory.ub + args_.queues[queue].offset + shift + taken[queue] * kSortRecordBytes;
    };
    std::vector<std::uint64_t> records;
    records.reserve(pitch_ / kSortRecordBytes);
    while (records.size() < pitch_ / kSortRecordBytes) {
      int best = -1;
      for (int i = 0; i < queues_; ++i) {
        if (taken[i] == args_.lengths[i]) continue;
        if (best < 0 || rank_of(head(i), type()) > rank_of(head(best), type())) best = i;
      }
      records.push_back(load_element<std::uint64_t>(head(best)));
      if (++taken[best] == args_.lengths[best] && args_.stop_when_exhausted) break;
    }
    for (int i = 0; i < queues_ && checks_order_ && !memory.rehearsal; ++i)
      check_order(memory, i, shift, taken[i]);
    const auto bytes = static_cast<std::uint32_t>(records.size() * kSortRecordBytes);
    const std::uint32_t dst = args_.dst.offset + shift;
    std::memcpy(args_.stop_when_exhausted ? touch_within(memory, args_.dst, dst, bytes) : memory.ub + dst,
                records.data(), bytes);
    std::copy_n(taken, kMergeQueues, memory.results->merged_counts);
  }

  MergeArgs args_;
  int queues_;
  bool checks_order_ = false;
  std::uint32_t pitch_ = 0;  // the bytes of one merge
};

}  // namespace

void sort32(DType type, UbRef dst, UbRef scores, UbRef indices, std::int32_t repeats) {
  enforce::repeat_count("Sort32", "repeatTime", repeats);
  if (repeats != 0) issue(std::make_unique<GroupSort>(type, dst, scores, indices, repeats));
}

void merge_sort(const MergeArgs& args) {
  enforce::repeat_count("MrgSort", "repeatTimes", args.repeats);
  register_history().merge_stops_early = args.stop_when_exhausted;
  if (args.valid_bits != 0b11 && args.valid_bits != 0b111 && args.valid_bits != 0b1111) {
    breach(kQueues, fmt::format("MrgSort: validBit is {}, but it must be 3, 7 or 15", args.valid_bits));
  }
  const bool empty = std::all_of(args.lengths, args.lengths + std::popcount(args.valid_bits),
                                 [](std::uint16_t length) { return length == 0; });
  if (args.repeats != 0 && !empty) issue(std::make_unique<Merge>(args));
}

std::array<std::uint16_t, kMergeQueues> read_merged_counts(const char* api) {
  if (!register_history().merge_stops_early)
    breach(kCountsAreThere,
           fmt::format("{} does not follow a merge that stops when a queue is exhausted", api));
  return std::to_array(vector_results().merged_counts);
}

void stop_at_older_call(const char* api) {
  stop(Kind::unsupported, fmt::format("{} exists on neither dav-2201 nor dav-3510", api),
       "here, sort with Sort32 and MrgSort, and pad with DataCopyPad");
}

}  // namespace ascsim::isa
