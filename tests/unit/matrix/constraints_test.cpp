// The documented constraints of the high-level calls on matrices.
#include "tests/unit/math/rule_table.h"

namespace ascsim::test {
namespace {

using namespace AscendC;
using Pattern::Reduce::AR;
using i8 = std::int8_t;
using u8 = std::uint8_t;
using u32 = std::uint32_t;
using enum QuantizePolicy;

constexpr Arch kNew = Arch::dav_3510;
constexpr u32 kRows[] = {4, 32};
constexpr u32 kRagged[] = {4, 5};
constexpr PhiloxKey kKey{};
constexpr PhiloxCounter kCounter{};
u32 most, least;

// clang-format off
template <bool bad> using HalfIf = std::conditional_t<bad, half, float>;
template <bool in_place> constexpr WelfordUpdateConfig kWelford{in_place};
template <int rows, ReducePattern pattern = ReducePattern::AR> constexpr NormalizeConfig kNormalize{pattern, rows};
template <QuantizePolicy policy, bool offset = false> constexpr QuantizeConfig kQuantize{policy, offset};
template <QuantizePolicy policy, bool offset = false> constexpr DequantizeConfig kDequantize{policy, offset};
template <QuantizePolicy policy> constexpr QuantizePolicy kPolicy = policy;
template <u32 count> constexpr AscendQuantConfig kCounts{count, 0, 32, 0};
template <TopKOrder order> constexpr TopKConfig kOrder{TopKAlgo::MERGE_SORT, order};
constexpr SortConfig kMerge{SortType::MERGE_SORT};
constexpr TransDataConfig kToPacked{DataFormat::NCDHW, DataFormat::NDC1HWC0};

template <class Tiling>
Tiling rows(u32 count, u32 length) {
  Tiling tiling;
  tiling.bLength = 1;
  tiling.sLength = count;
  tiling.hLength = tiling.originalHLength = length;
  return tiling;
}

template <class T = float, bool reuse = false>
void layer_norm(u32 y, u32 mean, u32 length = 16) {
  LayerNorm<T, reuse>(slot<T>(y), slot<T>(mean), slot<T>(3), slot<T>(1), slot<T>(4), slot<T>(5), 1, rows<LayerNormTiling>(2, length));
}

template <bool reuse = false, bool basic = false>
void deep_norm(u32 y, u32 count, u32 length) {
  DeepNorm<float, reuse, basic>(slot(y), slot(2), slot(3), slot(1), slot(4), slot(5), slot(6), 1, 1, rows<DeepNormTiling>(count, length));
}

template <const NormalizeConfig& config = NLCFG_NORM>
void normalize(u32 y, u32 count = 2) {
  Normalize<float, float, false, config>(slot(y), slot(2), slot(3), slot(4), slot(1), slot(5), slot(6), 1, {count, 8, 8});
}

void group_norm(float gamma, u32 groups = 2) {
  GroupNormTiling tiling;
  GetGroupNormNDTilingInfo(ge::Shape({1, 4, 2, 4}), 0, 4, false, groups, tiling);
  Duplicate(slot(4), gamma, 8);
  GroupNorm(slot(0), slot(2), slot(3), slot(1), slot(4), slot(5), 1, tiling);
}

void finalize(u32 mean, WelfordFinalizePara para) { WelfordFinalize(slot(mean), slot(1), slot(2), slot(3), para); }

template <bool finish = false, TopKMode mode = TopKMode::TOPK_NORMAL, const TopKConfig& config = defaultTopKConfig>
void top_k(int k, TopKInfo info, u32 dst = 0, TPosition position = TPosition::VECCALC) {
  TopK<float, false, finish, false, mode, config>(slot(dst), slot<int>(2), slot(1), slot<int>(3), slot<bool>(4), LocalTensor<u8>(position, 5 * kSlotBytes, kSlotBytes), k, {}, info);
}

void select(u32 columns, u32 mask_columns, u32 more = 0) {
  Select(slot(0), slot(1, 2 * columns + more), 1.0F, slot<u8>(2, 2 * mask_columns), slot<u8>(3), {2, columns, mask_columns});
}

void pad(u32 height, u32 width, u32 original, PadParams params) { Pad(slot(0), slot(1), params, PadTiling{height, width, original}); }

void transpose(u32 kind, const ge::Shape& shape, u32 dst = 0) {
  ConfusionTransposeTiling tiling;
  GetTransposeTilingInfo(shape, 0, 4, kind, tiling);
  Transpose(slot(dst), slot(1), static_cast<TransposeType>(kind), tiling);
}

template <class Packed>
void trans_data(const Packed& packed) {
  const auto plain = MakeLayout(MakeShape(1, 16, 1, 4, 4), MakeStride());
  const auto other = MakeLayout(packed, MakeStride());
  TransData<kToPacked>(slot<half>(0), slot<half>(1), TransDataParams<decltype(plain), decltype(other)>{plain, other});
}

const RuleCase kNormalisation[] = {
  {"overlap: LayerNorm: outputMean", [](bool bad) { layer_norm(1, bad ? 4 : 2); }},
  {"overlap: LayerNorm: output", [](bool bad) { layer_norm(bad ? 5 : 1, 2); }},
  {"bad-argument: LayerNorm: the length of a row is 12", [](bool bad) { layer_norm(0, 2, bad ? 12 : 8); }},
  {"bad-argument: LayerNorm: isReuseSource", ASCSIM_EITHER_WAY(layer_norm<HalfIf<kBad>, true>(0, 2))},
  {"overlap: LayerNorm: output", [](bool bad) { LayerNorm(slot(bad), slot(2), slot(3), slot(1), slot(4), slot(5), 1, {2, 8, 8}, {2, 8}); }},
  {"bad-argument: LayerNorm: aLength is 3", [](bool bad) { LayerNorm(slot(0), slot(2), slot(3), slot(1), slot(4), slot(5), 1, {bad ? 3U : 1U, 8, 8}, {2, 8}); }},
  {"bad-argument: GetLayerNormMaxMinTmpSize", [](bool bad) { GetLayerNormMaxMinTmpSize(ge::Shape({2, 8}), 4, false, true, bad, most, least); }},
  {"overlap: Normalize: output", [](bool bad) { normalize(bad); }},
  {"bad-argument: Normalize: the pattern", ASCSIM_EITHER_WAY(normalize<kNormalize<-1, kBad ? ReducePattern::RA : ReducePattern::AR>>(0))},
  {"unsupported: Normalize with an aLength of 1", ASCSIM_EITHER_WAY(normalize<kNormalize<kBad ? 1 : -1>>(0, 1))},
  {"overlap: DeepNorm: output", ASCSIM_EITHER_WAY(deep_norm<!kBad>(1, 2, 8))},
  {"bad-argument: DeepNorm: H is 2048", [](bool bad) { deep_norm(0, 1, bad ? 2048 : 2040); }},
  {"bad-argument: DeepNorm: isBasicBlock", [](bool bad) { deep_norm<false, true>(0, bad ? 4 : 8, 64); }},
  {"bad-argument: RmsNorm: isBasicBlock", [](bool bad) { RmsNorm<float, true>(slot(1), slot(1), slot(2), 1, rows<RmsNormTiling>(8, bad ? 72 : 64)); }},
  {"overlap: RmsNorm: dst", [](bool bad) { RmsNorm(slot(bad ? 2 : 1), slot(1), slot(2), 1, rows<RmsNormTiling>(2, 8)); }},
  {"bad-argument: GetRmsNormTilingInfo", [](bool bad) { RmsNormTiling tiling; GetRmsNormTilingInfo(ge::Shape({1, 2, 8}), ge::Shape({1, bad ? 1 : 2, 7}), 4096, 4, tiling); }},
  {"bad-argument: BatchNorm: isBasicBlock", [](bool bad) { BatchNorm<float, false, true>(slot(0), slot(2), slot(3), slot(1), slot(4), slot(5), 1, BatchNormTiling{bad ? 6U : 8U, 64}); }},
  {"non-portable: GroupNorm: element 0 of gamma is 101", [](bool bad) { group_norm(bad ? 101 : 100); }},
  {"bad-argument: GroupNorm: groupNum", [](bool bad) { group_norm(1, bad ? 3 : 4); }},
  {"bad-argument: LayerNormGrad: the format", [](bool bad) { LayerNormGrad(slot(0), slot(1), slot(2), slot(3), slot(4), slot(5), slot(6), 1, rows<LayerNormGradTiling>(2, 8), {bad ? DataFormat::NZ : DataFormat::ND}); }},
  {"non-portable: WelfordUpdate: outputMean", ASCSIM_EITHER_WAY(WelfordUpdate<float, float, false, kWelford<!kBad>>(slot(0), slot(1), slot(0), slot(1), slot(2), {1, 8, 8, 1}))},
  {"overlap: WelfordUpdate: outputMean", [](bool bad) { WelfordUpdate(slot(bad ? 4 : 0), slot(1), slot(2), slot(3), slot(4), {1, 8, 8, 1}); }},
  {"bad-argument: WelfordUpdate: rnLength is 2", [](bool bad) { WelfordUpdate(slot(0), slot(1), slot(2), slot(3), slot(4), {bad ? 2U : 1U, 8, 8, 1}); }},
  {"overlap: WelfordFinalize: outputMean", [](bool bad) { finalize(bad ? 2 : 0, {1, 8, 1, 8, 0, 0, 1, 1}); }},
  {"bad-argument: WelfordFinalize: headCountLength + tailCountLength is 7", [](bool bad) { finalize(0, {1, 8, 1, bad ? 7U : 8U, 0, 0, 1, 1}); }},
  {"bad-argument: WelfordFinalize: tailCount is 0", [](bool bad) { finalize(0, {1, 8, 2, 4, bad ? 0U : 1U, 4, 1, 1}); }},
};

const RuleCase kReductions[] = {
  {"overlap: ReduceSum: sharedTmpBuffer", [](bool bad) { ReduceSum<float, AR, true>(slot(0), slot(1), slot<u8>(bad ? 1 : 2), kRows, true); }},
  {"non-portable: ReduceMax: srcInnerPad", [](bool bad) { ReduceMax<float, AR>(slot(0), slot(1), kRows, !bad); }},
  {"unsupported: ReduceMax with srcInnerPad false", [](bool bad) { ReduceMax<float, AR>(slot(0), slot(1), kRagged, !bad); }},
  {"non-portable: ReduceProd: srcInnerPad", [](bool bad) { (bad ? ReduceProd<float, AR>(slot(0), slot(1), kRows, false) : ReduceMin<float, AR>(slot(0), slot(1), kRows, false)); }, kNew},
  {"non-portable: ReduceAll: element 37 of src is 2", [](bool bad) { slot<u8>(1).SetValue(37, bad ? 2 : 1); ReduceAll<u8, AR>(slot<u8>(0), slot<u8>(1), kRows, true); }},
  {"bad-argument: Sum: inner is 16", [](bool bad) { Sum(slot(0), slot(1), {2, 16, bad ? 8U : 9U}); }},
  {"bad-argument: Mean: n is 17", [](bool bad) { Mean(slot(0), slot(1), {2, 16, bad ? 17U : 16U}); }},
  {"bad-argument: Sum: reduceDim is 0", ASCSIM_EITHER_WAY(Sum<float, kBad ? 0 : -1>(slot(0), slot(1), {2, 8, 8}))},
  {"unsupported: Mean: accType", ASCSIM_EITHER_WAY(Mean<float, HalfIf<kBad>>(slot(0), slot(1), {2, 8, 8}))},
};

const RuleCase kRanking[] = {
  {"non-portable: Concat: repeatTime is 256", [](bool bad) { LocalTensor<float> joined; Concat(joined, slot(1), slot(2), bad ? 256 : 255); }},
  {"bad-argument: MrgSort: repeatTime is 0", [](bool bad) { const std::uint16_t counts[] = {8, 8, 0, 0}; u32 taken[4]; MrgSort(slot(0), {slot(1), slot(2), slot(3), slot(4)}, counts, taken, 3, bad ? 0 : 1); }},
  {"out-of-bounds: Sort: MERGE_SORT needs 256 bytes", [](bool bad) { Sort<float, false, kMerge>(slot(0, bad ? 32 : 64), slot(1), 32); }, kNew},
  {"bad-argument: Sort: calCount is 40", [](bool bad) { Sort<float, false, kMerge>(slot(0), slot(1), bad ? 40 : 64); }, kNew},
  {"bad-argument: GetSortMaxMinTmpSize", [](bool bad) { GetSortMaxMinTmpSize(ge::Shape({32}), ge::DT_FLOAT, ge::DT_UINT32, false, {SortType::RADIX_SORT, false, true, !bad}, most, least); }},
  {"overlap: TopK: dstValue", [](bool bad) { top_k(4, {1, 32, 32}, bad); }},
  {"bad-argument: TopK: k is 9", [](bool bad) { top_k(bad ? 9 : 8, {1, 32, 8}); }},
  {"bad-argument: TopK: inner is 64", [](bool bad) { top_k(4, {1, 64, bad ? 32 : 33}); }},
  {"bad-argument: TopK: isHasfinish", ASCSIM_EITHER_WAY(top_k<kBad, TopKMode::TOPK_NSMALL>(4, {2, 32, 32}))},
  {"unsupported: TopK with a TopKOrder", ASCSIM_EITHER_WAY(top_k<false, TopKMode::TOPK_NORMAL, kOrder<kBad ? TopKOrder::LARGEST : TopKOrder::UNSET>>(4, {1, 32, 32}))},
  {"bad-argument: TopK: the position", [](bool bad) { top_k(4, {1, 32, 32}, 0, bad ? TPosition::VECIN : TPosition::VECCALC); }},
};

const RuleCase kOthers[] = {
  {"bad-argument: DropOut: keepProb is 0", [](bool bad) { DropOut(slot(0), slot(0), slot<u8>(2), bad ? 0.0F : 0.1F, {2, 32, 32}); }},
  {"bad-argument: DropOut: keepProb is 1", [](bool bad) { DropOut(slot(0), slot(0), slot<u8>(2), bad ? 1.0F : 0.9F, {2, 32, 32}); }},
  {"bad-argument: DropOut: the part of a row", [](bool bad) { DropOut<float, false, 4>(slot(0), slot(1), slot<u8>(2), 0.5F, {2, bad ? 24U : 32U, 32}); }},
  {"bad-argument: Select: maskLastAxis is 16", [](bool bad) { select(16, bad ? 16 : 32); }},
  {"non-portable: Select: the size of the source is 72", [](bool bad) { select(32, 32, bad ? 8 : 0); }},
  {"bad-argument: Arange: diffValue is -1", [](bool bad) { Arange(slot<int>(0), 9, bad ? -1 : 0, 8); }},
  {"bad-argument: Arange: count is 0", [](bool bad) { Arange(slot(0), 0, 1, bad ? 0 : 1); }},
  {"bad-argument: PhiloxRandom: column is 6", [](bool bad) { bad ? PhiloxRandom(slot(0), kKey, kCounter, {8, 1, 6}) : PhiloxRandom(slot(0), kKey, kCounter, 6); }, kNew},
  {"bad-argument: PhiloxRandom: Rounds", ASCSIM_EITHER_WAY(PhiloxRandom<kBad ? 8 : 10>(slot(0), kKey, kCounter, 8)), kNew},
  {"bad-argument: Pad: the size of the source is 42", [](bool bad) { pad(bad ? 7 : 8, 6, 6, {1, 1}); }},
  {"bad-argument: Pad: leftPad + rightPad is 3", [](bool bad) { pad(8, 6, 6, {1, std::uint16_t(bad ? 2 : 1)}); }},
  {"bad-argument: Pad: leftPad for rows", [](bool bad) { pad(8, 8, 6, {bad, 1}); }},
  {"bad-argument: UnPad: rightPad is 0", [](bool bad) { UnPad(slot(0), slot(1), {0, !bad}, UnPadTiling{8, 8}); }},
  {"unsupported: GetTransposeTilingInfo", [](bool bad) { transpose(bad ? 8 : 7, ge::Shape({16, 16})); }},
  {"bad-argument: GetTransposeTilingInfo: the rank", [](bool bad) { transpose(bad ? 14 : 13, ge::Shape({16, 16})); }, kNew},
  {"unsupported: Transpose with this", [](bool bad) { transpose(bad ? 13 : 7, ge::Shape({16, 16})); }},
  {"bad-argument: Transpose: H is 8", [](bool bad) { transpose(7, ge::Shape({bad ? 8 : 16, 16})); }},
  {"overlap: Transpose: dst", [](bool bad) { transpose(7, ge::Shape({16, 16}), bad); }},
  {"bad-argument: TransData: the rank of dstLayout is 5", [](bool bad) { bad ? trans_data(MakeShape(1, 1, 4, 4, 16)) : trans_data(MakeShape(1, 1, 1, 4, 4, 16)); }},
};

const RuleCase kQuantisation[] = {
  {"bad-argument: AscendQuant: the number of elements is 48", [](bool bad) { AscendQuant(slot<i8>(1), slot(1), 1.0F, 0.0F, bad ? 48 : 64); }},
  {"bad-argument: AscendQuant: scale is 70000", [](bool bad) { AscendQuant(slot<i8>(0), slot(1), bad ? 70000.0F : 65504.0F, 0.0F, 64); }},
  {"bad-argument: AscendQuant: offsetCount is 64", [](bool bad) { AscendQuant(slot<i8>(0), slot(1), slot(2), slot(3), 32, bad ? 64 : 32, 64); }},
  {"bad-argument: AscendQuant: the config's calcCount is 48", ASCSIM_EITHER_WAY(AscendQuant<float, false, kCounts<kBad ? 48 : 64>>(slot<i8>(0), slot(1), slot(2), 0.0F, 32, 64))},
  {"bad-argument: AscendQuant: it does not take", ASCSIM_EITHER_WAY(AscendQuant<i8, float, float, false, ASCEND_QUANT_DEFAULT_CFG, kPolicy<kBad ? PER_CHANNEL : PER_TOKEN>>(slot<i8>(0), slot(1), slot(2), 0.0F, {2, 32, 64})), kNew},
  {"bad-argument: AscendQuant: calCount is 80", [](bool bad) { AscendQuant<i8, float, float, false, ASCEND_QUANT_DEFAULT_CFG, kPolicy<PER_TOKEN>>(slot<i8>(0), slot(1), slot(2), 0.0F, {3, 32, bad ? 80U : 96U}); }, kNew},
  {"overlap: AscendDequant: dst", [](bool bad) { AscendDequant(slot(bad), slot<int>(1), slot(2), {2, 8, 8}); }},
  {"bad-argument: AscendDequant: calCount is 9", [](bool bad) { AscendDequant(slot(0), slot<int>(1), slot(2), {2, 8, bad ? 9U : 7U}); }},
  {"bad-argument: AscendAntiQuant: k is 16", [](bool bad) { AscendAntiQuant<i8, half, true>(slot<half>(0), slot<i8>(1, 64), half(1), bad ? 16 : 32); }},
  {"overlap: Quantize: dst", [](bool bad) { Quantize<kQuantize<PER_TENSOR>>(slot<i8>(bad), slot(1), 1.0F, 0.0F, {2, 32}); }, kNew},
  {"bad-argument: Quantize: n is 16", [](bool bad) { Quantize<kQuantize<PER_TENSOR>>(slot<i8>(0), slot(1), 1.0F, 0.0F, {2, bad ? 16U : 32U}); }, kNew},
  {"bad-argument: Quantize: with this policy", ASCSIM_EITHER_WAY(Quantize<kQuantize<kBad ? PER_TOKEN : PER_TENSOR>>(slot<i8>(0), slot(1), 1.0F, 0.0F, {2, 32})), kNew},
  {"unsupported: Quantize: the scale cannot be half", ASCSIM_EITHER_WAY(Quantize<kQuantize<PER_TOKEN>>(slot<i8>(0), slot(1), slot<HalfIf<kBad>>(2), 0.0F, {2, 32})), kNew},
  {"bad-argument: Quantize: groupSize is 48", [](bool bad) { Quantize<kQuantize<PER_GROUP>>(slot<i8>(0), slot(1), slot(2), 0.0F, {2, 96, bad ? 48U : 32U}); }, kNew},
  {"bad-argument: Quantize: the policy of 4-bit", ASCSIM_EITHER_WAY(Quantize<kQuantize<kBad ? PER_TOKEN : PER_GROUP>>(slot<fp4x2_e2m1_t>(0), slot<half>(1), slot(2), 0.0F, {2, 64, 32})), kNew},
  {"bad-argument: Quantize: hasOffset", ASCSIM_EITHER_WAY(Quantize<kQuantize<PER_GROUP, kBad>>(slot<fp4x2_e2m1_t>(0), slot<half>(1), slot(2), 0.0F, {2, 64, 32})), kNew},
  {"bad-argument: Dequantize: hasOffset", ASCSIM_EITHER_WAY(Dequantize<kDequantize<PER_TENSOR, kBad>>(slot(0), slot<int>(1), 1.0F, 0.0F, {2, 8})), kNew},
  {"bad-argument: AntiQuantize: with this policy the offset", ASCSIM_EITHER_WAY(AntiQuantize<kDequantize<PER_TOKEN, kBad>>(slot(0), slot<i8>(1), slot(2), 0.0F, {2, 32})), kNew},
  {"bad-argument: GetAntiQuantizeMaxMinTmpSize", [](bool bad) { GetAntiQuantizeMaxMinTmpSize(ge::Shape({2, 32}), ge::Shape({1}), bad, ge::DT_INT8, ge::DT_FLOAT16, most, least); }},
};
// clang-format on

TEST(Constraints, OfNormalisationsAreChecked) { check_rules(kNormalisation); }
TEST(Constraints, OfReductionsAreChecked) { check_rules(kReductions); }
TEST(Constraints, OfSortAndTopKAreChecked) { check_rules(kRanking); }
TEST(Constraints, OfFiltersSequencesAndLayoutsAreChecked) { check_rules(kOthers); }
TEST(Constraints, OfQuantisationAreChecked) { check_rules(kQuantisation); }

}  // namespace
}  // namespace ascsim::test
