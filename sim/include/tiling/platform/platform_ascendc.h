// What tiling code may ask about the chip. The answers describe the simulated one.
#pragma once

#include <cstdint>

#include "platform/soc_spec.h"

namespace fe {
class PlatFormInfos;
}

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };

// clang-format off
enum class SocVersion {
  ASCEND910, ASCEND910B, ASCEND310P, ASCEND310B, ASCEND950, ASCEND910_55, ASCEND910_95 = ASCEND950, AS31XM1 = 6,
  ASCEND031, ASCEND035, ASCEND310, ASCEND610, ASCEND610Lite, ASCEND910_93, BS9SX1A, BS9SX2A, HI3796CV300CS,
  HI3796CV300ES, MC61AM21A, MC62, SD3403, KIRINX90, KIRIN9030, MC32DM11A, ASCEND350, RESERVED_VERSION = 99999
};
// clang-format on

class PlatformAscendC {
 public:
  explicit PlatformAscendC(fe::PlatFormInfos* /*platformInfo*/) {}

  std::uint32_t GetCoreNum() const { return GetCoreNumAiv(); }
  std::uint32_t GetCoreNumAiv() const;
  std::uint32_t GetCoreNumAic() const { return GetCoreNumAiv() / 2; }
  /// Only older chips have vector cores outside the AI cores.
  std::uint32_t GetCoreNumVector() const { return 0; }

  std::uint32_t CalcTschNumBlocks(std::uint32_t sliceNum, std::uint32_t aicCoreNum,
                                  std::uint32_t aivCoreNum) const;
  std::uint32_t CalcTschBlockDim(std::uint32_t sliceNum, std::uint32_t aicCoreNum,
                                 std::uint32_t aivCoreNum) const {
    return CalcTschNumBlocks(sliceNum, aicCoreNum, aivCoreNum);
  }

  void GetCoreMemSize(const CoreMemType& memType, std::uint64_t& size) const;
  /// In bytes a cycle, for L2 and HBM; otherwise 0.
  void GetCoreMemBw(const CoreMemType& memType, std::uint64_t& bwSize) const;
  void ReserveLocalMemory(ReservedSize size) { reserved_bytes_ = 8192U << static_cast<int>(size); }

  std::uint32_t GetLibApiWorkSpaceSize() const { return 16U << 20; }
  /// Assumed: the documentation gives no figure.
  std::uint32_t GetResGroupBarrierWorkSpaceSize() const { return 1U << 20; }

  SocVersion GetSocVersion() const;
  NpuArch GetCurNpuArch() const;
  std::uint32_t GetVecRegLen() const;

 private:
  std::uint32_t reserved_bytes_ = 0;
};

class PlatformAscendCManager {
 public:
  /// A name changes nothing: `--soc` chooses the chip, so that tiling fits the chip that runs the kernel.
  static PlatformAscendC* GetInstance(const char* customSocVersion = nullptr);
};

}  // namespace platform_ascendc
