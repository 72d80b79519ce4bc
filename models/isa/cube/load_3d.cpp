// The 3D load: a window of the matrix whose rows are the patches that a filter sees of a feature map.
#include <fmt/core.h>

#include <cstring>
#include <map>
#include <vector>

#include "models/isa/cube/fractals.h"
#include "models/isa/movement/transfer.h"

namespace ascsim::isa::cube {
namespace {

const Definition& kLoad =
    define_transfer("LoadData", "LOAD_3D", "Patches of a feature map from L1 to L0A or L0B", Unit::mte1);

const Constraint& kFilterFits =
    constrain({.calls = "LoadData with LoadData3DParamsV2, LoadDataWithStride",
               .rule = "The strides are not 0, and the dilated filter fits the padded feature map",
               .breach = Breach::stop});
const Constraint& kWholeFractals = constrain({.calls = "LoadData with LoadData3DParamsV2, LoadDataWithStride",
                                              .rule = "kStartPt is a whole number of fractals"});
const Constraint& kHasStride = constrain(
    {.calls = "LoadDataWithStride",
     .rule =
         "SetLoadDataRepeatWithStride has given a dstStride if the result has several columns of fractals",
     .breach = Breach::stop});

struct Registers {
  FeatureMap maps[2];
  std::uint64_t padding = 0;
  Repeats repeats;
  std::uint32_t boundary = 0;
};

/// The window, with its repeats side by side or one below the other.
class Window {
 public:
  Window(const Load3d& shape, DType type, const Registers& registers)
      : shape_(shape),
        map_(registers.maps[shape.right_map ? 1 : 0]),
        repeats_(registers.repeats),
        bits_(bits_of(type)),
        c0_(c0_of(type)),
        tile_rows_(round_up(shape.m_extent, kFractalRows)),
        tile_columns_(round_up(shape.k_extent, c0_)) {
    const auto steps = [](std::int64_t extent, std::uint32_t filter, std::uint32_t dilation,
                          std::uint32_t stride) {
      const std::int64_t spare = extent - std::int64_t{dilation} * (filter - 1) - 1;
      if (spare < 0 || stride == 0)
        breach(kFilterFits,
               fmt::format("LoadData: a filter of {} with a stride of {} finds no place in {} elements",
                           filter, stride, extent));
      return spare / std::max(stride, 1U) + 1;
    };
    out_width_ = steps(map_.width + map_.padding[0] + map_.padding[1], shape.filter_w, shape.dilation_w,
                       shape.stride_w);
    patches_ = out_width_ * steps(map_.height + map_.padding[2] + map_.padding[3], shape.filter_h,
                                  shape.dilation_h, shape.stride_h);
  }

  std::uint32_t rows() const { return tile_rows_ * (repeats_.along_k ? 1 : repeats_.count); }
  std::uint32_t columns() const { return tile_columns_ * (repeats_.along_k ? repeats_.count : 1); }
  std::uint64_t pixels() const { return std::uint64_t{map_.height} * map_.width; }

  /// Whether it is a rectangle of whole fractals in an NZ matrix.
  bool is_plain() const {
    return shape_.filter_w * shape_.filter_h * shape_.stride_w * shape_.stride_h == 1 &&
           patches_ == pixels() && repeats_.count == 1 && shape_.m_start + shape_.m_extent <= pixels() &&
           shape_.m_extent == tile_rows_ && shape_.channels % c0_ == 0 &&
           shape_.k_start + tile_columns_ <= shape_.channels;
  }

  static constexpr std::int64_t kPadding = -1;
  static constexpr std::int64_t kOutside = -2;

  /// The element of the feature map at this place of the window, or one of the two values above.
  std::int64_t source(std::uint32_t row, std::uint32_t column) const {
    const std::uint64_t patch =
        shape_.m_start + row % tile_rows_ + std::uint64_t{row / tile_rows_} * repeats_.stride * kFractalRows;
    std::uint64_t k = shape_.k_start + column % tile_columns_ +
                      std::uint64_t{column / tile_columns_} * repeats_.stride * c0_;
    const std::uint64_t taps = std::uint64_t{shape_.filter_w} * shape_.filter_h;
    if (patch >= patches_ || k >= taps * shape_.channels || row % tile_rows_ >= shape_.m_extent)
      return kOutside;
    // Channels come in groups of C0, of which the last may be narrower.
    const std::uint64_t group = k / (taps * c0_);
    const std::uint64_t width = std::min<std::uint64_t>(c0_, shape_.channels - group * c0_);
    k %= taps * c0_;
    const std::uint64_t tap = k / width;
    const std::uint64_t y =
        patch / out_width_ * shape_.stride_h + tap / shape_.filter_w * shape_.dilation_h - map_.padding[2];
    const std::uint64_t x =
        patch % out_width_ * shape_.stride_w + tap % shape_.filter_w * shape_.dilation_w - map_.padding[0];
    if (y >= map_.height || x >= map_.width) return kPadding;
    return static_cast<std::int64_t>(group * pixels() * c0_ + (y * map_.width + x) * width + k % width);
  }

  /// How many elements of a row, from a multiple of this on, lie side by side in the feature map too.
  std::uint32_t run() const { return shape_.channels % c0_ == 0 ? c0_ : 4; }
  std::uint64_t bytes(std::uint64_t elements) const { return elements * bits_ / 8; }

 private:
  Load3d shape_;
  FeatureMap map_;
  Repeats repeats_;
  std::uint32_t bits_, c0_, tile_rows_, tile_columns_;
  std::uint64_t out_width_ = 0, patches_ = 0;
};

void gather(UbRef dst, UbRef src, DType type, const Window& window, const FractalMove& result,
            const Registers& registers) {
  const std::uint32_t bits = bits_of(type);
  const std::uint32_t c0 = c0_of(type);
  // From the boundary on, addresses start again at the bottom of L1.
  const auto address = [&, from = src.address()](std::int64_t element) {
    const std::uint64_t at = from + window.bytes(element);
    return static_cast<std::int64_t>(registers.boundary != 0 ? at % registers.boundary : at);
  };
  std::vector<std::int32_t> sources;
  std::map<std::uint64_t, Range> read;  // by group of channels, and by side of the boundary
  for (std::uint32_t row = 0; row < window.rows(); ++row) {
    for (std::uint32_t column = 0; column < window.columns(); column += window.run()) {
      const std::int64_t element = window.source(row, column);
      sources.push_back(static_cast<std::int32_t>(element < 0 ? element : address(element)));
      if (element < 0) continue;
      const Range bytes{std::uint64_t(sources.back()), sources.back() + window.bytes(window.run())};
      Range& hull =
          read.try_emplace(element / (window.pixels() * c0) * 2 + (bytes.begin < src.address()), bytes)
              .first->second;
      hull = {std::min(hull.begin, bytes.begin), std::max(hull.end, bytes.end)};
    }
  }
  auto load = make(kLoad, type);
  for (const auto& [group, hull] : read)
    load->uses(Mode::read, "src", UbRef::at(Space::l1, 0), {hull.begin, hull.size()});
  const Region written{0,
                       kFractalBytes,
                       result.rows,
                       std::uint64_t(result.dst.down),
                       result.columns,
                       std::uint64_t(result.dst.across)};
  load->uses(Mode::write, "dst", dst, written, kFractalBytes);
  const CubeSpec& spec = cube_spec();
  load->takes(spec.load_setup_cycles + as_double(written.runs() * kFractalBytes) /
                                           (dst.space() == Space::l0a ? spec.l0a_rate : spec.l0b_rate));
  issue(load, [=, sources = std::move(sources),
               padding = static_cast<std::uint32_t>(registers.padding)](Memory& memory) {
    std::uint8_t* const to = memory.at(dst.offset);
    const std::uint8_t* const l1 = memory.at(UbRef::base_of(Space::l1));
    written.for_each_run([&](Range run) { std::memset(to + run.begin, 0, run.size()); });
    const std::int32_t* source = sources.data();
    for (std::uint32_t row = 0; row < window.rows(); ++row) {
      for (std::uint32_t first = 0; first < window.columns(); first += window.run(), ++source) {
        for (std::uint32_t i = 0; i < window.run() && *source != Window::kOutside; ++i) {
          const auto [y, x] = result.transposed ? std::pair(first + i, row) : std::pair(row, first + i);
          set_element(to + y / kFractalRows * result.dst.down + x / c0 * result.dst.across,
                      y % kFractalRows * c0 + x % c0, bits,
                      *source == Window::kPadding ? padding : element_at(l1 + *source, i, bits));
        }
      }
    }
  });
}

}  // namespace

void set_feature_map(const FeatureMap& map, bool right) {
  block_local<Registers>().maps[right ? 1 : 0] = map;
}
void set_load_padding(std::uint64_t value) { block_local<Registers>().padding = value; }
void set_load_repeats(const Repeats& repeats) { block_local<Registers>().repeats = repeats; }
void set_load_boundary(std::uint32_t bytes) { block_local<Registers>().boundary = bytes; }

void load(UbRef dst, UbRef src, DType type, const Load3d& shape) {
  require_in({kLoad.api, "src", Mode::read}, src, {Space::l1});
  require_in({kLoad.api, "dst", Mode::write}, dst, {Space::l0a, Space::l0b});
  const Registers& registers = block_local<Registers>();
  const FeatureMap& map = registers.maps[shape.right_map ? 1 : 0];
  for (const std::uint32_t extent : {map.height, map.width, shape.channels, shape.k_extent, shape.m_extent,
                                     shape.filter_w, shape.filter_h, registers.repeats.count}) {
    if (extent == 0) return;
  }
  const std::uint32_t c0 = c0_of(type);
  if (shape.k_start % c0 != 0)
    breach(kWholeFractals,
           fmt::format("LoadData: kStartPt is {}, which is not a multiple of {}", shape.k_start, c0));
  const Window window(shape, type, registers);
  // The fractals of L0B have their rows along n, so a load to it always transposes.
  FractalMove result{window.rows() / kFractalRows, window.columns() / c0};
  result.transposed = shape.transposed || dst.space() == Space::l0b;
  if (result.transposed) {
    result.rows = ceil_div(window.columns(), kFractalRows);
    const bool in_pairs = dst.space() == Space::l0a && !hardware().left_matrix_by_columns;
    result.columns = ceil_div(in_pairs || registers.repeats.count != 1 ? window.rows() : shape.m_extent, c0);
  }
  result.dst = steps_in(dst.space(), result.rows, result.columns);
  if (shape.with_stride && registers.repeats.dst_stride == 0 && result.columns > 1)
    breach(kHasStride, "LoadDataWithStride has no dstStride", "call SetLoadDataRepeatWithStride first");
  if (hardware().left_matrix_by_columns && registers.repeats.dst_stride != 0)
    result.dst.across = std::int64_t{registers.repeats.dst_stride} * kFractalBytes;
  if (std::uint64_t{result.rows} * result.columns * kFractalBytes > cube_spec().l0_bytes)
    check_cube_memory({kLoad.api, "dst", Mode::write}, dst,
                      {0, std::uint64_t{result.rows} * result.columns * kFractalBytes}, 1);
  const bool in_squares = window.rows() % c0 == 0 && window.columns() % kFractalRows == 0;
  if (!window.is_plain() || registers.boundary != 0 || (result.transposed && !in_squares))
    return gather(dst, src, type, window, result, registers);
  const auto across = static_cast<std::int64_t>(window.pixels() * kBlockBytes);
  move(kLoad, dst, src + shape.k_start / c0 * across + std::uint64_t{shape.m_start} * kBlockBytes, type,
       {window.rows() / kFractalRows,
        window.columns() / c0,
        1,
        {.across = across},
        result.dst,
        result.transposed});
}

}  // namespace ascsim::isa::cube
