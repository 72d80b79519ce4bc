// Sorting and changes of layout against the standard library and index arithmetic.
#include <algorithm>
#include <numeric>

#include "kernel_operator.h"
#include "tests/unit/matrix/harness.h"

namespace ascsim::test {
namespace {

using namespace AscendC;
using enum TransposeType;

Numbers counting(u32 count, double first = 0) {
  Numbers numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

Numbers stable_order(const double* values, u32 count, bool descending) {
  Numbers order = counting(count);
  std::ranges::stable_sort(order, {},
                           [&](double i) { return descending ? -values[u32(i)] : values[u32(i)]; });
  return order;
}

Numbers arranged(const double* values, Numbers order) {
  for (double& index : order) index = values[u32(index)];
  return order;
}

constexpr SortConfig kDescending{SortType::RADIX_SORT, true};
constexpr TopKConfig kRadix{TopKAlgo::RADIX_SELECT};

class Order : public MatrixTest {
 protected:
  const platform_ascendc::PlatformAscendC& platform() {
    return *platform_ascendc::PlatformAscendCManager::GetInstance(older() ? "Ascend910B1"
                                                                          : "Ascend950PR_9589");
  }

  template <class T>
  void check_records(u32 count) {
    const Numbers x = random<T>(count, -9, 9), order = stable_order(x.data(), count, true);
    run([&] {
      const auto records = blank<T>(GetSortLen<T>(count)), values = blank<T>(count);
      const auto indices = blank<u32>(count);
      LocalTensor<T> scores;
      Concat(scores, tensor<T>(x), {}, std::min(count / 16, 255U));
      Sort<T, true>(records, scores, tensor<u32>(counting(count)),
                    blank<T>(GetSortTmpSize(platform(), count, sizeof(T)) / sizeof(T)), count / 32);
      PipeBarrier<PIPE_V>();
      Extract(values, indices, records, count / 32);
      expect("values", values, arranged(x.data(), order)), expect("indices", indices, order);
    });
  }

  template <class T>
  void check_values(double low, double high) {
    constexpr u32 kCount = 333;
    const Numbers x = random<T>(kCount, low, high), labels = counting(kCount, 5e9);
    const Numbers up = stable_order(x.data(), kCount, false), down = stable_order(x.data(), kCount, true);
    GetSortMaxMinTmpSize(shape({kCount}), ge::DT_FLOAT, ge::DT_UINT32, false, {}, most, least);
    run([&] {
      const auto src = tensor<T>(x), dst = blank<T>(kCount);
      const auto indices = blank<u32>(kCount);
      const auto moved = blank<std::int64_t>(kCount);
      Sort(dst, indices, src, scratch(), kCount);
      expect("up", dst, arranged(x.data(), up)), expect("indices", indices, up);
      Sort<T, std::int64_t, false, kDescending>(dst, moved, src, tensor<std::int64_t>(labels), kCount);
      expect("labels", moved, arranged(labels.data(), down));
    });
  }

  template <class T, TopKMode mode, bool labelled, const TopKConfig& config = defaultTopKConfig>
  void check_top(int rows, int inner, int k, bool largest) {
    constexpr bool kSmall = mode == TopKMode::TOPK_NSMALL;
    const Numbers x = random<T>(rows * inner, -99, 99),
                  labels = counting(kSmall ? x.size() : inner, labelled ? 1000 : 0);
    const bool finishes = !kSmall && config.algo == TopKAlgo::MERGE_SORT;
    Numbers values, indices, finished(rows);
    finished[1] = 1;
    for (int row = 0; row < rows; ++row) {
      const Numbers order = stable_order(&x[row * inner], inner, largest);
      for (int i = 0; i < k; ++i) {
        values.push_back(x[row * inner + u32(order[i])]);
        indices.push_back(
            finishes && row == 1 ? inner : labels[u32(order[i]) + (kSmall && labelled ? row * inner : 0)]);
      }
      if (!kSmall)
        values.resize(round_up(values.size(), 32 / sizeof(T)), NAN),
            indices.resize(round_up(indices.size(), 8), NAN);
    }
    EXPECT_TRUE(GetTopKMaxMinTmpSize(inner, rows, k, false, labelled, mode, largest,
                                     sizeof(T) == 2 ? ge::DT_FLOAT16 : ge::DT_FLOAT, config, most, least));
    run([&] {
      const auto dst = blank<T>(values.size());
      const auto dst_index = blank<std::int32_t>(indices.size());
      TopK<T, labelled, !kSmall, false, mode, config>(
          dst, dst_index, tensor<T>(x), tensor<std::int32_t>(labels),
          tensor<std::uint8_t>(finished).template ReinterpretCast<bool>(), scratch(), k, {},
          {rows, inner, inner}, largest);
      expect("values", dst, values), expect("indices", dst_index, indices);
    });
  }

  /// `places(i)` gives where element i of the logical tensor lies in the source and in the result.
  template <class T, class Move>
  void check_move(u32 count, u32 src_size, u32 dst_size,
                  const std::function<std::pair<u32, u32>(u32)>& places, Move move, double padding = NAN) {
    const Numbers x = random<T>(src_size, 1, 127);
    Numbers wanted(dst_size, padding);
    for (u32 i = 0; i < count; ++i) wanted.at(places(i).second) = x.at(places(i).first);
    run([&] {
      const auto dst = blank<T>(dst_size);
      move(dst, tensor<T>(x));
      expect("dst", dst, wanted);
    });
  }

  template <class T>
  void check_transpose(TransposeType kind, const ge::Shape& extents, u32 src_size, u32 dst_size,
                       const std::function<std::pair<u32, u32>(u32)>& places) {
    SCOPED_TRACE(static_cast<int>(kind));
    ConfusionTransposeTiling tiling;
    GetTransposeMaxMinTmpSize(extents, sizeof(T), u32(kind), most, least);
    GetTransposeTilingInfo(extents, least, sizeof(T), u32(kind), tiling);
    check_move<T>(extents.GetShapeSize(), src_size, dst_size, places,
                  [&](auto dst, auto src) { Transpose(dst, src, scratch(), kind, tiling); });
  }

  template <class T>
  void check_heads(u32 b, u32 n, u32 s, u32 d) {
    const u32 dp = round_up(d, 16), hp = round_up(n * d, 16), per_head = b * n * s * dp, joined = b * s * hp;
    const auto fractal = [](u32 rows, u32 row, u32 column) {
      return (column / 16 * rows + row) * 16 + column % 16;
    };
    for (int kind = 1; kind <= 6; ++kind) {
      const bool splits = kind == 3 || kind == 4;
      check_transpose<T>(
          TransposeType(kind), shape({b, n, s, d}), splits ? joined : per_head,
          kind >= 2 && kind <= 4 ? per_head : joined, [&](u32 i) {
            const u32 batch = i / (n * s * d), head = i / (s * d) % n, row = i / d % s, column = i % d;
            const u32 heads_nz = (batch * n + head) * s * dp + fractal(s, row, column);
            const u32 joined_nz = batch * s * hp + fractal(s, row, head * d + column);
            const u32 joined_nd = (batch * s + row) * hp + head * d + column;
            const u32 results[] = {joined_nd, (batch * s + row) * n * dp + fractal(n, head, column),
                                   heads_nz,  ((batch * n + head) * s + row) * dp + column,
                                   joined_nd, joined_nz};
            return std::pair{splits ? joined_nz : heads_nz, results[kind - 1]};
          });
    }
    check_transpose<T>(TRANSPOSE_ND2ND_ONLY, shape({32, 48}), 1536, 1536, [](u32 i) {
      return std::pair{i, i % 48 * 32 + i / 48};
    });
  }

  template <class T>
  void check_padding(u32 rows, u32 width, u32 kept, std::uint16_t left) {
    const u32 pitch = round_up(width, 32 / sizeof(T));
    const auto right = static_cast<std::uint16_t>(pitch - kept - left);
    PadTiling tiling;
    GetPadMaxMinTmpSize(shape({rows, width}), sizeof(T), most, least);
    PadTilingFunc(shape({rows, width}), shape({rows, kept}), least, sizeof(T), tiling);
    check_move<T>(
        rows * kept, rows * width, rows * pitch,
        [&](u32 i) {
          return std::pair{i / kept * width + i % kept, i / kept * pitch + left + i % kept};
        },
        [&](auto dst, auto src) {
          Pad(dst, src, {left, right, -7}, scratch(), tiling);
        },
        -7);
    UnPadTiling back;
    UnPadTilingFunc(shape({rows, pitch}), 0, sizeof(T), back);
    check_move<T>(
        rows * kept, rows * pitch, rows * kept,
        [&](u32 i) {
          return std::pair{i / kept * pitch + i % kept, i};
        },
        [&](auto dst, auto src) {
          UnPad(dst, src, {0, std::uint16_t(left + right)}, back);
        });
  }

  template <DataFormat format>
  void check_volume() {
    [[maybe_unused]] static constexpr TransDataConfig kTo{DataFormat::NCDHW, format},
        kFrom{format, DataFormat::NCDHW};
    constexpr u32 kN = 3, kC = 19, kD = 2, kArea = 21, kPlanes = kN * kC * kD;
    constexpr bool kFractal = format == DataFormat::FRACTAL_Z_3D;
    constexpr u32 kPacked = (kFractal ? 16 : kN) * kD * 32 * kArea;
    const auto places = [](u32 i) {
      const u32 n = i / (kC * kD * kArea), c = i / (kD * kArea) % kC, d = i / kArea % kD,
                at = (d * 2 + c / 16) * kArea + i % kArea;
      return std::pair{i / kArea * 32 + i % kArea,
                       (kFractal ? at * 16 + n : n * kD * 2 * kArea + at) * 16 + c % 16};
    };
    const auto layout = MakeLayout(MakeShape(kN, kC, kD, 3, 7), MakeStride());
    const auto packed = [&] {
      if constexpr (kFractal) {
        return MakeLayout(MakeShape(kD, 2, 3, 7, 1, 16, 16), MakeStride());
      } else {
        return MakeLayout(MakeShape(kN, kD, 2, 3, 7, 16), MakeStride());
      }
    }();
    const TransDataParams<decltype(layout), decltype(packed)> params{layout, packed};
    const TransDataParams<decltype(packed), decltype(layout)> back{packed, layout};
    EXPECT_TRUE(GetTransDataMaxMinTmpSize(platform(), shape({kN, kC, kD, 3, 7}), {}, ge::DT_FLOAT16, kTo,
                                          most, least));
    check_move<half>(
        kPlanes * kArea, kPlanes * 32, kPacked, places,
        [&](auto dst, auto src) { TransData<kTo>(dst, src, scratch(), params); }, 0);
    check_move<half>(
        kPlanes * kArea, kPacked, kPlanes * 32,
        [&](u32 i) {
          return std::pair{places(i).second, places(i).first};
        },
        [&](auto dst, auto src) { TransData<kFrom>(dst, src, back); });
  }
};

TEST_P(Order, RecordsSortStably) {
  for (const u32 count : {32U, 160U, 672U, 4128U}) check_records<half>(count);
  check_records<float>(2304);
}

TEST_P(Order, MrgSortSaysWhatItTookFromEachQueue) {
  run([&] {
    const std::uint16_t lengths[] = {2, 3, 0, 0};
    u32 taken[4] = {};
    const auto dst = blank<float>(10);
    MrgSort<float, true>(dst, {tensor<float>({9, 0, 5, 0}), tensor<float>({7, 0, 3, 0, 1, 0}), {}, {}},
                         lengths, taken, 0b11, 1);
    expect("merged", dst, {9, 0, 7, 0, 5, 0});
    EXPECT_EQ(std::vector(taken, taken + 2), (std::vector<u32>{2, 1}));
  });
}

TEST_P(Order, ValuesOfAnyTypeSortStably) {
  if (older()) GTEST_SKIP() << "only dav-3510 has a SortConfig";
  check_values<std::int8_t>(-128, 127);
  check_values<std::uint16_t>(0, 65535);
  check_values<std::int32_t>(-2e5, 2e5);
  check_values<std::int64_t>(-4e15, 4e15);
  check_values<bfloat16_t>(-9, 9);
}

TEST_P(Order, TopKFindsEitherEnd) {
  for (const bool largest : {true, false}) {
    check_top<float, TopKMode::TOPK_NORMAL, false>(3, 288, 70, largest);
    check_top<half, TopKMode::TOPK_NORMAL, true>(2, 64, 5, largest);
    check_top<half, TopKMode::TOPK_NSMALL, false>(37, 32, 3, largest);
    check_top<float, TopKMode::TOPK_NSMALL, true>(19, 32, 5, largest);
    if (older()) continue;
    check_top<std::int32_t, TopKMode::TOPK_NORMAL, false, kRadix>(3, 96, 9, largest);
    check_top<std::int16_t, TopKMode::TOPK_NSMALL, true, kRadix>(5, 32, 3, largest);
  }
}

TEST_P(Order, TopKPutsNanFirstInEitherOrder) {
  for (const bool largest : {true, false}) {
    run([&] {
      Numbers x = counting(32);
      x[11] = NAN;
      const auto index = blank<std::int32_t>(2);
      TopK(blank<float>(2), index, tensor<float>(x), {}, {}, 2, {}, {1, 32, 32}, largest);
      expect("index", index, {11, largest ? 31.0 : 0.0});
    });
  }
}

TEST_P(Order, HeadsAreSplitAndJoined) {
  check_heads<half>(2, 16, 16, 32);
  check_heads<half>(2, 3, 48, 21);
  check_heads<float>(1, 5, 32, 6);
}

TEST_P(Order, AxesOfAnyLengthAreSwapped) {
  if (older()) GTEST_SKIP() << "only dav-3510 has these";
  const ge::Shape extents = shape({5, 7, 23});
  check_transpose<float>(TRANSPOSE_ND2ND_021, extents, 805, 805, [](u32 i) {
    return std::pair{i, (i / 161 * 23 + i % 23) * 7 + i / 23 % 7};
  });
  check_transpose<half>(TRANSPOSE_ND2ND_102, extents, 805, 805, [](u32 i) {
    return std::pair{i, (i / 23 % 7 * 5 + i / 161) * 23 + i % 23};
  });
  check_transpose<std::int8_t>(TRANSPOSE_ND2ND_210, extents, 805, 805, [](u32 i) {
    return std::pair{i, (i % 23 * 7 + i / 23 % 7) * 5 + i / 161};
  });
  check_transpose<std::int8_t>(TRANSPOSE_ND2NZ_WITH_INTLV, shape({32, 6}), 192, 192, [](u32 i) {
    return std::pair{i, (i % 6 / 2 * 32 + i / 6) * 2 + i % 2};
  });
}

TEST_P(Order, RowsArePaddedAndUnpadded) {
  check_padding<float>(8, 69, 69, 2);
  check_padding<half>(272, 5, 5, 3);
  check_padding<half>(4, 32, 29, 0);
}

TEST_P(Order, VolumesArePackedAndUnpacked) {
  check_volume<DataFormat::NDC1HWC0>();
  check_volume<DataFormat::FRACTAL_Z_3D>();
}

ASCSIM_MATRIX_SUITE(Order);

}  // namespace
}  // namespace ascsim::test
