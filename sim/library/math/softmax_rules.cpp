#include "sim/library/math/softmax_rules.h"

#include <fmt/core.h>

#include "models/isa/hardware.h"
#include "sim/library/compose/compose.h"

namespace ascsim::api {
namespace {

using namespace compose;
using AscendC::SoftMaxParams;

const Constraint& kShape =
    constrain({.calls = "The SoftMax family",
               .rule = "The call has a shape, whose original extents are no larger than its padded ones",
               .breach = Breach::stop});
const Constraint& kWholeRows =
    constrain({.calls = "The SoftMax family",
               .rule = "A row is a multiple of 32 bytes, and in the NZ format of 16 elements",
               .kind = Kind::misaligned,
               .breach = Breach::stop});
const Constraint& kStatisticType =
    constrain({.calls = "The SoftMax family",
               .rule = "Sums and maxima are float, or but for SoftmaxFlashV3 of the source's type",
               .kind = Kind::unsupported,
               .breach = Breach::stop});
const Constraint& kBasicBlock =
    constrain({.calls = "SoftMax, SimpleSoftMax, SoftmaxFlash, SoftmaxFlashV2, SoftmaxGradFront",
               .rule = "With isBasicBlock, the rows number a multiple of 8, and a row has at least 256 bytes "
                       "and a multiple of 64 elements below 2048"});
const Constraint& kConstantShape =
    constrain({.calls = "SoftMax, SimpleSoftMax, SoftmaxFlashV2",
               .rule = "A shape that the SoftmaxConfig fixes is the original shape of the source"});
const Constraint& kNormalMode =
    constrain({.calls = "SoftMax", .rule = "The config's mode is SOFTMAX_NORMAL"});
const Constraint& kCompactIsNd =
    constrain({.calls = "SoftmaxFlashV2, AdjustSoftMaxRes",
               .rule = "SOFTMAX_OUTPUT_WITHOUT_BRC and a stepSizeMode other than 0 take only the ND format"});
const Constraint& kRowMaxIsCompact =
    constrain({.calls = "SoftmaxFlashV2",
               .rule = "With outReduceMax, the config's mode is SOFTMAX_OUTPUT_WITHOUT_BRC",
               .breach = Breach::stop});
const Constraint& kV3Shape = constrain({.calls = "SoftmaxFlashV3",
                                        .rule = "The source has no padding, its rows number a multiple of 8, "
                                                "and a row has a multiple of 64 elements from 512 on",
                                        .breach = Breach::stop});
const Constraint& kV3Counts = constrain({.calls = "SoftmaxFlashV3",
                                         .rule = "splitMeanCnt is 8, and in an update loopCnt is at least 1",
                                         .breach = Breach::stop});

void check_template_arguments(const Rules& call, Softmax form, SoftmaxOptions options,
                              const SoftMaxParams& shape, DType type) {
  const AscendC::SoftmaxConfig& config = options.config;
  if (form == Softmax::plain)
    call.require(kNormalMode, config.mode == AscendC::SoftmaxMode::SOFTMAX_NORMAL,
                 "its config has another mode than SOFTMAX_NORMAL");
  // A fixed shape switches isBasicBlock off, but for SimpleSoftMax it is the other way round.
  const bool reads_config = form == Softmax::flash_v2 || !isa::hardware().vector_registers;
  if (reads_config && config.oriSrcM != 0 && config.oriSrcK != 0 &&
      !(form == Softmax::simple && options.basic_block)) {
    call.require(kConstantShape, "oriSrcM of the config", config.oriSrcM, shape.oriSrcM, shape.oriSrcM);
    call.require(kConstantShape, "oriSrcK of the config", config.oriSrcK, shape.oriSrcK, shape.oriSrcK);
  } else if (options.basic_block && !is_basic_block(shape.srcM, shape.srcK, size_of(type))) {
    call.broken(kBasicBlock, fmt::format("isBasicBlock is true, but {} x {} of {} is no basic block",
                                         shape.srcM, shape.srcK, name(type)));
  }
}

}  // namespace

void check_softmax_shape(const Rules& call, DType type, const SoftMaxParams& shape, SoftmaxOptions options) {
  if (shape.srcM == 0 && shape.srcK == 0) {
    breach(kShape, fmt::format("{} was given no shape", call.api()),
           "pass a SoftMaxShapeInfo, or call SetShapeInfo on the source");
  }
  call.require(kShape, "srcM", shape.srcM, 0, isa::core().ub_bytes);
  call.require(kShape, "srcK", shape.srcK, 1, isa::core().ub_bytes);
  call.require(kShape, "oriSrcM", shape.oriSrcM, 0, shape.srcM);
  call.require(kShape, "oriSrcK", shape.oriSrcK, 1, shape.srcK);
  call.require(kCompactIsNd, !options.fractal || !options.compact,
               "it takes one element for each row, but the format is NZ");
  const std::uint64_t unit = options.fractal ? kStrip : per_block(type);
  if (shape.srcK % unit == 0) return;
  call.broken(kWholeRows,
              fmt::format("srcK is {}, but it must be a multiple of {} for {}", shape.srcK, unit,
                          options.fractal ? "NZ" : name(type)),
              fmt::format("pad the rows to {} elements, and give their true length as oriSrcK",
                          round_up(shape.srcK, unit)));
}

void check_softmax(const Rules& call, Softmax form, SoftmaxOptions options, const SoftMaxParams& params,
                   const SoftmaxTensors& tensors) {
  const DType data = tensors.src.type;
  for (const DType type : {tensors.sum.type, tensors.in_sum.type}) {
    if (type == DType::none || type == DType::f32 || (type == data && form != Softmax::flash_v3)) continue;
    breach(kStatisticType,
           fmt::format("{} on {} cannot keep its sums and maxima in {}", call.api(), name(data), name(type)),
           "keep them in float");
  }
  check_softmax_shape(call, data, params, options);
  check_template_arguments(call, form, options, params, data);
  call.require(kRowMaxIsCompact, tensors.row_max.type == DType::none || options.compact,
               "with outReduceMax it writes nothing in the mode SOFTMAX_NORMAL");
  if (form != Softmax::flash_v3) return;
  call.require(kV3Counts, "splitMeanCnt", params.splitMeanCnt, 8, 8);
  call.require(kV3Counts, "loopCnt", params.loopCnt, options.update ? 1 : 0, UINT32_MAX);
  call.require(kV3Shape, "oriSrcM", params.oriSrcM, params.srcM, params.srcM);
  call.require(kV3Shape, "oriSrcK", params.oriSrcK, params.srcK, params.srcK);
  call.require(kV3Shape, "srcK", params.srcK, 512, UINT32_MAX);
  call.require_multiple(kV3Shape, "srcK", params.srcK, 64);
  call.require_multiple(kV3Shape, "srcM", params.srcM, 8);
}

}  // namespace ascsim::api
