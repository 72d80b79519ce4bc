// Welford's running mean and variance: one for each lane, and their combination at the end.
#include "ascsim/api/normalization.h"
#include "sim/library/matrix/shapes.h"
#include "tiling/tensor_tiling.h"

namespace ascsim::api {
namespace {

using namespace matrix;

const isa::Definition& kUpdate =
    composed("WelfordUpdate", "adds a sample to each lane's mean and variance", kHalfAndFloat, kWideFloats);
const isa::Definition& kFinalize =
    composed("WelfordFinalize", "combines the lanes' means and variances", {f32}, {f32});

const Constraint& kFloatMeans = constrain({.calls = "WelfordUpdate",
                                           .rule = "The means and variances are float",
                                           .kind = Kind::unsupported,
                                           .breach = Breach::stop});
const Constraint& kLengths = constrain({.calls = "WelfordUpdate, WelfordFinalize",
                                        .rule = "abLength is a positive multiple of 32 bytes; in an update, "
                                                "rnLength is 1 and abComputeLength is 1 to abLength",
                                        .breach = Breach::stop});
const Constraint& kCorrection = constrain({.calls = "WelfordFinalize",
                                           .rule = "isCorrection is false",
                                           .kind = Kind::unsupported,
                                           .breach = Breach::stop,
                                           .only_on = Arch::dav_2201});
const Constraint& kHeadAndTail =
    constrain({.calls = "WelfordFinalize",
               .rule = "Without counts, headCountLength and tailCountLength add up to abLength",
               .breach = Breach::stop});
const Constraint& kNoEmptyTail = constrain({.calls = "WelfordFinalize",
                                            .rule = "If tailCount is 0, so is tailCountLength",
                                            .only_on = Arch::dav_2201});
const Constraint& kApart = constrain(
    {.calls = "WelfordUpdate, WelfordFinalize",
     .rule = "No output overlaps an input, but for an update's mean or variance on its own earlier value",
     .kind = Kind::overlap,
     .breach = Breach::stop});
const Constraint& kNotInPlace =
    constrain({.calls = "WelfordUpdate",
               .rule = "Without isInplace, the new mean and variance do not take the place of the old",
               .kind = Kind::non_portable,
               .breach = Breach::warning});

struct UpdateRoom {
  Count count;
  Tile before{}, after{}, wide{};

  Passes passes() {
    return {count, per_repeat(f32), [this](Arena& arena, Count lanes) {
              for (Tile* vector : {&before, &after, &wide}) *vector = arena.take(f32, lanes);
            }};
  }
};

struct FinalRoom {
  Count count;
  Tile weights{}, terms{}, mean{};

  Passes passes() {
    return {1, 1, [this](Arena& arena, Count) {
              weights = arena.take(f32, count);
              terms = arena.take(f32, count);
              mean = arena.take(u8, kVectorBytes);
            }};
  }
};

}  // namespace

void welford_update(const WelfordOperands& operands, Typed x, const AscendC::WelfordUpdateParam& para,
                    bool keep_rest) {
  Call call(kUpdate, x.type, operands.scratch);
  call.require_type(kFloatMeans, "the mean", operands.mean.type, {f32});
  call.require(kLengths, "rnLength", para.rnLength, 1, 1);
  call.require_multiple(kLengths, "abLength", para.abLength, per_block(x.type));
  call.require(kLengths, "abComputeLength", para.abComputeLength, 1, para.abLength);
  const Count length = keep_rest ? para.abLength : para.abComputeLength;
  const Tile new_means = call.output("outputMean", operands.new_mean, length);
  const Tile new_variances = call.output("outputVariance", operands.new_variance, length);
  const Tile means = call.input("inputMean", operands.mean, length);
  const Tile variances = call.input("inputVariance", operands.variance, length);
  const Tile xs = call.input("inputX", x, para.abComputeLength);
  const auto keep_apart = [&](const char* name, const Tile& output, const Tile& earlier) {
    call.forbid_overlap(kApart, name, output, "inputMean", means, &earlier == &means);
    call.forbid_overlap(kApart, name, output, "inputVariance", variances, &earlier == &variances);
    call.forbid_overlap(kApart, name, output, "inputX", xs);
    if (!keep_rest) call.forbid_overlap(kNotInPlace, name, output, "its input", earlier);
  };
  keep_apart("outputMean", new_means, means);
  keep_apart("outputVariance", new_variances, variances);
  call.keep_scratch_apart();
  UpdateRoom room{xs.columns};
  const Count part = call.plan(room.passes());
  if (length > xs.columns) {
    const Count from = xs.columns - xs.columns % per_block(f32);
    copy(new_means.slice(from, length - from), means.slice(from, length - from));
    copy(new_variances.slice(from, length - from), variances.slice(from, length - from));
  }
  in_parts(xs.columns, part, [&](Count first, Count count) {
    const Tile sample = converted(room.wide, xs.slice(first, count));
    const Tile before = room.before.slice(0, count);
    const Tile after = room.after.slice(0, count);
    const Tile new_mean = new_means.slice(first, count);
    sub(before, sample, means.slice(first, count));
    mul(after, before, para.nRec);
    add(new_mean, means.slice(first, count), after);
    sub(after, sample, new_mean);
    mul(after, after, before);
    add(new_variances.slice(first, count), variances.slice(first, count), after);
  });
}

void welford_finalize(const WelfordOperands& operands, Typed counts, const AscendC::WelfordFinalizePara& para,
                      bool corrected) {
  Call call(kFinalize, f32, operands.scratch);
  if (corrected) call.require_extended(kCorrection, "isCorrection");
  call.require(kLengths, "abLength", para.abLength, 1, INT32_MAX);
  call.require_multiple(kLengths, "abLength", para.abLength, per_block(f32));
  const Tile mean = call.output("outputMean", operands.new_mean, 1);
  const Tile variance = call.output("outputVariance", operands.new_variance, 1);
  const Tile means = call.input("inputMean", operands.mean, para.abLength);
  const Tile variances = call.input("inputVariance", operands.variance, para.abLength);
  const Tile samples = call.input("counts", counts, para.abLength);
  call.keep_apart(kApart);
  call.keep_scratch_apart();
  if (!present(samples)) {
    call.require(kHeadAndTail, "headCountLength + tailCountLength",
                 std::int64_t{para.headCountLength} + para.tailCountLength, para.abLength, para.abLength);
    call.require(kNoEmptyTail, para.tailCount != 0 || para.tailCountLength == 0,
                 "tailCount is 0, but tailCountLength is not");
  }
  FinalRoom room{para.abLength};
  call.plan(room.passes());
  const Tile& terms = room.terms;
  const bool equal_counts = !present(samples) && (para.tailCount == 0 || para.tailCountLength == 0);
  if (present(samples)) {
    cast(room.weights, samples);
  } else if (equal_counts) {
    fill(room.weights, para.rnLength);
  } else {
    fill(room.weights, para.tailCount);
    fill(room.weights.slice(0, para.headCountLength), para.headCount);
  }
  mul(terms, means, equal_counts ? para.abRec : para.rRec);
  if (!equal_counts) mul(terms, terms, room.weights);
  reduce_rows(Reduction::sum, mean, terms, terms);
  sub(terms, means, spread(room.mean, mean));
  mul(terms, terms, terms);
  mul(terms, terms, room.weights);
  add(terms, terms, variances);
  mul(terms, terms, corrected ? para.rRecWithCorrection : para.rRec);
  reduce_rows(Reduction::sum, variance, terms, terms);
}

}  // namespace ascsim::api

void AscendC::GetWelfordUpdateMaxMinTmpSize(const ge::Shape& shape, std::uint32_t, std::uint32_t, bool, bool,
                                            std::uint32_t& most, std::uint32_t& least) {
  ascsim::api::UpdateRoom{ascsim::matrix::extents("GetWelfordUpdateMaxMinTmpSize", shape).back()}
      .passes()
      .sizes(most, least);
}

void AscendC::GetWelfordFinalizeMaxMinTmpSize(const ge::Shape& shape, std::uint32_t, bool,
                                              std::uint32_t& most, std::uint32_t& least) {
  ascsim::api::FinalRoom{ascsim::matrix::extents("GetWelfordFinalizeMaxMinTmpSize", shape).back()}
      .passes()
      .sizes(most, least);
}
