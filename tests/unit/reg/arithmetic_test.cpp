#include <algorithm>
#include <cmath>
#include <complex>

#include "tests/unit/reg/vf_test.h"

namespace ascsim::test {
namespace {

using Floats = RegTensor<float>;
using Pair = RegTensor<int64_t, RegTraitNumTwo>;

/// An instruction on registers d, a, b and mask m, and a host expression of d, a and b for one active lane.
template <class Tensor, class Host>
struct Case {
  const char* text;
  void (*call)(Tensor& d, Tensor& a, Tensor& b, MaskReg& m);
  Host (*lane)(Host d, Host a, Host b);
};

#define CASE(call, lane)                                                                      \
  {                                                                                           \
#call, [](auto& d, [[maybe_unused]] auto& a, [[maybe_unused]] auto& b,                    \
              auto& m) { call; }, []([[maybe_unused]] auto d, [[maybe_unused]] auto a,        \
                                     [[maybe_unused]] auto b) -> decltype(d) { return lane; } \
  }

class Arithmetic : public VfTest {
 protected:
  template <class Tensor, class Host>
  void run_case(const Case<Tensor, Host>& each) {
    run([&] {
      auto a = loaded<Tensor>(kA), b = loaded<Tensor>(kB), d = loaded<Tensor>(kC);
      MaskReg mask = loaded_mask();
      each.call(d, a, b, mask);
      store_whole(d);
    });
  }

  /// With a `tolerance`, a lane may be off by that fraction.
  template <class Tensor, class Host>
  void check(std::initializer_list<Case<Tensor, Host>> cases, double tolerance = 0) {
    using T = typename Tensor::ActualT;
    constexpr uint32_t kLane = sizeof(T) / Tensor::REG_NUM;
    for (const auto& each : cases) {
      run_case(each);
      for (uint32_t i = 0; i < 256 / kLane; ++i) {
        const Host lane =
            bit(i * kLane) ? each.lane(Host(in<T>(kC, i)), Host(in<T>(kA, i)), Host(in<T>(kB, i))) : 0;
        const bool close = std::abs(double(got<T>(i)) - double(lane)) < tolerance * std::abs(double(lane));
        want<T>(i) = close ? got<T>(i) : static_cast<T>(lane);
      }
      EXPECT_CLEAN() << each.text << " on " << name(dtype_of<T>);
    }
  }

  template <class T>
  void check_floats(double ulp) {
    for (const uint32_t place : {kA, kB, kC}) fill_with_numbers<T>(place);
    check<RegTensor<T>, double>({
        CASE(Add(d, a, b, m), a + b),
        CASE(Sub(d, a, b, m), a - b),
        CASE(Mul(d, a, b, m), a * b),
        CASE(Div(d, a, b, m), a / b),
        CASE(Max(d, a, b, m), std::max(a, b)),
        CASE(Min(d, a, b, m), std::min(a, b)),
        CASE(Abs(d, a, m), std::abs(a)),
        CASE(Neg(d, a, m), -a),
        CASE(Relu(d, a, m), std::max(a, 0.0)),
        CASE(Prelu(d, a, b, m), a > 0 ? a : a * b),
        CASE(AbsSub(d, a, b, m), std::abs(a - b)),
        CASE(MulAddDst(d, a, b, m), a * b + d),
        CASE(MulDstAdd(d, a, b, m), d * a + b),
        CASE(Adds(d, a, 3, m), a + 3),
        CASE(Muls(d, a, 1.5, m), a * 1.5),
        CASE(Maxs(d, a, 2, m), std::max(a, 2.0)),
        CASE(Mins(d, a, 2, m), std::min(a, 2.0)),
        CASE(LeakyRelu(d, a, 0.25, m), a > 0 ? a : a / 4),
        CASE(Axpy(d, a, 2.5, m), a * 2.5 + d),
        CASE((Truncate<DefaultType, RoundMode::CAST_FLOOR>(d, a, m)), std::floor(a)),
    });
    for (uint32_t i = 0; i < 256 / sizeof(T); ++i) in<T>(kA, i) = std::abs(float(in<T>(kA, i)));
    check<RegTensor<T>, double>({CASE(Exp(d, a, m), std::exp(a)), CASE(Ln(d, a, m), std::log(a)),
                                 CASE(Log(d, a, m), std::log(a)), CASE(Log2(d, a, m), std::log2(a)),
                                 CASE(Log10(d, a, m), std::log10(a)), CASE(Sqrt(d, a, m), std::sqrt(a))},
                                ulp);
  }

  /// For unsigned types, which wrap as uint64_t does.
  template <class Tensor>
  void check_unsigned() {
    using T = typename Tensor::ActualT;
    check<Tensor, uint64_t>({
        CASE(Add(d, a, b, m), a + b),
        CASE(Sub(d, a, b, m), a - b),
        CASE(Max(d, a, b, m), std::max(a, b)),
        CASE(And(d, a, b, m), a & b),
        CASE(Or(d, a, b, m), a | b),
        CASE(Xor(d, a, b, m), a ^ b),
        CASE(Not(d, a, m), ~a),
        CASE(Adds(d, a, 200, m), a + 200),
        CASE(ShiftLefts(d, a, 3, m), a << 3),
        CASE(ShiftRights(d, a, 3, m), a >> 3),
        CASE(ShiftRights(d, a, 256, m), 0),
    });
    for (uint32_t i = 0; i < 512 / sizeof(T); ++i) in<T>(kB, i) = i % (8 * sizeof(T));
    check<Tensor, uint64_t>({CASE(ShiftLeft(d, a, b, m), a << b), CASE(ShiftRight(d, a, b, m), a >> b)});
  }
};

TEST_F(Arithmetic, FloatLanesMatchAHostLoop) { check_floats<float>(0x1p-23); }
TEST_F(Arithmetic, HalfLanesMatchAHostLoop) { check_floats<half>(0x1p-10); }
TEST_F(Arithmetic, ByteLanesMatchAHostLoop) { check_unsigned<RegTensor<uint8_t>>(); }
TEST_F(Arithmetic, LongLanesMatchAHostLoop) { check_unsigned<RegTensor<uint64_t>>(); }

TEST_F(Arithmetic, PairsOfRegistersMatchAHostLoop) {
  using Unsigned = RegTensor<uint64_t, RegTraitNumTwo>;
  check<Unsigned, uint64_t>(
      {CASE(MulAddDst(d, a, b, m), a * b + d), CASE(Axpy(d, a, 1ULL << 40, m), (a << 40) + d)});
  for (uint32_t i = 0; i < 64; ++i) in<int64_t>(kB, i) = in<int64_t>(kB, i) >> i % 40 | 2;
  check<Pair, int64_t>({CASE(Div(d, a, b, m), a / b), CASE(Abs(d, a, m), std::abs(a)),
                        CASE(ShiftRights(d, a, 37, m), a >> 37)});
  check_unsigned<Unsigned>();
}

TEST_F(Arithmetic, EveryListedTypeHasItsArithmetic) {
  const std::vector<const isa::Definition*> all = isa::definitions();
  const std::pair<const char*, isa::reg::Operation> operations[] = {
      {"vabs", isa::reg::Operation::abs},         {"vneg", isa::reg::Operation::neg},
      {"vrelu", isa::reg::Operation::relu},       {"vnot", isa::reg::Operation::bit_not},
      {"vtrc", isa::reg::Operation::truncate},    {"vadd", isa::reg::Operation::add},
      {"vsub", isa::reg::Operation::sub},         {"vmul", isa::reg::Operation::mul},
      {"vdiv", isa::reg::Operation::div},         {"vmax", isa::reg::Operation::max},
      {"vmin", isa::reg::Operation::min},         {"vabsdif", isa::reg::Operation::abs_sub},
      {"vand", isa::reg::Operation::bit_and},     {"vshl", isa::reg::Operation::shift_left},
      {"vshr", isa::reg::Operation::shift_right}, {"vmula", isa::reg::Operation::mul_add_dst}};
  int calls = 0;
  run([&] {
    const Floats x = loaded<Floats>(kA);
    const MaskReg none = CreateMask<float, MaskPattern::ALLF>();
    Floats result;
    for (const isa::Definition* definition : all) {
      for (const auto& [mnemonic, operation] : operations) {
        if (definition->unit != isa::Unit::vf_execute || std::string(definition->mnemonic) != mnemonic)
          continue;
        for (DType type = DType::none; type <= DType::c64; type = DType(static_cast<int>(type) + 1)) {
          if (!definition->on_3510.contains(type)) continue;
          isa::reg::compute({operation, {type, uint8_t(size_of(type))}}, result.reg, x.reg, x.reg, x.reg,
                            none.reg);
          ++calls;
        }
      }
    }
    store_whole(result);
  });
  want_zeros(256);
  EXPECT_CLEAN();
  EXPECT_GT(calls, 100);
}

TEST_F(Arithmetic, ATypeThatTheInstructionLacksIsNamed) {
  run([] {
    auto x = loaded<RegTensor<int8_t>>(kA);
    MaskReg all = CreateMask<int8_t>();
    Mul(x, x, x, all);
  });
  EXPECT_REPORTED("Reg::Mul");
  EXPECT_REPORTED("int8_t");
}

TEST_F(Arithmetic, MergingKeepsInactiveLanesAndWarnsWhereItIsNotDocumented) {
  using Words = RegTensor<uint32_t>;
  const Case<Words, uint32_t> cases[] = {CASE((Add<uint32_t, MaskMergeMode::MERGING>(d, a, b, m)), a + b),
                                         CASE((Sub<uint32_t, MaskMergeMode::MERGING>(d, a, b, m)), a - b)};
  for (const auto& each : cases) {
    run_case(each);
    for (uint32_t i = 0; i < 64; ++i) {
      want<uint32_t>(i) =
          bit(4 * i) ? each.lane(0, in<uint32_t>(kA, i), in<uint32_t>(kB, i)) : in<uint32_t>(kC, i);
    }
    EXPECT_EQ(difference(), "");
    EXPECT_EQ(reports("non-portable"), &each == &cases[1]);
  }
}

TEST_F(Arithmetic, SubnormalsCountOnlyInTheModesThatKeepThem) {
  in<uint32_t>(kA) = 0x3f800000;  // the worked example of the Div page
  in<uint32_t>(kB) = 0x8036a794;
  run([] {
    static constexpr DivSpecificMode kKeep{MaskMergeMode::ZEROING, false,
                                           AscendC::DivAlgo::PRECISION_1ULP_FTZ_FALSE};
    Floats a = loaded<Floats>(kA), b = loaded<Floats>(kB), flushed, kept;
    MaskReg first = CreateMask<float, MaskPattern::VL1>();
    Div(flushed, a, b, first);
    Div<float, &kKeep>(kept, a, b, first);
    StoreAlign(ub<float>(kOut), flushed, first);
    StoreAlign(ub<float>(kOut + 32), kept, first);
  });
  want<uint32_t>(0) = 0xff800000;
  want<uint32_t>(8) = 0xff15e301;
  EXPECT_CLEAN();
}

TEST_F(Arithmetic, CarriesChainIntoLongSumsAndDifferences) {
  using Words = RegTensor<uint32_t>;
  run([] {
    Pair a = loaded<Pair>(kA), b = loaded<Pair>(kB), out[3];
    const auto half = [](Pair& pair, int which) -> Words& { return (Words&)pair.reg[which]; };
    MaskReg mask = loaded_mask(), carry;
    Add(carry, half(out[0], 0), half(a, 0), half(b, 0), mask);
    AddC(carry, half(out[0], 1), half(a, 1), half(b, 1), carry, mask);
    Sub(carry, half(out[1], 0), half(a, 0), half(b, 0), mask);
    SubC(carry, half(out[1], 1), half(a, 1), half(b, 1), carry, mask);
    Mull(half(out[2], 0), half(out[2], 1), half(a, 0), half(b, 0), mask);
    for (uint32_t i = 0; i < 3; ++i) store_whole(out[i], kOut + 512 * i);
    StoreAlign(ub<uint8_t>(kOut + 1536), carry);
  });
  for (uint32_t i = 0; i < 64; ++i) {
    const uint64_t a = in<uint64_t>(kA, i), b = in<uint64_t>(kB, i);
    const uint64_t results[] = {a + b, a - b, (a & UINT32_MAX) * (b & UINT32_MAX)};
    for (uint32_t k = 0; k < 3; ++k) want<uint64_t>(64 * k + i) = bit(4 * i) ? results[k] : 0;
  }
  want_bits(
      256,
      [&](uint32_t i) { return i % 4 == 0 && bit(i) && in<uint64_t>(kA, i / 4) >= in<uint64_t>(kB, i / 4); },
      kOut + 1536);
  EXPECT_CLEAN();
}

TEST_F(Arithmetic, ComplexNumbersMultiplyAndHaveAModulus) {
  for (const uint32_t place : {kA, kB}) fill_with_numbers<float>(place);
  for (uint32_t i = 0; i < 32; ++i) in<std::complex<float>>(kC, i) = {3.0F * i, -4.0F * i};
  run([] {
    using Parts = RegTensor<complex64, RegTraitNumTwo>;
    auto a = loaded<Parts>(kA), b = loaded<Parts>(kB);
    auto c = loaded<RegTensor<complex64>>(kC);
    Floats moduli;
    MaskReg mask = loaded_mask();
    Mul(a, a, b, mask);
    Abs(moduli, c, mask);
    store_whole(a);
    store_whole(moduli, kOut + 512);
  });
  for (uint32_t i = 0; i < 64; ++i) {
    using Complex = std::complex<float>;
    want<Complex>(i) = bit(4 * i) ? in<Complex>(kA, i) * in<Complex>(kB, i) : Complex();
    want<float>(i, kOut + 512) = i < 32 && bit(8 * i) ? 5.0F * i : 0;
  }
  EXPECT_CLEAN();
}

TEST_F(Arithmetic, ComparisonsSetOneBitForEachActiveLane) {
  for (const uint32_t place : {kA, kB}) fill_with_numbers<half>(place);
  run([] {
    auto a = loaded<RegTensor<half>>(kA), b = loaded<RegTensor<half>>(kB);
    Pair pair = loaded<Pair>(kC);
    MaskReg mask = loaded_mask(), out[8];
    Compare<half, CMPMODE::LT>(out[0], a, b, mask);
    Compare<half, CMPMODE::GT>(out[1], a, b, mask);
    Compare(out[2], a, b, mask);
    Compare<half, CMPMODE::LE>(out[3], a, b, mask);
    Compare<half, CMPMODE::GE>(out[4], a, b, mask);
    Compare<half, CMPMODE::NE>(out[5], a, b, mask);
    Compares<half, CMPMODE::GE>(out[6], a, 2, mask);
    Compares<int64_t, CMPMODE::LT>(out[7], pair, 1LL << 61, mask);
    for (uint32_t i = 0; i < 8; ++i) StoreAlign(ub<uint8_t>(kOut + 32 * i), out[i]);
  });
  want_bits(8 * 256, [&](uint32_t number) {
    const uint32_t i = number % 256;
    const float a = in<half>(kA, i / 2), b = in<half>(kB, i / 2);
    const bool holds[] = {(a < b), (a > b), a == b, a <= b,
                          a >= b,  a != b,  a >= 2, i % 4 == 0 && in<int64_t>(kC, i / 4) < 1LL << 61};
    return i % 2 == 0 && bit(i) && holds[number / 256];
  });
  EXPECT_CLEAN();
}

template <RegLayout Layout, RoundMode Round = RoundMode::UNKNOWN, SatMode Saturation = SatMode::UNKNOWN>
constexpr CastTrait kTrait{Layout, Saturation, MaskMergeMode::ZEROING, Round};

class Casts : public VfTest {
 protected:
  template <class To, class From, const CastTrait& Trait>
  void run_cast(uint64_t ctrl_changes = 0) {
    run(
        [] {
          From from = loaded<From>(kA);
          To to;
          MaskReg mask = loaded_mask();
          Cast<DefaultType, DefaultType, Trait>(to, from, mask);
          store_whole(to);
        },
        [&] { isa::core().ctrl ^= ctrl_changes; });
    want_zeros(256 * To::REG_NUM);
  }
};

TEST_F(Casts, WideningPicksOnePlaceAndFollowsItsMaskBit) {
  fill_with_numbers<half>(kA);
  run_cast<Floats, RegTensor<half>, kTrait<RegLayout::ONE>>();
  for (uint32_t i = 0; i < 64; ++i) want<float>(i) = bit(4 * i + 2) ? float(in<half>(kA, 2 * i + 1)) : 0;
  EXPECT_CLEAN();

  run_cast<RegTensor<int32_t>, RegTensor<int8_t>, kTrait<RegLayout::THREE>>();
  for (uint32_t i = 0; i < 64; ++i) want<int32_t>(i) = bit(4 * i + 3) ? in<int8_t>(kA, 4 * i + 3) : 0;
  EXPECT_CLEAN();
}

TEST_F(Casts, NarrowingFillsOnePlaceAndZeroesTheRest) {
  fill_with_numbers<float>(kA);
  run_cast<RegTensor<int16_t>, Floats, kTrait<RegLayout::ONE, RoundMode::CAST_CEIL, SatMode::SAT>>();
  for (uint32_t i = 0; i < 64; ++i) want<int16_t>(2 * i + 1) = bit(4 * i) ? std::ceil(in<float>(kA, i)) : 0;
  EXPECT_CLEAN();
}

TEST_F(Casts, AMergingCastFillsThePlacesThatAnotherLeftEmpty) {
  for (const uint32_t place : {kA, kB}) fill_with_numbers<float>(place);
  run([] {
    static constexpr CastTrait kMerge{RegLayout::ZERO, SatMode::NO_SAT, MaskMergeMode::MERGING,
                                      RoundMode::CAST_RINT};
    Floats even = loaded<Floats>(kA), odd = loaded<Floats>(kB);
    RegTensor<half> both;
    MaskReg mask = loaded_mask();
    Cast<half, float, kTrait<RegLayout::ONE, RoundMode::CAST_RINT, SatMode::NO_SAT>>(both, odd, mask);
    Cast<half, float, kMerge>(both, even, mask);
    store_whole(both);
  });
  for (uint32_t i = 0; i < 128; ++i)
    want<half>(i) = bit(i / 2 * 4) ? in<float>(i % 2 == 0 ? kA : kB, i / 2) : 0;
  EXPECT_CLEAN();
}

TEST_F(Casts, TheTraitChoosesSaturationOnlyWhenCtrlLetsIt) {
  for (const bool by_trait : {false, true}) {
    run_cast<RegTensor<uint8_t>, RegTensor<int32_t>,
             kTrait<RegLayout::TWO, RoundMode::UNKNOWN, SatMode::NO_SAT>>(uint64_t{by_trait} << 60);
    for (uint32_t i = 0; i < 64; ++i) {
      if (bit(4 * i))
        want<uint8_t>(4 * i + 2) = by_trait ? in<int32_t>(kA, i) : std::clamp(in<int32_t>(kA, i), 0, 255);
    }
    EXPECT_CLEAN() << by_trait;
  }
}

TEST_F(Casts, FourBitElementsGoInTwos) {
  run_cast<RegTensor<int16_t>, RegTensor<int4x2_t>, kTrait<RegLayout::TWO>>();
  for (uint32_t i = 0; i < 128; ++i) {
    const uint32_t byte = i / 2 * 4 + 2;
    if (bit(byte)) want<int16_t>(i) = ((in<uint8_t>(kA, byte) >> i % 2 * 4 & 15) ^ 8) - 8;
  }
  EXPECT_CLEAN();

  for (uint32_t i = 0; i < 128; ++i) in<int16_t>(kA, i) %= 8;
  run_cast<RegTensor<int4x2_t>, RegTensor<int16_t>,
           kTrait<RegLayout::ONE, RoundMode::UNKNOWN, SatMode::SAT>>();
  for (uint32_t i = 0; i < 128; ++i) {
    if (bit(i / 2 * 4)) want<uint8_t>(i / 2 * 4 + 1) |= (in<int16_t>(kA, i) & 15) << i % 2 * 4;
  }
  EXPECT_CLEAN();
}

TEST_F(Casts, APairConvertsLaneForLane) {
  run_cast<Pair, RegTensor<int32_t>, kTrait<RegLayout::ZERO>>();
  for (uint32_t i = 0; i < 64; ++i) want<int64_t>(i) = bit(4 * i) ? in<int32_t>(kA, i) : 0;
  EXPECT_CLEAN();

  run_cast<Floats, Pair, kTrait<RegLayout::ZERO, RoundMode::CAST_RINT>>();
  for (uint32_t i = 0; i < 64; ++i) want<float>(i) = bit(4 * i) ? static_cast<float>(in<int64_t>(kA, i)) : 0;
  EXPECT_CLEAN();
}

TEST_F(Casts, APairOfTypesThatTheChipLacksIsNamed) {
  run_cast<Floats, RegTensor<int8_t>, kTrait<RegLayout::ZERO>>();
  EXPECT_REPORTED("Reg::Cast cannot make float from int8_t");
}

TEST_F(Casts, ALayoutBeyondTheLaneIsRefused) {
  run_cast<Floats, RegTensor<half>, kTrait<RegLayout::TWO>>();
  EXPECT_REPORTED("needs a RegLayout from ZERO to ONE");
}

TEST_F(Casts, FusedCallsConvertOnTheWay) {
  for (const uint32_t place : {kA, kB}) fill_with_numbers<half>(place);
  for (uint32_t i = 0; i < 64; ++i) in<float>(kC, i) = 1024.5F + i;  // doubled, each lies between two halves
  run([] {
    auto a = loaded<RegTensor<half>>(kA), b = loaded<RegTensor<half>>(kB);
    Floats c = loaded<Floats>(kC), powers;
    MaskReg mask = loaded_mask();
    ExpSub<float, half, RegLayout::ONE>(powers, a, b, mask);
    MulsCast<half, float, float, RegLayout::ONE>(a, c, 2.0F, mask);
    store_whole(a);
    store_whole(powers, kOut + 256);
  });
  want_zeros(512);
  for (uint32_t i = 0; i < 64; ++i) {
    if (bit(4 * i)) want<half>(2 * i + 1) = half(2050 + 2 * i);
    if (!bit(4 * i + 2)) continue;
    const double power = std::exp(double(in<half>(kA, 2 * i + 1)) - double(in<half>(kB, 2 * i + 1)));
    want<float>(64 + i) = got<float>(64 + i);
    EXPECT_NEAR(got<float>(64 + i), power, power * 0x1p-23);
  }
  EXPECT_CLEAN();
}

}  // namespace
}  // namespace ascsim::test
