#include <fmt/core.h>

#include <string_view>

#include "models/machine/capabilities.h"
#include "models/machine/chip_spec.h"
#include "models/memory/gm_space.h"
#include "register/tilingdata_base.h"
#include "tiling/platform/platform_ascendc.h"

namespace platform_ascendc {
namespace {

using ascsim::active_chip;

const ascsim::Capabilities& has() { return ascsim::capabilities(active_chip().arch); }

}  // namespace

std::uint32_t PlatformAscendC::GetCoreNumAiv() const { return active_chip().cores; }

std::uint32_t PlatformAscendC::CalcTschNumBlocks(std::uint32_t sliceNum, std::uint32_t aicCoreNum,
                                                 std::uint32_t aivCoreNum) const {
  if (aicCoreNum == 0 || aivCoreNum < aicCoreNum) return sliceNum;
  return ascsim::ceil_div(sliceNum, aivCoreNum / aicCoreNum);
}

void PlatformAscendC::GetCoreMemSize(const CoreMemType& memType, std::uint64_t& size) const {
  constexpr std::uint64_t kKib = 1024;
  switch (memType) {
    case CoreMemType::UB:
      size = active_chip().ub.usable_bytes - active_chip().ub.held_back_bytes - reserved_bytes_;
      return;
    case CoreMemType::L2: size = static_cast<std::uint64_t>(active_chip().gm.l2_mib * kKib * kKib); return;
    case CoreMemType::HBM: size = ascsim::isa::GmSpace::kBytes; return;
    case CoreMemType::L1: size = active_chip().cube.l1_bytes; return;
    case CoreMemType::L0_A:
    case CoreMemType::L0_B: size = active_chip().cube.l0_bytes; return;
    case CoreMemType::L0_C: size = active_chip().cube.l0c_bytes; return;
    case CoreMemType::FB: size = active_chip().cube.fixpipe_buffer_bytes; return;
    case CoreMemType::BT: size = active_chip().cube.bias_table_bytes; return;
    case CoreMemType::RESERVED: break;
  }
  size = 0;
}

void PlatformAscendC::GetCoreMemBw(const CoreMemType& memType, std::uint64_t& bwSize) const {
  const ascsim::ChipSpec& chip = active_chip();
  double rate = 0;
  if (memType == CoreMemType::L2) rate = chip.mte2.bytes_per_cycle;
  if (memType == CoreMemType::HBM) rate = chip.gm.gigabytes_per_second * 1000 / chip.clock_mhz / chip.cores;
  bwSize = static_cast<std::uint64_t>(rate);
}

SocVersion PlatformAscendC::GetSocVersion() const {
  return has().soc_family == std::string_view("Ascend950") ? SocVersion::ASCEND950 : SocVersion::ASCEND910B;
}

NpuArch PlatformAscendC::GetCurNpuArch() const { return static_cast<NpuArch>(active_chip().arch); }

std::uint32_t PlatformAscendC::GetVecRegLen() const {
  return has().vector_registers ? ascsim::kVectorBytes : 0;
}

PlatformAscendC* PlatformAscendCManager::GetInstance(const char* /*customSocVersion*/) {
  static PlatformAscendC platform(nullptr);
  return &platform;
}

}  // namespace platform_ascendc

void ascsim::runtime::save_tiling_data(void* buffer, std::size_t capacity, const void* data,
                                       std::size_t bytes) {
  if (buffer == nullptr || capacity < bytes) {
    fmt::print(stderr, "ascsim: SaveToBuffer failed: the tiling data has {} bytes and the buffer {}\n", bytes,
               buffer == nullptr ? 0 : capacity);
    return;
  }
  std::memcpy(buffer, data, bytes);
}
