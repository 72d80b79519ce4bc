// What a kernel can ask about its launch and its core, and the core's control register.
#pragma once

#include <cstdint>

#include "ascsim/api/sync.h"
#include "ascsim/runtime.h"
#include "models/isa/scalar.h"

namespace ascsim::api {

/// Puts the mask, the atomic mode and the control register back to what a kernel starts with.
void reset_core_state();

std::int64_t read_control(int first_bit, int last_bit);
void write_control(int first_bit, int last_bit, std::int64_t value);
void write_whole_control(std::uint64_t value);
void set_overflow(bool passes);
void reset_control(int first_bit, int last_bit);
bool saturates(bool casts);
void set_saturation(bool casts, bool on);

std::int64_t system_cycle();
std::uint32_t sub_block();
std::uint32_t sub_blocks();
/// Whether the running core is of that kind. Stops the run if the launch has none that is.
bool runs_here(bool for_cube);
std::uint32_t arch_version();
std::uint32_t runtime_ub_bytes();
void check_ub_size_call();
std::int64_t squeezed_bytes();
void clear_squeezed_bytes();
std::uint8_t*& system_workspace();

/// Stops the run: the call exists on the chip, but not in the model.
[[noreturn]] void not_modelled(const char* api);

}  // namespace ascsim::api

namespace AscendC {

inline constexpr std::uint64_t RESERVED_WORKSPACE = 16 << 20;

enum class SaturationMode : std::uint8_t { FLOAT, CAST };
enum class SpecialPurposeReg { AR = 74 };
enum class EngineType : std::int32_t { AIC = 1, AIV = 2 };
enum class AtomicDtype {
  ATOMIC_NONE,
  ATOMIC_F32,
  ATOMIC_F16,
  ATOMIC_S16,
  ATOMIC_S32,
  ATOMIC_S8,
  ATOMIC_BF16
};
enum class AtomicOp { ATOMIC_SUM };

ASCSIM_API void InitSocState() { ascsim::api::reset_core_state(); }

ASCSIM_API std::int64_t GetBlockIdx() { return ascsim::isa::core().block_index; }
ASCSIM_API std::int64_t GetBlockNum() { return ascsim::isa::core().block_count; }

ASCSIM_API std::int64_t GetSubBlockIdx() { return ascsim::api::sub_block(); }
ASCSIM_API std::int64_t GetSubBlockNum() { return ascsim::api::sub_blocks(); }
ASCSIM_API std::int64_t GetTaskRatio() { return GetSubBlockNum(); }
ASCSIM_API std::int64_t GetTaskRation() { return GetTaskRatio(); }

template <EngineType engine, auto funPtr, class... Args>
ASCSIM_API void Async([[maybe_unused]] Args... args) {
  if (ascsim::api::runs_here(engine == EngineType::AIC)) funPtr(args...);
}

constexpr std::int16_t GetDataBlockSizeInBytes() { return ascsim::kBlockBytes; }
constexpr std::uint32_t GetVecLen() { return ascsim::kVectorBytes; }
/// Only dav-3510 has this call, and there it is a constant.
ASCSIM_API constexpr std::uint32_t GetUBSizeInBytes() {
  if (!__builtin_is_constant_evaluated()) ascsim::api::check_ub_size_call();
  return 248 * 1024;
}
ASCSIM_API std::uint32_t GetRuntimeUBSize() { return ascsim::api::runtime_ub_bytes(); }
ASCSIM_API void GetArchVersion(std::uint32_t& coreVersion) { coreVersion = ascsim::api::arch_version(); }
ASCSIM_API std::int64_t GetSystemCycle() { return ascsim::api::system_cycle(); }

ASCSIM_API void SetSysWorkspaceForce(std::uint8_t* workspace) { ascsim::api::system_workspace() = workspace; }
/// In an operator, the framework has set it already, and the kernel's parameter is the user's part.
ASCSIM_API void SetSysWorkspace(std::uint8_t* workspace) {
  if (ascsim::api::system_workspace() == nullptr) SetSysWorkspaceForce(workspace);
}
ASCSIM_API void SetSysWorkSpace(std::uint8_t* workspace) { SetSysWorkspace(workspace); }
ASCSIM_API std::uint8_t* GetUserWorkspace(std::uint8_t* workspace) {
  std::uint8_t* const system = ascsim::api::system_workspace();
  if (workspace == nullptr || (system != nullptr && workspace == system + RESERVED_WORKSPACE))
    return workspace;
  return workspace + RESERVED_WORKSPACE;
}

template <std::int8_t startBit, std::int8_t endBit>
ASCSIM_API std::int64_t GetCtrlSpr() {
  return ascsim::api::read_control(startBit, endBit);
}
template <std::int8_t startBit, std::int8_t endBit>
ASCSIM_API void SetCtrlSpr(std::int64_t value) {
  ascsim::api::write_control(startBit, endBit, value);
}
template <std::int8_t startBit, std::int8_t endBit>
ASCSIM_API void ResetCtrlSpr() {
  ascsim::api::reset_control(startBit, endBit);
}
template <SpecialPurposeReg spr>
ASCSIM_API std::int64_t GetSpr() {
  return ascsim::api::squeezed_bytes();
}
template <SpecialPurposeReg spr>
ASCSIM_API void ClearSpr() {
  ascsim::api::clear_squeezed_bytes();
}
template <SaturationMode mode>
ASCSIM_API bool GetSaturationFlag() {
  return ascsim::api::saturates(mode == SaturationMode::CAST);
}
template <SaturationMode mode>
ASCSIM_API void SetSaturationFlag(bool enableSat) {
  ascsim::api::set_saturation(mode == SaturationMode::CAST, enableSat);
}

// The atomic write-back of the data cache is not modelled, so it can only be off.
template <AtomicDtype type, AtomicOp op>
ASCSIM_API void SetStoreAtomicConfig() {
  if constexpr (type != AtomicDtype::ATOMIC_NONE) ascsim::api::not_modelled("SetStoreAtomicConfig");
}
ASCSIM_API void GetStoreAtomicConfig(std::uint16_t& atomicType, std::uint16_t& atomicOp) {
  atomicType = static_cast<std::uint16_t>(AtomicDtype::ATOMIC_NONE);
  atomicOp = static_cast<std::uint16_t>(AtomicOp::ATOMIC_SUM);
}

struct CheckLocalMemoryIAParam {
  std::uint8_t enableBit = 0;
  std::uint32_t startAddr = 0;
  std::uint32_t endAddr = 0;
  bool isScalarRead = false;
  bool isScalarWrite = false;
  bool isVectorRead = false;
  bool isVectorWrite = false;
  bool isMteRead = false;
  bool isMteWrite = false;
  bool isEnable = false;
  std::uint32_t reserved = 0;
};

ASCSIM_API void CheckLocalMemoryIA(const CheckLocalMemoryIAParam& checkParams) {
  if (checkParams.isEnable) ascsim::api::not_modelled("CheckLocalMemoryIA");
}
ASCSIM_API std::int64_t GetProgramCounter() { ascsim::api::not_modelled("GetProgramCounter"); }
ASCSIM_API void* GetSsbufBaseAddr() { ascsim::api::not_modelled("GetSsbufBaseAddr"); }

}  // namespace AscendC

ASCSIM_API std::uint8_t* GetSysWorkSpacePtr() { return ascsim::api::system_workspace(); }
ASCSIM_API std::int64_t get_block_idx() { return AscendC::GetBlockIdx() / AscendC::GetSubBlockNum(); }
ASCSIM_API std::int64_t get_block_num() { return AscendC::GetBlockNum(); }
ASCSIM_API std::int64_t get_subblockid() { return AscendC::GetSubBlockIdx(); }
ASCSIM_API std::int64_t get_subblockdim() { return AscendC::GetSubBlockNum(); }

namespace ascsim::api {

/// What a kernel that is built with HAVE_WORKSPACE does first to its workspace parameter.
template <class T>
ASCSIM_API T* enter_workspace(T* parameter) {
  system_workspace() = static_cast<std::uint8_t*>(const_cast<void*>(static_cast<const void*>(parameter)));
  return reinterpret_cast<T*>(AscendC::GetUserWorkspace(system_workspace()));
}

}  // namespace ascsim::api

namespace AscendC {
using ::GetSysWorkSpacePtr;
}
