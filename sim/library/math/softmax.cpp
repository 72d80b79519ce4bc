// The SoftMax family, in the documented steps. It works in float on as many rows at once as scratch space
// allows. A row's maximum, sum or mean is held as a block of equal floats, which strides then repeat along
// the row.
#include "ascsim/api/softmax.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>

#include "models/isa/fault.h"
#include "models/isa/instruction.h"
#include "sim/library/compose/call.h"
#include "sim/library/compose/input_range.h"
#include "sim/library/math/softmax_budget.h"
#include "sim/library/math/softmax_rules.h"

namespace ascsim::api {
namespace {

using namespace compose;
using enum DType;
using AscendC::SoftMaxParams;

constexpr std::uint64_t kBlock = per_block(f32);
constexpr std::uint64_t kRepeat = per_repeat(f32);

const Constraint& kLogApart = constrain({.calls = "LogSoftMax",
                                         .rule = "dst does not overlap src",
                                         .kind = Kind::overlap,
                                         .breach = Breach::stop});
const Constraint& kStatisticsApart = constrain({.calls = "The SoftMax family",
                                                .rule = "Sums, maxima and means overlap neither src nor dst",
                                                .kind = Kind::overlap,
                                                .breach = Breach::stop});
const InputRange kLogRange{constrain({.calls = "LogSoftMax",
                                      .rule = "Inputs lie in [-2147483647, 2147483647]",
                                      .kind = Kind::non_portable,
                                      .breach = Breach::warning}),
                           [](float x) { return std::abs(x) <= 0x1p31F; }};

const isa::Definition* define(const char* api, const char* summary, TypeSet types = {f16, f32}) {
  return &composed(api, summary, types, types);
}

// In the order of `Softmax`.
const isa::Definition* const kForms[] = {
    define("SoftMax", "the softmax of each row, with its sum and maximum"),
    define("SimpleSoftMax", "the softmax of each row, from a given sum and maximum"),
    define("LogSoftMax", "the logarithm to base 10 of SoftMax"),
    define("SoftmaxFlash", "SoftMax, updating a running sum and maximum"),
    define("SoftmaxFlashV2", "e^(x - max), updating a running sum and maximum"),
    define("SoftmaxFlashV3", "SoftmaxFlashV2, shifted by a running mean", {f16}),
    define("SoftmaxGrad", "(grad - sum(grad * src)) * src for each row"),
    define("SoftmaxGradFront", "sum(grad * src) for each row")};
const isa::Definition& kAdjust =
    *define("AdjustSoftMaxRes", "fills the rows whose maximum has a given value");

bool is_gradient(Softmax form) { return form == Softmax::grad || form == Softmax::grad_front; }

/// The strip of an NZ matrix that starts at `column`.
Tile strip_of(const Tile& matrix, std::uint64_t column) {
  return matrix.slice(column * matrix.rows, 0).shaped(matrix.rows, kStrip);
}

class Rows {
 public:
  Rows(Softmax form, SoftmaxOptions options, const SoftMaxParams& params, const SoftmaxTensors& tensors,
       const LocalView* scratch)
      : call_(kForms[static_cast<int>(form)]->api, scratch), form_(form), options_(options), params_(params) {
    src_ = call_.input("src", matrix(tensors.src));
    if (is_gradient(form)) grad_ = call_.input("grad", matrix(tensors.grad));
    dst_ = call_.output("dst",
                        is_gradient(form) && options.update ? statistic(tensors.dst) : matrix(tensors.dst));
    if (form == Softmax::log) call_.forbid_overlap(kLogApart, "dst", dst_, "src", src_);
    call_.forbid_overlap(kNotShifted, "dst", dst_, "src", src_, true);
    call_.forbid_overlap(kNotShifted, "dst", dst_, "grad", grad_, true);
    sum_ = declare("sum", Mode::write, tensors.sum);
    max_ = declare("max", Mode::write, tensors.max);
    mean_ = declare("mean", Mode::write, tensors.mean);
    if (!options.update && form != Softmax::simple) return;
    in_sum_ = declare("inSum", Mode::read, tensors.in_sum);
    in_max_ = declare("inMax", Mode::read, tensors.in_max);
    in_mean_ = declare("inMean", Mode::read, tensors.in_mean);
    exp_max_ = declare("expMax", Mode::write, tensors.exp_max);
    row_max_ = declare("outReduceMax", Mode::write, tensors.row_max);
  }

  void run() {
    call_.keep_scratch_apart();
    if (form_ == Softmax::log) {
      const Tile counted =
          options_.fractal ? src_ : src_.row_range(0, params_.oriSrcM).slice(0, params_.oriSrcK);
      check_values(kLogRange, call_.api(), "src", counted);
    }
    const SoftmaxBudget budget(form_, options_, params_.srcK, is_staged(), size_of(src_.type));
    const std::uint64_t at_once =
        call_.fit(src_.rows, budget.per_row, std::min(budget.granule, src_.rows), budget.fixed);
    for (first_ = 0; first_ < src_.rows; first_ += at_once) {
      const Call::Frame frame(call_);
      rows_ = std::min(at_once, src_.rows - first_);
      values_ = call_.take(f32, rows_);
      fold_ = call_.take(f32, budget.fold_columns, rows_);
      is_gradient(form_) ? gradient() : forward();
    }
  }

 private:
  Tile matrix(const isa::Argument& tensor) const {
    return Tile{tensor.type, tensor.strided.place}.shaped(params_.srcM, params_.srcK);
  }

  Tile statistic(const isa::Argument& tensor) const {
    if (tensor.kind == isa::Argument::Kind::none) return {};
    const Tile vector{tensor.type, tensor.strided.place, params_.srcM};
    return options_.compact ? vector : vector.shaped(params_.srcM, per_block(tensor.type));
  }

  Tile declare(const char* name, Mode mode, const isa::Argument& tensor) {
    const Tile tile =
        mode == Mode::read ? call_.input(name, statistic(tensor)) : call_.output(name, statistic(tensor));
    call_.forbid_overlap(kStatisticsApart, name, tile, "src", src_);
    call_.forbid_overlap(kStatisticsApart, name, tile, "dst", dst_);
    return tile;
  }

  bool is_staged() const { return src_.type != f32 || options_.fractal; }
  Tile new_rows() { return call_.take(f32, params_.srcK, rows_); }
  Tile new_blocks() { return call_.take(f32, kBlock, rows_); }

  /// This pass's rows of a matrix, as floats.
  Tile load_rows(const Tile& matrix) {
    if (!is_staged()) return matrix.row_range(first_, rows_);
    const Tile rows = new_rows();
    if (!options_.fractal) cast(rows, matrix.row_range(first_, rows_));
    for (std::uint64_t column = 0; options_.fractal && column < matrix.columns; column += kStrip)
      cast(rows.slice(column, kStrip), strip_of(matrix, column).row_range(first_, rows_));
    return rows;
  }

  void store_rows(const Tile& rows) const {
    if (!options_.fractal) return cast(dst_.row_range(first_, rows_), rows);
    for (std::uint64_t column = 0; column < dst_.columns; column += kStrip)
      cast(strip_of(dst_, column).row_range(first_, rows_), rows.slice(column, kStrip));
  }

  Tile blocks_of(const Tile& values) {
    Tile blocks = spread(call_.take(f32, kBlock, round_up(values.columns, kBlocksPerVector)), values);
    blocks.spread = false;
    return blocks;
  }

  /// This pass's part of a statistic, in blocks of our own.
  Tile load(const Tile& statistic) {
    if (options_.compact) {
      cast(values_, statistic.slice(first_, rows_));
      return blocks_of(values_);
    }
    const Tile blocks = new_blocks();
    cast(blocks, statistic.row_range(first_, rows_).slice(0, kBlock));
    return blocks;
  }

  void store(const Tile& statistic, const Tile& blocks) const {
    if (statistic.type == none) return;
    if (!options_.compact) return cast(statistic.row_range(first_, rows_), blocks.spread_out());
    reduce_rows(Reduction::max, values_, blocks, blocks);
    cast(statistic.slice(first_, rows_), values_);
  }

  /// Leaves out the padding of each row.
  Tile reduce(Reduction reduction, const Tile& rows) {
    reduce_rows(reduction, values_, rows.slice(0, params_.oriSrcK), fold_);
    return blocks_of(values_);
  }

  void forward() {
    const Tile x = load_rows(src_);
    const Tile y = is_staged() ? x : dst_.row_range(first_, rows_);
    const bool updates = options_.update;
    const Tile old_max = updates ? load(in_max_) : Tile{};
    const Tile shift = form_ == Softmax::flash_v3 ? centre(x, old_max) : Tile{};
    const Tile peak = form_ == Softmax::simple ? load(in_max_) : reduce(Reduction::max, x);
    store(row_max_, peak);
    if (shift.type != none) add(peak, peak, shift);
    if (updates) {
      max(peak, peak, old_max);
      sub(old_max, old_max, peak);
      exp(old_max, old_max);
    }
    store(max_, peak);
    if (shift.type != none) sub(peak, peak, shift);
    sub(y, x, peak.spread_out());
    exp(y, y);

    const Tile sum = form_ == Softmax::simple ? load(in_sum_) : reduce(Reduction::sum, y);
    if (updates) {
      const Tile& decay = old_max;
      const Tile old_sum = load(in_sum_);
      mul(old_sum, old_sum, decay);
      add(sum, sum, old_sum);
      if (form_ == Softmax::flash) div(decay, old_sum, sum);
      store(exp_max_, decay);
    }
    store(sum_, sum);
    if (form_ != Softmax::flash_v2 && form_ != Softmax::flash_v3) div(y, y, sum.spread_out());
    if (form_ == Softmax::log) {
      ln(y, y);
      mul(y, y, std::numbers::log10e);
    }
    store_rows(y);
  }

  /// The eight means of each row, grouped as documented: the blocks of the first 512 elements are summed, and
  /// the rest is added to those sums a repeat at a time.
  Tile local_means(const Tile& x) {
    const auto sum_blocks = [](const Tile& dst, const Tile& repeats) {
      isa::reduce_parts({.part = isa::ReducedPart::block,
                         .dst_type = f32,
                         .src_type = f32,
                         .dst = dst.place,
                         .src = repeats.place,
                         .extent = isa::Extent::masked(kRepeat, repeats.count() / kRepeat)});
    };
    const Tile partial = fold_.slice(0, kRepeat);
    const Tile means = new_blocks();
    for (std::uint64_t row = 0; row < rows_; ++row)
      sum_blocks(partial.row(row), x.row(row).slice(0, kBlock * kRepeat));
    for (std::uint64_t column = kBlock * kRepeat; column < x.columns; column += kRepeat)
      add(partial, partial, x.slice(column, kRepeat));
    for (std::uint64_t row = 0; row < rows_; ++row) sum_blocks(means.row(row), partial.row(row));
    mul(means, means, static_cast<double>(kBlock) / params_.srcK);
    return means;
  }

  /// Moves each eighth of a row by its distance from the row's mean, and stores the running mean. In an
  /// update, it moves `old_max` to that mean and returns how far these rows are from it.
  Tile centre(const Tile& x, const Tile& old_max) {
    const double gain = params_.alpha / (1.0 - params_.alpha);
    const Tile local = local_means(x);
    reduce_rows(Reduction::sum, values_, local, local);
    const Tile mean = blocks_of(values_);
    mul(mean, mean, 1.0 / kBlock);
    sub(local, mean, local);
    mul(local, local, gain);
    const Tile eighths = x.shaped(rows_ * kBlock, x.columns / kBlock);
    sub(eighths, eighths, blocks_of(local.shaped(1, rows_ * kBlock)).spread_out());
    if (!options_.update) {
      store(mean_, mean);
      return {};
    }
    const Tile old_mean = load(in_mean_);
    const Tile& running = local;
    mul(running, old_mean, params_.loopCnt - 1.0);
    add(running, running, mean);
    mul(running, running, 1.0 / params_.loopCnt);
    store(mean_, running);
    for (const Tile& distance : {mean, old_mean}) {
      sub(distance, distance, running);
      mul(distance, distance, gain);
    }
    add(old_max, old_max, old_mean);
    return mean;
  }

  void gradient() {
    const Tile grad = load_rows(grad_);
    const Tile y = load_rows(src_);
    fold_ = new_rows();
    mul(fold_, grad, y);
    const Tile sum = reduce(Reduction::sum, fold_);
    if (options_.update) return store(dst_, sum);
    sub(fold_, grad, sum.spread_out());
    const Tile result = is_staged() ? fold_ : dst_.row_range(first_, rows_);
    mul(result, fold_, y);
    store_rows(result);
  }

  Call call_;
  Softmax form_;
  SoftmaxOptions options_;
  SoftMaxParams params_;
  Tile dst_, src_, grad_, sum_, max_, mean_, in_sum_, in_max_, in_mean_, exp_max_, row_max_;

  // Of the current pass.
  std::uint64_t first_ = 0;
  std::uint64_t rows_ = 0;
  Tile values_;  // one for each row
  Tile fold_;
};

}  // namespace

SoftmaxBudget::SoftmaxBudget(Softmax form, SoftmaxOptions options, std::uint64_t columns, bool staged,
                             std::uint32_t data_size) {
  const bool folds = columns > kRepeat && form != Softmax::simple && !is_gradient(form);
  fold_columns = folds ? round_up(ceil_div(columns, 2), kRepeat) : 0;
  granule = options.compact ? kBlockBytes / data_size : 1;
  const std::uint64_t wide_rows = is_gradient(form) ? (staged ? 3 : 1) : (staged ? 1 : 0);
  // Statistics that Brcb writes are padded to eight blocks.
  const std::uint64_t loaded = options.update && !is_gradient(form) ? 2 : 0;
  const std::uint64_t padded =
      (is_gradient(form) ? 1 : 2) + (options.compact ? loaded : 0) + (form == Softmax::flash_v3 ? 1 : 0);
  const std::uint64_t blocks =
      padded + (options.compact ? 0 : loaded) + (form == Softmax::flash_v3 ? 2 + kBlock : 0);
  per_row = sizeof(float) * (wide_rows * columns + fold_columns + 1) + blocks * kBlockBytes;
  fixed = (padded * (kBlocksPerVector - 1) + 1) * kBlockBytes;
}

SoftMaxParams softmax_shape(const AscendC::SoftMaxShapeInfo& given, const AscendC::ShapeInfo& of_tensor,
                            std::uint32_t tiled_rows, std::uint32_t tiled_columns) {
  if (given.srcK != 0) return {given.srcM, given.srcK, given.oriSrcM, given.oriSrcK};
  if (of_tensor.shapeDim == 0) return {tiled_rows, tiled_columns, tiled_rows, tiled_columns};
  const auto flattened = [](const std::uint32_t* extents, std::uint32_t rank) {
    std::uint32_t rows = 1;
    for (std::uint32_t axis = 0; axis + 1 < rank; ++axis) rows *= extents[axis];
    return std::pair(rows, extents[rank - 1]);
  };
  const auto padded = flattened(of_tensor.shape, of_tensor.shapeDim);
  const auto original = of_tensor.originalShapeDim != 0
                            ? flattened(of_tensor.originalShape, of_tensor.originalShapeDim)
                            : padded;
  return {padded.first, padded.second, original.first, original.second};
}

void softmax(Softmax form, SoftmaxOptions options, const SoftMaxParams& params, const SoftmaxTensors& tensors,
             const LocalView* scratch) {
  const isa::Definition& definition = *kForms[static_cast<int>(form)];

  isa::require_supported(definition, isa::core().arch, tensors.src.type);
  check_softmax(Rules(definition.api), form, options, params, tensors);
  if (params.srcM != 0) Rows(form, options, params, tensors, scratch).run();
}

bool adjust_softmax(const isa::Argument& result, const isa::Argument& max, std::uint32_t from,
                    std::uint64_t to, SoftmaxOptions options, const SoftMaxParams& shape) {
  for (const DType type : {result.type, max.type}) isa::require_supported(kAdjust, isa::core().arch, type);
  Call call(kAdjust.api, nullptr);
  check_softmax_shape(call, result.type, shape, options);
  const Tile rows =
      call.output("softMaxRes", Tile{result.type, result.strided.place}.shaped(shape.srcM, shape.srcK));
  const Tile maxima = call.input("maxTensor", {max.type, max.strided.place, 1, shape.oriSrcM,
                                               options.compact ? 1 : per_block(max.type)});
  // The scalar unit reads the maxima, so it waits for the vector pipe.
  isa::vector_results();
  const std::uint32_t size = size_of(max.type);
  bool found = false;
  for (std::uint64_t row = 0; row < maxima.rows; ++row) {
    if (std::memcmp(isa::access_ub(maxima.row(row).place, size, Mode::read), &from, size) != 0) continue;
    found = true;
    const Tile pieces = strip_of(rows, 0).row(row).shaped(shape.srcK / kStrip, kStrip, shape.srcM * kStrip);
    fill(options.fractal ? pieces : rows.row(row), Operand::bits(to));
  }
  return found;
}

}  // namespace ascsim::api
