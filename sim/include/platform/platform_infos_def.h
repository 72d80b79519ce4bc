// The older way to ask about the chip. platform_ascendc.h gives the same answers.
#pragma once

#include <cstdint>
#include <map>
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
  /// An entry of the chip's description, such as "version", "Short_SoC_version". False if there is none.
  bool GetPlatformRes(const std::string& label, const std::string& key, std::string& value) const;
  bool GetPlatformRes(const std::string& label, std::map<std::string, std::string>& values) const;
  template <class... Arguments>
  bool GetPlatformResWithLock(Arguments&&... arguments) const {
    return GetPlatformRes(arguments...);
  }
};

struct PlatformInfo {
  struct {
    std::string short_soc_version;
  } str_info;
  struct {
    std::uint32_t ai_core_cnt = 0, vector_core_cnt = 0;
    std::uint64_t l2_size = 0;
  } soc_info;
  struct {
    std::uint64_t ub_size = 0;
  } ai_core_spec;
};

struct OptionalInfo {
  std::string soc_version;
};

struct PlatformInfoManager {
  static PlatformInfoManager& Instance();
  /// Gives 0 for success.
  std::uint32_t GetPlatformInfoWithOutSocVersion(PlatformInfo& info, OptionalInfo& optional) const;
};

}  // namespace fe
