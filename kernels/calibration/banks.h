// The bank_conflict_ub and bank_conflict_3510 families: one small float operation, timed over many calls.
#pragma once

#include "tile_loop.h"

namespace calibration {

enum class BankWork : uint32_t {
  add_call,        // 64 repeats; `stride` is src0's repeat stride if it repeats one block, else 0
  add_loop,        // 64 trips; `stride` dependent Adds follow each
  add_two_halves,  // 32 trips that each take a vector from both halves
  gather_scatter,  // 4 trips; the indices are 0, 1, 2... or alternate between 0 and `stride`
  strided_blocks,  // 8 trips that load with `stride`, and store with it unless it is 0
  one_address,     // 8 trips that load the same vector
};

struct BankPlan {
  BankWork work;
  uint32_t src0;  // UB addresses
  uint32_t src1;
  uint32_t dst;
  uint32_t stride;
  uint32_t calls;
};

constexpr uint32_t kBankLanes = 64;
constexpr uint32_t kBankFloats = 64 * kBankLanes;

#if __NPU_ARCH__ == 3510
using Floats = __ubuf__ float*;

__simd_vf__ inline void AddLoop(Floats z, Floats x, Floats y, uint16_t chain) {
  Reg::RegTensor<float> a, b;
  Reg::MaskReg all = Reg::CreateMask<float>();
  for (uint16_t i = 0; i < kBankFloats / kBankLanes; ++i) {
    Reg::LoadAlign(a, x + i * kBankLanes);
    Reg::LoadAlign(b, y + i * kBankLanes);
    Reg::Add(b, a, b, all);
    for (uint16_t link = 0; link < chain; ++link) Reg::Adds(b, b, 1.0F, all);
    Reg::StoreAlign(z + i * kBankLanes, b, all);
  }
}

__simd_vf__ inline void AddTwoHalves(Floats z, Floats x, Floats y) {
  constexpr uint32_t kHalf = kBankFloats / 2;
  Reg::RegTensor<float> a, b, c, d, low, high;
  Reg::MaskReg all = Reg::CreateMask<float>();
  for (uint16_t i = 0; i < kHalf / kBankLanes; ++i) {
    Reg::LoadAlign(a, x + i * kBankLanes);
    Reg::LoadAlign(b, y + i * kBankLanes);
    Reg::LoadAlign(c, x + kHalf + i * kBankLanes);
    Reg::LoadAlign(d, y + kHalf + i * kBankLanes);
    Reg::Add(low, a, b, all);
    Reg::Add(high, c, d, all);
    Reg::StoreAlign(z + i * kBankLanes, low, all);
    Reg::StoreAlign(z + kHalf + i * kBankLanes, high, all);
  }
}

__simd_vf__ inline void GatherScatter(Floats data, __ubuf__ uint32_t* indices) {
  Reg::RegTensor<uint32_t> index;
  Reg::RegTensor<float> picked, sum;
  Reg::MaskReg all = Reg::CreateMask<float>();
  for (uint16_t i = 0; i < 4; ++i) {
    Reg::LoadAlign(index, indices + i * kBankLanes);
    Reg::Gather(picked, data, index, all);
    Reg::Adds(sum, picked, 1.0F, all);
    Reg::Scatter(data, sum, index, all);
  }
}

/// The steps are in floats, from trip to trip.
__simd_vf__ inline void MoveBlocks(Floats z, Floats x, uint32_t load_stride, uint32_t load_step,
                                   uint32_t store_stride, uint32_t store_step) {
  Reg::RegTensor<float> a;
  Reg::MaskReg all = Reg::CreateMask<float>();
  for (uint16_t i = 0; i < 8; ++i) {
    Reg::LoadAlign<float, Reg::DataCopyMode::DATA_BLOCK_COPY>(a, x + i * load_step, load_stride, all);
    Reg::Adds(a, a, 1.0F, all);
    Reg::StoreAlign<float, Reg::DataCopyMode::DATA_BLOCK_COPY>(z + i * store_step, a, store_stride, all);
  }
}
#endif

__aicore__ inline void CallOnce(const BankPlan& plan) {
  const LocalTensor<float> x = UbAt<float>(plan.src0, kBankFloats);
  const LocalTensor<float> y = UbAt<float>(plan.src1, kBankFloats);
  const LocalTensor<float> z = UbAt<float>(plan.dst, kBankFloats);
#if __NPU_ARCH__ == 3510
  const uint32_t step = plan.stride > 1 ? 8 : kBankLanes;
  switch (plan.work) {
    case BankWork::add_two_halves: return asc_vf_call<AddTwoHalves>(Pointer(z), Pointer(x), Pointer(y));
    case BankWork::gather_scatter:
      return asc_vf_call<GatherScatter>(Pointer(y), (__ubuf__ uint32_t*)Pointer(x));
    case BankWork::strided_blocks:
      return asc_vf_call<MoveBlocks>(Pointer(z), Pointer(x), plan.stride, step,
                                     plan.stride == 0 ? 1 : plan.stride, step);
    case BankWork::one_address:
      return asc_vf_call<MoveBlocks>(Pointer(z), Pointer(x), 1U, 0U, 1U, kBankLanes);
    default:
      return asc_vf_call<AddLoop>(Pointer(z), Pointer(x), Pointer(y), static_cast<uint16_t>(plan.stride));
  }
#else
  BinaryRepeatParams strides;
  if (plan.stride != 0) {
    strides.src0BlkStride = 0;
    strides.src0RepStride = plan.stride;
  }
  Add(z, x, y, uint64_t{kBankLanes}, kBankFloats / kBankLanes, strides);
#endif
}

}  // namespace calibration

/// Leaves the ticks of the system counter in `ticks`.
__global__ __vector__ void time_calls(GM_ADDR ticks, calibration::BankPlan plan) {
  using namespace calibration;
  Duplicate(UbAt<float>(plan.src0, kBankFloats), 1.0F, kBankFloats);
  Duplicate(UbAt<float>(plan.src1, kBankFloats), 2.0F, kBankFloats);
  PipeBarrier<PIPE_ALL>();
  if (plan.work == BankWork::gather_scatter) {
    const LocalTensor<uint32_t> indices = UbAt<uint32_t>(plan.src0, 4 * kBankLanes);
    for (uint32_t i = 0; i < 4 * kBankLanes; ++i)
      indices.SetValue(i, plan.stride == 0 ? i : i % 2 * plan.stride);
    PipeBarrier<PIPE_ALL>();
  }
  const int64_t before = GetSystemCycle();
  for (uint32_t call = 0; call < plan.calls; ++call) CallOnce(plan);
  PipeBarrier<PIPE_ALL>();
  *(__gm__ int64_t*)ticks = GetSystemCycle() - before;
}
