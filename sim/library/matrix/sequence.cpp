// Arange, and the Philox4x32 generator of Salmon, Moraes, Dror and Shaw (2011).
#include <fmt/core.h>

#include <array>
#include <cstring>

#include "ascsim/api/sequence.h"
#include "models/isa/hand_over.h"
#include "sim/library/matrix/shapes.h"
#include "tiling/tensor_tiling.h"

namespace ascsim::api {
namespace {

using namespace matrix;

constexpr TypeSet kCounted{i16, f16, i32, f32};
const isa::Definition& kArange =
    composed("Arange", "an arithmetic progression", kCounted, kCounted | TypeSet{i64});
const isa::Definition& kPhilox =
    composed("PhiloxRandom", "counter-based random numbers", {}, {u32, i32, f32});

const Constraint& kRising =
    constrain({.calls = "Arange", .rule = "count is at least 1, and diffValue is not negative"});
const Constraint& kRounds =
    constrain({.calls = "PhiloxRandom", .rule = "Rounds is 7 or 10", .breach = Breach::stop});
const Constraint& kPhiloxShape = constrain({.calls = "PhiloxRandom",
                                            .rule = "In params, row and column are at least 1, stride is at "
                                                    "least column, and both of those are multiples of 4",
                                            .breach = Breach::stop});

/// first + times * step, as the scalar unit works it out.
Operand term(Typed first, Typed step, Count times) {
  if (kWideFloats.contains(step.type)) return value_of(first) + static_cast<double>(times) * value_of(step);
  return Operand::bits((first.bits + times * step.bits) & ~0ULL >> (64 - bits_of(step.type)));
}

constexpr Count kWords = 4;
constexpr std::uint32_t kMultipliers[] = {0xD2511F53, 0xCD9E8D57};
constexpr std::uint32_t kKeySteps[] = {0x9E3779B9, 0xBB67AE85};
using Counter = unsigned __int128;

/// A lane is one value of the counter, and each of its four words is a vector.
class Philox {
 public:
  static constexpr Count kLanes = 128;

  Philox(Call& call, const AscendC::PhiloxKey& key, Count rounds) : key_{key[0], key[1]}, rounds_(rounds) {
    for (Tile& vector : room_) vector = call.take(u32, kLanes);
    offsets_ = call.take(i32, kLanes);
    count_up(offsets_, kWords * sizeof(std::uint32_t));
  }

  /// The low word of the counter must not wrap round within `dst`.
  void generate(const Tile& dst, Counter counter) const {
    std::array<Tile, kVectors> v;
    for (std::size_t i = 0; i < kVectors; ++i) v[i] = room_[i].slice(0, ceil_div(dst.columns, kWords));
    auto& [c0, c1, c2, c3, low, high, constant, spare] = v;
    count_up(c0);
    add(c0.as(i32), c0.as(i32), Operand::bits(static_cast<std::uint32_t>(counter)));
    for (Count word = 1; word < kWords; ++word)
      fill(v[word], Operand::bits(static_cast<std::uint32_t>(counter >> (32 * word))));
    for (Count round = 0; round < rounds_; ++round) {
      for (Count half = 0; half < 2; ++half) {
        Tile& multiplied = v[2 * half];
        const Tile& mixed = v[3 - 2 * half];
        fill(constant, Operand::bits(kMultipliers[half]));
        isa::multiply_wide(low.columns, lanes(low), lanes(high), lanes(multiplied), lanes(constant));
        std::swap(multiplied, low);
        fill(constant,
             Operand::bits(static_cast<std::uint32_t>(key_[1 - half] + round * kKeySteps[1 - half])));
        exclusive_or(high, high, constant, spare);
        exclusive_or(mixed, mixed, high, spare);
      }
      // The words now lie as {3, 0, 1, 2}.
      std::rotate(v.begin(), v.begin() + 1, v.begin() + kWords);
    }
    for (Count word = 0; word < std::min(kWords, dst.columns); ++word) {
      if (dst.type == f32) to_unit_interval(v[word]);
      scatter(dst.as(u32).slice(word, dst.columns - word),
              v[word].slice(0, ceil_div(dst.columns - word, kWords)), offsets_);
    }
  }

 private:
  static constexpr std::size_t kVectors = 8;

  static isa::Argument lanes(const Tile& tile) {
    return {isa::Argument::Kind::lanes, tile.type, {tile.place}};
  }

  /// The low 23 bits become the fraction of a float in [1, 2).
  static void to_unit_interval(const Tile& word) {
    step(Arithmetic::shift_left, word, word, 9);
    step(Arithmetic::shift_right, word, word, 9);
    add(word.as(i32), word.as(i32), Operand::bits(numbers::bits(1.0F)));
    sub(word.as(f32), word.as(f32), 1.0);
  }

  std::array<std::uint32_t, 2> key_;
  Count rounds_;
  std::array<Tile, kVectors> room_;
  Tile offsets_;
};

}  // namespace

void arange(Typed dst, Typed first, Typed step, std::int32_t count) {
  Call call(kArange, dst.type, nullptr);
  call.require(kRising, "count", count, 1, INT32_MAX);
  if (value_of(step) < 0) call.broken(kRising, fmt::format("diffValue is {}", value_of(step)));
  if (count <= 0) return;
  const Tile out = call.output("dst", dst, count);
  const Count block = per_block(out.type);
  const std::uint32_t size = size_of(out.type);
  // The scalar unit writes the first block. The caller orders only the vector pipe with the others.
  isa::hand_over(Pipe::v, Pipe::s);
  for (Count i = 0; i < std::min(block, out.columns); ++i) {
    const std::uint64_t code = term(first, step, i).code(out.type);
    std::memcpy(isa::access_ub(out.slice(i, 1).place, size, Mode::write), &code, size);
  }
  isa::hand_over(Pipe::s, Pipe::v);
  const Count vector = per_repeat(out.type);
  for (Count done = block; done < out.columns; done += done < vector ? block : vector) {
    const Count lanes = std::min(done < vector ? block : vector, out.columns - done);
    add(out.slice(done, lanes), out, term({step.type}, step, done));
  }
}

void philox_random(Typed dst, const AscendC::PhiloxKey& key, const AscendC::PhiloxCounter& counter,
                   AscendC::PhiloxRandomParams shape, std::uint16_t rounds, bool strided) {
  // The vendor's version works in registers, so this one asks for none of the user's UB.
  const LocalView no_scratch;
  Call call(kPhilox, dst.type, &no_scratch);
  call.require(kRounds, rounds == 7 || rounds == 10, "Rounds must be 7 or 10");
  call.require(kPhiloxShape, "stride", shape.stride, shape.column, UINT32_MAX);
  if (strided) {
    call.require(kPhiloxShape, shape.row != 0 && shape.column != 0, "row * column is 0");
    call.require_multiple(kPhiloxShape, "column", shape.column, kWords);
    call.require_multiple(kPhiloxShape, "stride", shape.stride, kWords);
  }
  Tile out = call.output("dst", dst, shape.column, shape.row, shape.column);
  if (shape.stride == shape.column) out = vector_of(out.type, out, out.count());
  Counter start = 0;
  for (Count word = 0; word < kWords; ++word) start |= Counter{counter[word]} << (32 * word);
  const Philox philox(call, key, rounds);
  for (Count row = 0; row < out.rows; ++row) {
    for (Count done = 0; done < out.columns;) {
      const Counter next = start + (row * shape.stride + done) / kWords;
      const Count before_carry = (1ULL << 32) - static_cast<std::uint32_t>(next);
      const Count count = std::min(std::min(Philox::kLanes, before_carry) * kWords, out.columns - done);
      philox.generate(out.row(row).slice(done, count), next);
      done += count;
    }
  }
}

}  // namespace ascsim::api

void AscendC::GetArangeMaxMinTmpSize(std::uint32_t& most, std::uint32_t& least) { most = least = 0; }
