#include "models/machine/capabilities.h"
#include "models/machine/chip_spec.h"
#include "platform/platform_infos_def.h"
#include "tiling/platform/platform_ascendc.h"

namespace fe {

using platform_ascendc::PlatformAscendC;

PlatFormInfos& PlatFormInfos::instance() {
  static PlatFormInfos platform;
  return platform;
}

std::uint32_t PlatFormInfos::GetCoreNum() const { return PlatformAscendC(nullptr).GetCoreNum(); }

std::uint32_t PlatFormInfos::GetCoreNumByType(const std::string& type) const {
  return type == "VectorCore" ? GetCoreNum() : PlatformAscendC(nullptr).GetCoreNumAic();
}

void PlatFormInfos::GetLocalMemSize(const LocalMemType& type, std::uint64_t& size) const {
  PlatformAscendC(nullptr).GetCoreMemSize(static_cast<platform_ascendc::CoreMemType>(type), size);
}

bool PlatFormInfos::GetPlatformRes(const std::string& label,
                                   std::map<std::string, std::string>& values) const {
  const auto size_of = [&](LocalMemType type) {
    std::uint64_t bytes = 0;
    GetLocalMemSize(type, bytes);
    return std::to_string(bytes);
  };
  const ascsim::ChipSpec& chip = ascsim::active_chip();
  if (label == "version") {
    values = {{"SoC_version", chip.soc},
              {"Short_SoC_version", ascsim::capabilities(chip.arch).soc_family},
              {"NpuArch", std::to_string(static_cast<int>(chip.arch))}};
  } else if (label == "SoCInfo") {
    values = {{"ai_core_cnt", std::to_string(GetCoreNumByType("AICore"))},
              {"cube_core_cnt", std::to_string(GetCoreNumByType("CubeCore"))},
              {"vector_core_cnt", std::to_string(GetCoreNum())},
              {"l2_size", size_of(LocalMemType::L2)}};
  } else if (label == "AICoreintrinsicDtypeMap") {
    // The routes of the cube core, with their types. Those that it lacks have no entry.
    const bool is_3510 = chip.arch == ascsim::Arch::dav_3510;
    values = {{"Intrinsic_fix_pipe_l0c2out", "f32,s32,f16"},
              {"Intrinsic_data_move_out2l1_nd2nz", "u8,s8,f16,bf16,u16,s16,f32,s32,u32"},
              {"Intrinsic_data_move_l12bt", is_3510 ? "f16,bf16,f32,s32" : "f16,f32,s32"}};
    if (is_3510) values["Intrinsic_data_move_out2l1_dn2nz"] = values["Intrinsic_data_move_out2l1_nd2nz"];
  } else if (label == "AICoreSpec") {
    values = {{"ub_size", size_of(LocalMemType::UB)},     {"ubblock_size", "32"},
              {"l1_size", size_of(LocalMemType::L1)},     {"l0_a_size", size_of(LocalMemType::L0_A)},
              {"l0_b_size", size_of(LocalMemType::L0_B)}, {"l0_c_size", size_of(LocalMemType::L0_C)}};
  } else {
    return false;
  }
  return true;
}

bool PlatFormInfos::GetPlatformRes(const std::string& label, const std::string& key,
                                   std::string& value) const {
  std::map<std::string, std::string> values;
  if (!GetPlatformRes(label, values) || !values.contains(key)) return false;
  value = values[key];
  return true;
}

PlatformInfoManager& PlatformInfoManager::Instance() {
  static PlatformInfoManager manager;
  return manager;
}

std::uint32_t PlatformInfoManager::GetPlatformInfoWithOutSocVersion(PlatformInfo& info,
                                                                    OptionalInfo& optional) const {
  const PlatFormInfos& platform = PlatFormInfos::instance();
  platform.GetPlatformRes("version", "Short_SoC_version", info.str_info.short_soc_version);
  platform.GetPlatformRes("version", "SoC_version", optional.soc_version);
  platform.GetLocalMemSize(LocalMemType::L2, info.soc_info.l2_size);
  platform.GetLocalMemSize(LocalMemType::UB, info.ai_core_spec.ub_size);
  info.soc_info.ai_core_cnt = platform.GetCoreNumByType("AICore");
  info.soc_info.vector_core_cnt = platform.GetCoreNum();
  return 0;
}

}  // namespace fe
