#include "models/isa/cube/fractals.h"

#include <fmt/core.h>

#include <cstring>

#include "models/isa/movement/transfer.h"

namespace ascsim::isa::cube {
namespace {

const Definition& kLoad =
    define_transfer("LoadData", "LOAD_2D", "Fractals from L1 to L0A or L0B", Unit::mte1);
const Definition& kToL1 =
    define_transfer("LoadData", "LOAD_OUT_TO_L1_2D", "Fractals from GM to L1", Unit::cube_mte2);
const Definition& kToL0 = define_transfer("LoadData", "LOAD_OUT_TO_L0_2D", "Fractals from GM to L0A or L0B",
                                          Unit::cube_mte2, TypeSet::any(), {});
const Definition& kSquares = define_transfer("LoadDataWithTranspose", "LOAD_2D_TRANSPOSE",
                                             "Transposed squares from L1 to L0A or L0B", Unit::mte1);
const Definition& kScales =
    define_transfer("LoadData", "LOAD_2D_MX", "MX scales from L1 to beside L0A or L0B", Unit::mte1, {});
const Definition& kSparse =
    define_transfer("LoadDataWithSparse", "LOAD_2D_SPARSE", "A 2-in-4 matrix and its indices from L1 to L0B",
                    Unit::mte1, {DType::i8}, {});

const Constraint& kWholeSquares =
    constrain({.calls = "LoadData with LoadData2DParamsV2",
               .rule = "To transpose, mStep is a multiple of 4 for 4-bit and of 2 for 8-bit elements, and "
                       "kStep a multiple of 2 for 32-bit ones",
               .breach = Breach::stop});
const Constraint& kTransposesHalves =
    constrain({.calls = "LoadData with LoadData2DParams",
               .rule = "ifTranspose is set only for 16-bit elements that come from L1",
               .only_on = Arch::dav_2201});

/// Declares fractals whose steps may be negative.
template <class Place>
void declare(CubeInstruction& load, Mode mode, Place place, const FractalMove& shape, const Steps& steps,
             std::uint32_t alignment) {
  std::int64_t lowest = 0;
  const auto axis = [&](std::uint32_t count, std::int64_t step) {
    lowest += std::min<std::int64_t>(step, 0) * (count - 1);
    return Axis{count, static_cast<std::uint64_t>(std::abs(step))};
  };
  const Axis axes[] = {axis(shape.rows, steps.down), axis(shape.columns, steps.across),
                       axis(shape.repeats, steps.repeat)};
  Lattice(kFractalBytes, axes).for_each_region([&](const Region& region) {
    load.uses(mode, mode == Mode::read ? "src" : "dst", place + lowest, region, alignment);
  });
}

/// One square of `kEdge` elements a side, which is one fractal or several.
template <class T, std::uint32_t kEdge>
void transpose_square(std::uint8_t* to, const std::uint8_t* from, const FractalMove& shape) {
  constexpr std::uint32_t kC0 = kBlockBytes / sizeof(T);
  T square[kEdge][kEdge];
  T turned[kEdge][kEdge];
  const auto row_at = [](const Steps& steps, std::uint32_t row, std::uint32_t column) {
    return row / kFractalRows * steps.down + column / kC0 * steps.across +
           std::int64_t{row % kFractalRows} * kBlockBytes;
  };
  for (std::uint32_t row = 0; row < kEdge; ++row) {
    for (std::uint32_t column = 0; column < kEdge; column += kC0)
      std::memcpy(&square[row][column], from + row_at(shape.src, row, column), kBlockBytes);
  }
  for (std::uint32_t row = 0; row < kEdge; ++row) {
#pragma GCC unroll 16
    for (std::uint32_t column = 0; column < kEdge; ++column) turned[row][column] = square[column][row];
  }
  for (std::uint32_t row = 0; row < kEdge; ++row) {
    for (std::uint32_t column = 0; column < kEdge; column += kC0)
      std::memcpy(to + row_at(shape.dst, row, column), &turned[row][column], kBlockBytes);
  }
}

void transpose_nibbles(std::uint8_t* to, const std::uint8_t* from, const FractalMove& shape) {
  constexpr std::uint32_t kEdge = 64;
  for (std::uint32_t row = 0; row < kEdge; ++row) {
    for (std::uint32_t column = 0; column < kEdge; ++column) {
      set_element(
          to + column / kFractalRows * shape.dst.down, column % kFractalRows * kEdge + row, 4,
          element_at(from + row / kFractalRows * shape.src.down, row % kFractalRows * kEdge + column, 4));
    }
  }
}

/// The fractals down and across one square.
std::pair<std::uint32_t, std::uint32_t> square_of(DType type) {
  const std::uint32_t c0 = c0_of(type);
  return {std::max(c0 / kFractalRows, 1U), std::max(kFractalRows / c0, 1U)};
}

void run(std::uint8_t* to, const std::uint8_t* from, DType type, const FractalMove& shape) {
  const auto [down, across] = shape.transposed ? square_of(type) : std::pair(1U, 1U);
  const std::uint32_t bits = bits_of(type);
  const auto transpose = bits == 4    ? transpose_nibbles
                         : bits == 8  ? transpose_square<std::uint8_t, 32>
                         : bits == 16 ? transpose_square<std::uint16_t, 16>
                                      : transpose_square<std::uint32_t, 16>;
  for (std::uint32_t repeat = 0; repeat < shape.repeats;
       ++repeat, to += shape.dst.repeat, from += shape.src.repeat) {
    for (std::int64_t column = 0; column < shape.columns; column += across) {
      for (std::int64_t row = 0; row < shape.rows; row += down) {
        const std::uint8_t* const source = from + row * shape.src.down + column * shape.src.across;
        if (shape.transposed) {
          transpose(to + column / across * down * shape.dst.down + row / down * across * shape.dst.across,
                    source, shape);
        } else {
          std::memcpy(to + row * shape.dst.down + column * shape.dst.across, source, kFractalBytes);
        }
      }
    }
  }
}

template <class Source>
void issue_move(const Definition& definition, UbRef dst, Source src, DType type, const FractalMove& shape) {
  if (shape.rows == 0 || shape.columns == 0 || shape.repeats == 0) return;
  FractalMove result = shape;
  if (shape.transposed) {
    const auto [down, across] = square_of(type);
    if (shape.rows % down != 0 || shape.columns % across != 0) {
      breach(kWholeSquares,
             fmt::format("{} cannot transpose {} by {} fractals of {}, which make no whole squares",
                         definition.api, shape.rows, shape.columns, name(type)));
    }
    result.rows = shape.columns / across * down;
    result.columns = shape.rows / down * across;
  }
  auto load = make(definition, type);
  declare(*load, Mode::read, src, shape, shape.src, std::is_same_v<Source, GmRef> ? 1 : kBlockBytes);
  declare(*load, Mode::write, dst, result, shape.dst, dst.space() == Space::l1 ? kBlockBytes : kFractalBytes);
  const CubeSpec& spec = cube_spec();
  const double rate = dst.space() == Space::l0a  ? spec.l0a_rate
                      : &definition == &kSquares ? spec.transposing_rate
                                                 : spec.l0b_rate;
  if (definition.pipe == Pipe::mte1)
    load->takes(spec.load_setup_cycles +
                as_double(std::uint64_t{kFractalBytes} * shape.rows * shape.columns * shape.repeats) / rate);
  issue(load, [=](Memory& memory) { run(bytes_of(memory, dst), bytes_of(memory, src), type, shape); });
}

/// Returns where it starts in the source, too.
std::pair<FractalMove, std::int64_t> move_for(const Load2d& shape, DType type) {
  FractalMove move{.repeats = shape.repeats, .transposed = shape.transposed};
  std::int64_t unit = kFractalBytes;
  if (shape.in_squares) {
    std::tie(move.rows, move.columns) = square_of(type);
    if (shape.src_fractal_gap < 0) unit *= std::int64_t{move.rows} * move.columns;
    move.src.down = move.src.across = (std::max(shape.src_fractal_gap, 0) + 1) * std::int64_t{kFractalBytes};
    move.dst.down = move.dst.across = (shape.dst_fractal_gap + 1) * std::int64_t{kFractalBytes};
  }
  move.src.repeat = (shape.backwards ? -unit : unit) * shape.src_stride;
  move.dst.repeat = (shape.dst_gap + 1) * std::int64_t{kFractalBytes};
  return {move, shape.start * unit};
}

std::pair<FractalMove, std::int64_t> move_for(const LoadTile& shape) {
  constexpr std::int64_t kUnit = kFractalBytes;
  return {{shape.rows,
           shape.columns,
           1,
           {.across = shape.src_stride * kUnit},
           {.across = shape.dst_stride * kUnit},
           shape.transposed},
          (shape.first_column * std::abs(std::int64_t{shape.src_stride}) + shape.first_row) * kUnit};
}

void move_from_gm(UbRef dst, GmRef src, DType type, FractalMove shape) {
  require_in({"LoadData", "dst", Mode::write}, dst, {Space::l1, Space::l0a, Space::l0b});
  if (std::exchange(shape.transposed, false))
    breach(kTransposesHalves, "LoadData cannot transpose what it takes from GM");
  issue_move(dst.space() == Space::l1 ? kToL1 : kToL0, dst, src, type, shape);
}

}  // namespace

std::uint32_t element_at(const std::uint8_t* bytes, std::uint64_t index, std::uint32_t bits) {
  if (bits == 4) return bytes[index / 2] >> index % 2 * 4 & 0xF;
  std::uint32_t value = 0;
  std::memcpy(&value, bytes + index * (bits / 8), bits / 8);
  return value;
}

void set_element(std::uint8_t* bytes, std::uint64_t index, std::uint32_t bits, std::uint32_t value) {
  if (bits != 4) return void(std::memcpy(bytes + index * (bits / 8), &value, bits / 8));
  const unsigned shift = index % 2 * 4;
  bytes[index / 2] = (bytes[index / 2] & ~(0xF << shift)) | (value & 0xF) << shift;
}

Steps steps_in(Space space, std::uint32_t rows, std::uint32_t columns) {
  if (space == Space::l0a && !hardware().left_matrix_by_columns)
    return {.down = std::int64_t{columns} * kFractalBytes};
  return {.across = std::int64_t{rows} * kFractalBytes};
}

void move(const Definition& definition, UbRef dst, UbRef src, DType type, const FractalMove& shape) {
  require_in({definition.api, "src", Mode::read}, src, {Space::l1});
  require_in({definition.api, "dst", Mode::write}, dst, {Space::l0a, Space::l0b});
  issue_move(definition, dst, src, type, shape);
}

void move(UbRef dst, UbRef src, DType type, const FractalMove& shape) { move(kLoad, dst, src, type, shape); }

void load(UbRef dst, UbRef src, DType type, const Load2d& shape) {
  const auto [whole, start] = move_for(shape, type);
  if (shape.transposed && !shape.in_squares && bits_of(type) != 16) {
    breach(kTransposesHalves, fmt::format("LoadData cannot transpose {}", name(type)),
           "use LoadDataWithTranspose");
    type = DType::u16;
  }
  move(shape.in_squares ? kSquares : kLoad, dst, src + start, type, whole);
}

void load(UbRef dst, GmRef src, DType type, const Load2d& shape) {
  const auto [whole, start] = move_for(shape, type);
  move_from_gm(dst, src + start, type, whole);
}

void load(UbRef dst, UbRef src, DType type, const LoadTile& shape) {
  const auto [whole, start] = move_for(shape);
  move(dst, src + start, type, whole);
}

void load(UbRef dst, GmRef src, DType type, const LoadTile& shape) {
  const auto [whole, start] = move_for(shape);
  move_from_gm(dst, src + start, type, whole);
}

void load_scales(UbRef dst, UbRef src, const LoadTile& shape) {
  if (shape.rows == 0 || shape.columns == 0) return;
  const std::uint64_t src_stride = std::uint64_t{kBlockBytes} * shape.src_stride;
  const Region written{0, std::uint64_t{kBlockBytes} * shape.columns, shape.rows,
                       std::uint64_t{kBlockBytes} * shape.dst_stride};
  const UbRef from = src + shape.first_row * src_stride + std::uint64_t{kBlockBytes} * shape.first_column;
  auto load = make(kScales, DType::f8_e8m0);
  load->uses(Mode::read, "srcMx", from, {0, written.bytes, written.rows, src_stride});
  const std::uint32_t to = load->uses_beside(Mode::write, "MX scales", dst, 16, written);
  load->takes(as_double(written.bytes * written.rows) / cube_spec().table_rate);
  issue(load, [=](Memory& memory) {
    for (std::uint64_t row = 0; row < written.rows; ++row)
      std::memcpy(memory.at(to) + row * written.row_stride, memory.at(from.offset) + row * src_stride,
                  written.bytes);
  });
}

void load_sparse(UbRef dst, UbRef src, UbRef indices, std::uint32_t start, std::uint32_t repeats) {
  require_in({kSparse.api, "dst", Mode::write}, dst, {Space::l0b});
  const std::uint64_t bytes = std::uint64_t{repeats} * kFractalBytes;
  if (bytes == 0) return;
  src = src + std::uint64_t{start} * kFractalBytes;
  indices = indices + std::uint64_t{start} * kFractalBytes / 4;
  auto load = make(kSparse, DType::i8);
  load->uses(Mode::read, "src", src, {0, bytes});
  load->uses(Mode::read, "idx", indices, {0, bytes / 4});
  load->uses(Mode::write, "dst", dst, {0, bytes}, kFractalBytes);
  const std::uint32_t beside = load->uses_beside(Mode::write, "indices", dst, 4, {0, bytes / 4});
  load->takes(cube_spec().load_setup_cycles + as_double(bytes + bytes / 4) / cube_spec().l0b_rate);
  issue(load, [=](Memory& memory) {
    std::memcpy(memory.at(dst.offset), memory.at(src.offset), bytes);
    std::memcpy(memory.at(beside), memory.at(indices.offset), bytes / 4);
  });
}

}  // namespace ascsim::isa::cube
