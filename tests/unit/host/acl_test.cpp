// The host side: ACL, the platform and tiling data.
#include <gmock/gmock.h>

#include <array>

#include "acl/acl.h"
#include "tests/support/bench.h"
#include "tiling/tiling_api.h"

namespace ascsim::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr aclrtMemcpyKind kAny = ACL_MEMCPY_DEFAULT;

class Acl : public testing::Test {
 protected:
  Acl() {
    aclrtSetDevice(0);
    aclrtCreateStream(&stream);
    aclrtMalloc(reinterpret_cast<void**>(&device), 8, ACL_MEM_MALLOC_HUGE_FIRST);
  }
  ~Acl() override {
    aclrtFree(device);
    aclrtResetDeviceForce(0);
  }

  aclrtStream stream = nullptr;
  char* device = nullptr;
  std::array<char, 9> host{};
};

TEST_F(Acl, CopiesAndFillsReachDeviceMemory) {
  EXPECT_EQ(aclrtMemcpy(device, 8, "abcdefgh", 8, ACL_MEMCPY_HOST_TO_DEVICE), ACL_SUCCESS);
  EXPECT_EQ(aclrtMemsetAsync(device + 1, 7, '.', 2, stream), ACL_SUCCESS);
  EXPECT_EQ(aclrtMemcpy2dAsync(device + 3, 3, "1234", 2, 2, 2, kAny, stream), ACL_SUCCESS);
  EXPECT_EQ(aclrtMemcpyAsync(host.data(), 8, device, 8, ACL_MEMCPY_DEVICE_TO_HOST, stream), ACL_SUCCESS);
  EXPECT_EQ(aclrtSynchronizeStream(stream), ACL_SUCCESS);
  EXPECT_STREQ(host.data(), "a..12f34");
}

TEST_F(Acl, ABadCopyFailsAndWritesNothing) {
  EXPECT_EQ(aclrtMemcpy(nullptr, 8, device, 8, kAny), ACL_ERROR_INVALID_PARAM);
  EXPECT_EQ(aclrtMemcpy(host.data(), 4, "abcdefgh", 8, kAny), ACL_ERROR_RT_PARAM_INVALID);
  EXPECT_EQ(aclrtMemcpy2d(host.data(), SIZE_MAX, device, 1, 1, 3, kAny), ACL_ERROR_RT_PARAM_INVALID);
  EXPECT_EQ(aclrtMemset(device + 4, 8, 1, 8), ACL_ERROR_RT_PARAM_INVALID);
  EXPECT_EQ(aclrtMemcpy(host.data(), 9, device, 9, kAny), ACL_ERROR_RT_PARAM_INVALID);
  EXPECT_THAT(host, testing::Each(0));
  EXPECT_THAT(aclGetRecentErrMsg(), HasSubstr("src needs 9 bytes, but its allocation ends after 8"));
  EXPECT_EQ(aclGetRecentErrMsg(), nullptr);
}

TEST_F(Acl, MemoryIsFreedOnceByItsOwnCall) {
  void* memory = nullptr;
  EXPECT_EQ(aclrtMalloc(&memory, 0, ACL_MEM_MALLOC_HUGE_FIRST), ACL_ERROR_INVALID_PARAM);
  EXPECT_EQ(aclrtMalloc(&memory, SIZE_MAX, ACL_MEM_MALLOC_HUGE_FIRST), ACL_ERROR_RT_MEMORY_ALLOCATION);
  ASSERT_EQ(aclrtMallocHost(&memory, 4), ACL_SUCCESS);
  EXPECT_EQ(aclrtMemcpy(memory, 8, device, 8, kAny), ACL_ERROR_RT_PARAM_INVALID);
  EXPECT_EQ(aclrtFree(memory), ACL_ERROR_RT_PARAM_INVALID);
  EXPECT_EQ(aclrtFreeHost(device), ACL_ERROR_RT_PARAM_INVALID);
  EXPECT_EQ(aclrtFreeHost(memory), ACL_SUCCESS);
  ASSERT_EQ(aclrtMalloc(&memory, 4, ACL_MEM_MALLOC_HUGE_FIRST), ACL_SUCCESS);
  EXPECT_EQ(aclrtFree(memory), ACL_SUCCESS);
  EXPECT_EQ(aclrtFree(memory), ACL_ERROR_RT_PARAM_INVALID);
  EXPECT_EQ(aclrtMemset(memory, 4, 0, 4), ACL_ERROR_RT_PARAM_INVALID);
}

TEST_F(Acl, ADestroyedStreamIsRefused) {
  EXPECT_EQ(aclrtDestroyStream(stream), ACL_SUCCESS);
  EXPECT_EQ(aclrtSynchronizeStream(stream), ACL_ERROR_RT_STREAM_CONTEXT);
  EXPECT_EQ(aclrtMemsetAsync(device, 8, 0, 8, stream), ACL_ERROR_RT_STREAM_CONTEXT);
  EXPECT_EQ(aclrtSynchronizeStream(nullptr), ACL_SUCCESS);
}

TEST_F(Acl, ResourcesNeedADevice) {
  EXPECT_EQ(aclrtSetDevice(-1), ACL_ERROR_RT_INVALID_DEVICEID);
  EXPECT_EQ(aclrtResetDevice(0), ACL_SUCCESS);
  EXPECT_EQ(aclrtCreateStream(&stream), ACL_ERROR_RT_CONTEXT_NULL);
  aclrtContext context = nullptr;
  EXPECT_EQ(aclrtCreateContext(&context, 0), ACL_SUCCESS);
  EXPECT_EQ(aclrtCreateStream(&stream), ACL_SUCCESS);
  EXPECT_EQ(aclrtDestroyContext(context), ACL_SUCCESS);
}

TEST_F(Acl, CapturedWorkWaitsForTheGraphAlsoOnAJoinedStream) {
  aclrtStream second = nullptr;
  aclrtEvent event = nullptr;
  aclmdlRI graph = nullptr;
  aclrtCreateStream(&second);
  aclrtCreateEvent(&event);
  char source = 'a';
  ASSERT_EQ(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL), ACL_SUCCESS);
  aclrtMemcpyAsync(device, 8, &source, 1, kAny, stream);
  aclrtRecordEvent(event, stream);
  aclrtStreamWaitEvent(second, event);
  aclrtMemcpyAsync(host.data(), 8, device, 1, kAny, second);
  EXPECT_EQ(aclrtSynchronizeStream(second), ACL_ERROR_RT_STREAM_CAPTURED);
  ASSERT_EQ(aclmdlRICaptureEnd(stream, &graph), ACL_SUCCESS);
  EXPECT_EQ(host[0], 0);
  for (source = 'b'; source <= 'c'; ++source) {
    EXPECT_EQ(aclmdlRIExecuteAsync(graph, stream), ACL_SUCCESS);
    EXPECT_EQ(host[0], source);
  }
  EXPECT_EQ(aclmdlRICaptureEnd(stream, &graph), ACL_ERROR_RT_STREAM_NOT_CAPTURED);
}

TEST(AclTypes, Float16RoundsToEven) {
  EXPECT_EQ(aclFloatToFloat16(2049), 0x6800);
  EXPECT_EQ(aclFloatToFloat16(2051), 0x6802);
  EXPECT_EQ(aclFloat16ToFloat(0xc100), -2.5F);
  EXPECT_EQ(aclDataTypeSize(ACL_BF16), 2U);
}

TEST(Platform, DescribesTheSimulatedChip) {
  using namespace platform_ascendc;
  const Bench bench(Arch::dav_2201, {.adjust = [](ChipSpec& chip) { chip.ub.usable_bytes = 65536; }});
  PlatformAscendC platform = *PlatformAscendCManager::GetInstance();
  std::uint64_t ub_bytes = 0;
  platform.ReserveLocalMemory(ReservedSize::RESERVED_SIZE_16K);
  platform.GetCoreMemSize(CoreMemType::UB, ub_bytes);
  EXPECT_EQ(ub_bytes, 65536U - 256 - 16384);
  EXPECT_EQ(platform.GetCoreNumAiv(), Bench::kCores);
  EXPECT_EQ(platform.GetCurNpuArch(), NpuArch::DAV_2201);
  EXPECT_EQ(platform.GetVecRegLen(), 0U);
  EXPECT_EQ(platform.CalcTschNumBlocks(39, 20, 40), 20U);
}

BEGIN_TILING_DATA_DEF(Inner)
TILING_DATA_FIELD_DEF_ARR(std::uint16_t, 3, sizes);
END_TILING_DATA_DEF;

BEGIN_TILING_DATA_DEF(Outer)
TILING_DATA_FIELD_DEF_STRUCT(Inner, inner);
TILING_DATA_FIELD_DEF(std::uint8_t, flag);
TILING_DATA_FIELD_DEF(std::int64_t, total);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Example, Outer)

TEST(TilingData, HasTheLayoutOfTheSameCStructure) {
  struct {
    std::uint16_t sizes[3];
    std::uint8_t flag;
    std::int64_t total;
  } plain{};
  const std::uint16_t sizes[] = {1, 2, 3, 4};
  Outer data;
  data.inner.set_sizes(sizes);
  data.set_flag(5);
  data.set_total(-6);
  ASSERT_EQ(data.GetDataSize(), sizeof plain);
  data.SaveToBuffer(&plain, sizeof plain - 1);
  EXPECT_EQ(plain.flag, 0);
  data.SaveToBuffer(&plain, sizeof plain);
  EXPECT_THAT(plain.sizes, ElementsAre(1, 2, 3));
  EXPECT_EQ(plain.flag, 5);
  EXPECT_EQ(plain.total, -6);
}

}  // namespace
}  // namespace ascsim::test
