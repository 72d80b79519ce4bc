// The instructions of the cube core, as the API's templates reach them.
#pragma once

#include <cstdint>

#include "models/isa/movement/data_copy.h"
#include "models/isa/movement/shaped_copy.h"

// The vendor's compiler has this built in.
// clang-format off
enum QuantMode_t : std::uint8_t {
  NoQuant, F322F16, F322BF16, DEQF16, VDEQF16, QF322B8_PRE, VQF322B8_PRE, REQ8, VREQ8, QF322FP8_PRE, VQF322FP8_PRE,
  QF322HIF8_PRE, VQF322HIF8_PRE, QF322HIF8_PRE_HYBRID, VQF322HIF8_PRE_HYBRID, QS322BF16_PRE, VQS322BF16_PRE,
  QF322F16_PRE, VQF322F16_PRE, QF322BF16_PRE, VQF322BF16_PRE, QF322F32_PRE, VQF322F32_PRE
};
// clang-format on

namespace ascsim::isa::cube {

/// A fractal of an input is 16 rows of 32 bytes, and one of a result 16 by 16 words.
inline constexpr std::uint32_t kFractalRows = 16;
inline constexpr std::uint32_t kFractalBytes = 512;
inline constexpr std::uint32_t kResultFractalBytes = 1024;

// Copies.

/// From L1 to the bias table, the fixpipe buffer or UB, or from UB to L1. Only a bias may change its type.
void copy(UbRef dst, DType dst_type, UbRef src, DType src_type, const Bursts& bursts);
void copy_to_ub(UbRef dst, UbRef src, DType type, const Bursts& bursts, int sub_block);
/// `by_columns`: the source is DN, so that its lines are the columns of the result.
void to_nz(UbRef dst, GmRef src, DType type, const NdToNz& shape, bool by_columns, bool small_c0 = false);
void to_nz(UbRef dst, UbRef src, DType type, const NdToNz& shape);
void fill(UbRef dst, DType type, std::uint32_t repeats, std::uint32_t blocks, std::uint32_t gap,
          std::uint64_t value);

// Loads of fractals.

/// Fractals in a row, or with `in_squares` the squares that LoadDataWithTranspose makes of them.
struct Load2d {
  std::uint32_t start = 0;
  std::uint32_t repeats = 0;
  std::uint32_t src_stride = 0;
  std::uint32_t dst_gap = 0;
  bool transposed = false;
  bool backwards = false;
  bool in_squares = false;
  std::uint32_t dst_fractal_gap = 0;
  std::int32_t src_fractal_gap = -1;  // if it is given, `start` and `src_stride` count fractals
};
void load(UbRef dst, UbRef src, DType type, const Load2d& shape);
void load(UbRef dst, GmRef src, DType type, const Load2d& shape);

/// A rectangle of an NZ matrix. All counts are fractals.
struct LoadTile {
  std::uint32_t first_row = 0;
  std::uint32_t first_column = 0;
  std::uint32_t rows = 0;
  std::uint32_t columns = 0;
  std::int32_t src_stride = 0;
  std::uint32_t dst_stride = 0;
  bool transposed = false;
};
void load(UbRef dst, UbRef src, DType type, const LoadTile& shape);
void load(UbRef dst, GmRef src, DType type, const LoadTile& shape);
/// The MX scales of the matrix at `dst`. Their fractals have 32 bytes, and run along its rows.
void load_scales(UbRef dst, UbRef src, const LoadTile& shape);
/// `repeats` fractals of a matrix of which two elements in four are kept, and their places.
void load_sparse(UbRef dst, UbRef src, UbRef indices, std::uint32_t start, std::uint32_t repeats);

/// The registers that describe the feature map of a 3D load.
struct FeatureMap {
  std::uint32_t height = 0;
  std::uint32_t width = 0;
  std::uint8_t padding[4] = {};  // left, right, top, bottom
};
struct Repeats {
  std::uint32_t stride = 0;
  std::uint32_t count = 1;
  bool along_k = false;
  std::uint32_t dst_stride = 0;
};
struct Load3d {
  std::uint32_t channels = 0;
  std::uint32_t k_extent = 0, m_extent = 0, k_start = 0, m_start = 0;
  std::uint32_t stride_w = 1, stride_h = 1, filter_w = 1, filter_h = 1, dilation_w = 1, dilation_h = 1;
  bool transposed = false;
  bool right_map = false;
  bool with_stride = false;  // LoadDataWithStride, for which nothing works out the stride of the result
};
void set_feature_map(const FeatureMap& map, bool right);
void set_load_padding(std::uint64_t value);
void set_load_repeats(const Repeats& repeats);
void set_load_boundary(std::uint32_t bytes);
void load(UbRef dst, UbRef src, DType type, const Load3d& shape);

// The product.

struct Product {
  enum class Kind : std::uint8_t { plain, scaled, sparse };
  enum class Start : std::uint8_t { zero, bias, result };

  UbRef c, a, b, bias;
  DType c_type = DType::none, a_type = DType::none, b_type = DType::none;
  std::uint32_t m = 0, n = 0, k = 0;
  Kind kind = Kind::plain;
  Start start = Start::zero;
  std::uint8_t unit_flag = 0;
  bool k_aligned = false;  // floats in L0A come in pairs of fractals
  bool gemv = true;        // a single row of A is not laid out in fractals
};
void mmad(const Product& product);
void set_hf32(bool on);
void set_hf32_rounding(bool ties_to_even);

// The way out of L0C.

struct Drain {
  enum class Layout : std::uint8_t { nz, rows, columns };

  UbRef src;
  DType src_type = DType::none, dst_type = DType::none;
  std::uint32_t m = 0, n = 0;
  std::uint32_t src_stride = 0;  // in rows of 16 words, as the next two
  std::uint32_t src_matrix_stride = 0;
  std::uint32_t src_row_stride = 1;
  std::uint64_t dst_stride = 0;  // in bytes, as the next
  std::uint64_t dst_matrix_stride = 0;
  std::uint32_t matrices = 1;
  Layout layout = Layout::rows;
  QuantMode_t quantisation = NoQuant;
  std::uint64_t scale = 0;
  UbRef scales{};  // one word for each column, in L1 or in the fixpipe buffer
  bool relu = false;
  bool split_channels = false;
  std::uint8_t unit_flag = 0;
  std::uint8_t halves = 0;  // 1 or 2: each vector core gets half of the rows, or of the columns
  bool second_ub = false;
  const char* api = "Fixpipe";
};
void fixpipe(GmRef dst, const Drain& drain);
void fixpipe(UbRef dst, const Drain& drain);

/// What DataCopy from L0C takes from registers.
struct DrainRegisters {
  std::uint32_t matrices = 0, src_matrix_stride = 0, dst_matrix_stride = 0;
  std::uint64_t scale = 0;
  UbRef scales{};
};
DrainRegisters& drain_registers();
/// The rows of 16 words in one unit of `srcNdStride`.
std::uint32_t matrix_stride_rows();
void clear_unit_flags();

}  // namespace ascsim::isa::cube
