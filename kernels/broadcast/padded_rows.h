// The steps of the copy method. Vector instructions start on 32-byte blocks, so rows stay padded to whole
// blocks while they are repeated, and lose their padding at the end. For floats, (13, 1) to (13, 37) is:
//
//   LoadPaddedRows   (13, 1) in GM to (13, 8)    DataCopyPad completes a block with its first element
//   WidenRows        (13, 8) to (13, 40)         Copy reads the same block again and again
//   DropPadding      (13, 40) to (13, 37)        GatherMask keeps the start of each row
//
// (1, 37) to (13, 37) has RepeatSlabs, (1, 40) to (13, 40), as its second step.
#pragma once

#include "kernel_operator.h"

template <class T>
constexpr uint32_t kPerBlock = 32 / sizeof(T);

template <class T>
__aicore__ inline void LoadPaddedRows(const AscendC::LocalTensor<T>& dst, const AscendC::GlobalTensor<T>& src,
                                      uint32_t rows, uint32_t width) {
  const AscendC::DataCopyExtParams params{static_cast<uint16_t>(rows),
                                          static_cast<uint32_t>(width * sizeof(T)), 0, 0, 0};
  AscendC::DataCopyPad(dst, src, params, AscendC::DataCopyPadExtParams<T>{});
}

/// Copies `count` runs of `length` elements, which start `dst_pitch` and `src_pitch` elements apart. A
/// `block_step` of 0 makes each run from one block of the source.
template <class T>
__aicore__ inline void CopyRuns(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
                                uint32_t count, uint32_t length, uint32_t dst_pitch, uint32_t src_pitch,
                                uint16_t block_step) {
  constexpr uint32_t kMaxRepeats = 255;
  const AscendC::CopyRepeatParams strides{1, block_step, static_cast<uint16_t>(dst_pitch / kPerBlock<T>),
                                          static_cast<uint16_t>(src_pitch / kPerBlock<T>)};
  // In counter mode a repeat of Copy may be longer than 256 bytes.
  AscendC::SetMaskCount();
  AscendC::SetVectorMask<T, AscendC::MaskMode::COUNTER>(length);
  for (uint32_t done = 0; done < count; done += kMaxRepeats) {
    const uint8_t repeats = count - done < kMaxRepeats ? count - done : kMaxRepeats;
    AscendC::Copy<T, false>(dst[done * dst_pitch], src[done * src_pitch], AscendC::MASK_PLACEHOLDER, repeats,
                            strides);
  }
  AscendC::SetMaskNorm();
  AscendC::ResetMask();
}

/// (rows, src_pitch) to (rows, pitch), where each source row holds one value.
template <class T>
__aicore__ inline void WidenRows(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
                                 uint32_t rows, uint32_t pitch, uint32_t src_pitch) {
  CopyRuns(dst, src, rows, pitch, pitch, src_pitch, 0);
}

/// (slabs, 1, length) to (slabs, times, length). The instruction repeats along the longer of the two axes.
template <class T>
__aicore__ inline void RepeatSlabs(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
                                   uint32_t slabs, uint32_t times, uint32_t length) {
  if (slabs <= times) {
    for (uint32_t i = 0; i < slabs; ++i)
      CopyRuns(dst[i * times * length], src[i * length], times, length, length, 0, 1);
  } else {
    for (uint32_t i = 0; i < times; ++i)
      CopyRuns(dst[i * length], src, slabs, length, times * length, length, 1);
  }
}

/// (rows, pitch) to (rows, width).
template <class T>
__aicore__ inline void DropPadding(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
                                   uint32_t rows, uint32_t width, uint32_t pitch) {
  constexpr uint8_t kEveryElement = 7;
  const AscendC::GatherMaskParams params{1, static_cast<uint16_t>(rows),
                                         static_cast<uint16_t>(pitch / kPerBlock<T>), 0};
  uint64_t kept = 0;
  AscendC::GatherMask(dst, src, kEveryElement, true, width, params, kept);
}
