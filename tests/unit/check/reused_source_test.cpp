// What a high-level call may leave in its source.
#include <gmock/gmock.h>

#include "kernel_operator.h"
#include "tests/support/bench.h"

namespace ascsim::test {
namespace {

using namespace AscendC;
using Tensor = LocalTensor<float>;

/// The findings of a kernel that runs `call`, and then stores twice what `src` holds.
std::vector<Finding> after(const std::function<void(const Tensor& dst, const Tensor& src)>& call) {
  Bench bench(Arch::dav_3510);
  auto* const out = bench.gm<float>(64);
  bench.run([&] {
    const Tensor src(TPosition::VECCALC, 0, 64), dst(TPosition::VECCALC, 1024, 64);
    GlobalTensor<float> result;
    result.SetGlobalBuffer(out);
    Duplicate(src, 0.5F, 64);
    call(dst, src);
    Muls(dst, src, 2.0F, 64);
    PipeBarrier<PIPE_ALL>();
    DataCopy(result, dst, 64);
    PipeBarrier<PIPE_ALL>();
  });
  return {bench.findings().begin(), bench.findings().end()};
}

TEST(ReusedSource, AResultThatDependsOnItIsReported) {
  constexpr std::uint32_t kShape[] = {8, 8};
  for (const auto& found : {after([](const Tensor&dst, const Tensor&src) { Sin<float, true>(dst, src, 64); }),
                            after([&](const Tensor&dst, const Tensor&src) {
                              ReduceSum<float, Pattern::Reduce::AR, true>(dst, src, kShape, true);
                            })}) {
    ASSERT_EQ(found.size(), 1U);
    EXPECT_EQ(found.front().kind, Kind::uninitialized);
    EXPECT_THAT(found.front().notes.front().text, testing::HasSubstr("isReuseSource"));
  }
}

TEST(ReusedSource, ItMayBeWrittenAgainAndIsKeptWhereTheFlagDoesNothing) {
  EXPECT_TRUE(after([](const Tensor& dst, const Tensor& src) { Sin<float, false>(dst, src, 64); }).empty());
  EXPECT_TRUE(after([](const Tensor& dst, const Tensor& src) { Tanh<float, true>(dst, src, 64); }).empty());
  EXPECT_TRUE(after([](const Tensor& dst, const Tensor& src) {
                Sin<float, true>(dst, src, 64);
                Adds(src, dst, 1.0F, 64);
              }).empty());
}

}  // namespace
}  // namespace ascsim::test
