// What UB holds after each step of the broadcast kernel's copy method.
#include "kernels/broadcast/padded_rows.h"

#include <gtest/gtest.h>

#include <numeric>

#include "tests/support/bench.h"

namespace ascsim::test {
namespace {

using Floats = std::vector<float>;

class PaddedRows : public testing::TestWithParam<Arch> {
 protected:
  static constexpr std::uint32_t kBufferBytes = 4096;

  /// Loads (rows, width) from 0, 1, 2, ..., applies `expand`, and cuts the result to (13, 37).
  template <class Expand>
  void run(std::uint32_t rows, std::uint32_t width, Expand expand) {
    Bench bench(GetParam());
    Floats values(rows * width);
    std::iota(values.begin(), values.end(), 0.0F);
    float* memory = bench.gm(values);
    bench.run([&] {
      const auto buffer = [](std::uint32_t index) {
        return AscendC::LocalTensor<float>(AscendC::TPosition::VECCALC, index * kBufferBytes, 13 * 40);
      };
      AscendC::GlobalTensor<float> source;
      source.SetGlobalBuffer(memory);
      LoadPaddedRows(buffer(0), source, rows, width);
      loaded = read_ub<float>(0, rows * round_up(width, 8));
      expand(buffer(1), buffer(0));
      expanded = read_ub<float>(kBufferBytes, 13 * 40);
      DropPadding(buffer(2), buffer(1), 13, 37, 40);
      cut = read_ub<float>(2 * kBufferBytes, 13 * 37);
    });
    EXPECT_EQ(bench.report(), "");
  }

  template <class Value>
  static Floats matrix(int rows, int columns, Value value) {
    Floats values;
    for (int i = 0; i < rows * columns; ++i) values.push_back(value(i / columns, i % columns));
    return values;
  }

  Floats loaded;
  Floats expanded;
  Floats cut;
};

TEST_P(PaddedRows, AColumnOf13Fills13x8Then13x40Then13x37) {
  run(13, 1, [](const auto& dst, const auto& src) { WidenRows(dst, src, 13, 40, 8); });
  const auto row_number = [](int row, int /*column*/) { return row; };
  EXPECT_EQ(loaded, matrix(13, 8, row_number));
  EXPECT_EQ(expanded, matrix(13, 40, row_number));
  EXPECT_EQ(cut, matrix(13, 37, row_number));
}

TEST_P(PaddedRows, ARowOf37Fills1x40Then13x40Then13x37) {
  run(1, 37, [](const auto& dst, const auto& src) { RepeatSlabs(dst, src, 1, 13, 40); });
  const auto column_or_first = [](int /*row*/, int column) { return column < 37 ? column : 0; };
  EXPECT_EQ(loaded, matrix(1, 40, column_or_first));
  EXPECT_EQ(expanded, matrix(13, 40, column_or_first));
  EXPECT_EQ(cut, matrix(13, 37, column_or_first));
}

INSTANTIATE_TEST_SUITE_P(BothArchitectures, PaddedRows, testing::Values(Arch::dav_2201, Arch::dav_3510));

}  // namespace
}  // namespace ascsim::test
