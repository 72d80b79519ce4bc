// The host side of SoftMax and its relatives. The sizes, in bytes, hold for either type and either format.
#pragma once

#include <cstdint>

#include "graph/tensor.h"
#include "kernel_tiling/softmax.h"

namespace AscendC {

std::uint32_t GetSoftMaxMaxTmpSize(const ge::Shape& srcShape, std::uint32_t dataTypeSize, bool isReuseSource);
std::uint32_t GetSoftMaxMinTmpSize(const ge::Shape& srcShape, std::uint32_t dataTypeSize, bool isReuseSource);
void SoftMaxTilingFunc(const ge::Shape& srcShape, std::uint32_t dataTypeSize,
                       std::uint32_t localWorkSpaceSize, SoftMaxTiling& tiling);
bool IsBasicBlockInSoftMax(const SoftMaxTiling& tiling, std::uint32_t dataTypeSize = 2);

std::uint32_t GetLogSoftMaxMaxTmpSize(const ge::Shape& srcShape, std::uint32_t dataTypeSize,
                                      bool isReuseSource);
std::uint32_t GetLogSoftMaxMinTmpSize(const ge::Shape& srcShape, std::uint32_t dataTypeSize,
                                      bool isReuseSource);
void LogSoftMaxTilingFunc(const ge::Shape& srcShape, std::uint32_t dataTypeSize,
                          std::uint32_t localWorkSpaceSize, LogSoftMaxTiling& tiling);

std::uint32_t GetSoftMaxFlashMaxTmpSize(const ge::Shape& srcShape, std::uint32_t dataTypeSize, bool isUpdate,
                                        bool isReuseSource);
std::uint32_t GetSoftMaxFlashMinTmpSize(const ge::Shape& srcShape, std::uint32_t dataTypeSize, bool isUpdate,
                                        bool isReuseSource);
void SoftMaxFlashTilingFunc(const ge::Shape& srcShape, std::uint32_t dataTypeSize,
                            std::uint32_t localWorkSpaceSize, SoftMaxTiling& tiling, bool isUpdate = false);

std::uint32_t GetSoftMaxFlashV2MaxTmpSize(const ge::Shape& srcShape, std::uint32_t dataTypeSize1,
                                          std::uint32_t dataTypeSize2, bool isUpdate,
                                          bool isBasicBlock = false, bool isFlashOutputBrc = false);
std::uint32_t GetSoftMaxFlashV2MinTmpSize(const ge::Shape& srcShape, std::uint32_t dataTypeSize1,
                                          std::uint32_t dataTypeSize2, bool isUpdate,
                                          bool isBasicBlock = false, bool isFlashOutputBrc = false);
void SoftMaxFlashV2TilingFunc(const ge::Shape& srcShape, std::uint32_t dataTypeSize1,
                              std::uint32_t dataTypeSize2, std::uint32_t localWorkSpaceSize,
                              SoftMaxTiling& tiling, bool isUpdate, bool isBasicBlock = false,
                              bool isFlashOutputBrc = false);

void GetSoftMaxFlashV3MaxMinTmpSize(const ge::Shape& srcShape, std::uint32_t dataTypeSize1,
                                    std::uint32_t dataTypeSize2, std::uint32_t& maxValue,
                                    std::uint32_t& minValue, bool isUpdate, bool isBasicBlock = false);
void SoftMaxFlashV3TilingFunc(const ge::Shape& srcShape, std::uint32_t dataTypeSize1,
                              std::uint32_t dataTypeSize2, std::uint32_t localWorkSpaceSize,
                              SoftMaxTiling& tiling, bool isUpdate, bool isBasicBlock = false);

std::uint32_t GetSoftMaxGradMaxTmpSize(const ge::Shape& srcShape, std::uint32_t dataTypeSize, bool isFront,
                                       bool isReuseSource);
std::uint32_t GetSoftMaxGradMinTmpSize(const ge::Shape& srcShape, std::uint32_t dataTypeSize, bool isFront,
                                       bool isReuseSource);
void SoftMaxGradTilingFunc(const ge::Shape& srcShape, std::uint32_t dataTypeSize,
                           std::uint32_t localWorkSpaceSize, SoftMaxTiling& tiling, bool isFront = false);

}  // namespace AscendC
