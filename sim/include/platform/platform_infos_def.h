// The older way to ask about the chip. platform_ascendc.h gives the same answers.
#pragma once

#include <cstdint>
#include <string>

namespace fe {

enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

class PlatFormInfos {
 public:
  static PlatFormInfos& instance();

  std::uint32_t GetCoreNum() const;
  /// "VectorCore", or else the AI cores that hold them.
  std::uint32_t GetCoreNumByType(const std::string& type) const;
  void GetLocalMemSize(const LocalMemType& type, std::uint64_t& size) const;
};

}  // namespace fe
