// The tiling structures of normalisation, TopK and the layout changes. Programs copy them by their size, so
// they have every field of the vendor's; the library reads only those that give the shape.
#pragma once

#include <cstdint>

// The fields' types are uint32_t, int32_t, float, uint16_t and bool.
// clang-format off
#define ASCSIM_TENSOR_TILINGS(X, U, I, F, H, B) \
  X(BatchNormTiling, U(originalBLength) U(meanVarSize) U(meanTmpTensorPos) U(varianceTmpTensorPos) \
    U(tmpBufSize) U(oneTmpSize) U(firstTmpStartPos) U(secondTmpStartPos) U(thirdTmpStartPos) U(loopRound) \
    U(inputTailSize) U(inputTailPos) U(meanVarTailSize) U(meanVarTailPos) U(bshCurLength) U(shCurLength) \
    F(firstDimValueBack) U(castHalfRepStride) U(shCurLengthBlockNum) U(castHalfOutRepStride)) \
  X(ConfusionTransposeTiling, U(param0) U(param1) U(param2) U(param3) U(param4) U(param5) U(param6) \
    U(param7) U(param8) U(param9) U(param10) U(param11) U(param12) U(param13) U(param14) U(param15) \
    U(param16) U(param17)) \
  X(DeepNormTiling, U(bLength) U(sLength) U(hLength) U(originalHLength) U(inputXSize) U(meanVarSize) \
    U(numberOfTmpBuf) U(meanTmpTensorPos) U(meanTmpTensorSize) U(varianceTmpTensorPos) \
    U(varianceTmpTensorSize) U(tmpBufSize) U(oneTmpSize) U(firstTmpStartPos) U(secondTmpStartPos) \
    U(thirdTmpStartPos) U(loopRound) U(inputRoundSize) U(inputTailSize) U(inputTailPos) \
    U(meanVarRoundSize) U(meanVarTailSize) U(meanVarTailPos) U(bshCurLength) U(bsCurLength) \
    F(lastDimValueBack)) \
  X(GroupNormTiling, U(n) U(c) U(hw) U(g) U(d) U(hwAlignSize) U(dhwAlignSize) U(inputXSize) U(meanVarSize) \
    U(numberOfTmpBuf) U(meanTmpTensorPos) U(meanTmpTensorSize) U(varianceTmpTensorPos) \
    U(varianceTmpTensorSize) U(tmpBufSize) U(oneTmpSize) U(firstTmpStartPos) U(secondTmpStartPos) \
    U(thirdTmpStartPos) U(loopRound) U(inputRoundSize) U(inputTailSize) U(inputTailPos) \
    U(meanVarRoundSize) U(meanVarTailSize) U(meanVarTailPos) U(bshCurLength) U(bsCurLength) F(factor) \
    B(smallShape)) \
  X(LayerNormGradBetaTiling, U(stackBufferSize) U(bLength) U(sLength) U(hLength) U(originalHLength) \
    U(bshLength) U(bsLength) U(oneCalSize) U(numberOfTmpBuf) U(loopRound) U(inputTailSize) U(inputTailPos) \
    U(bsTailSize) U(bshCurLength) U(bsCurLength) U(gammaTempTensorPos) U(betaTempTensorPos) \
    U(inputDyTmpTensorPos) U(resForGammaTmpTensorPos) U(reserved)) \
  X(LayerNormGradTiling, U(stackBufferSize) U(bLength) U(sLength) U(hLength) U(originalHLength) \
    U(oneCalSize) U(nohCalSize) U(loopNum) U(tailSize) U(nohTailSize) U(tmpTensorBSHPos) \
    U(tmpTensorBSHSize) U(pdVarTensorPos) U(pdVarTensorSize) U(pdMeanTensorPos) U(pdMeanTensorSize) \
    U(x1TensorPos) U(x1TensorSize) U(x2TensorPos) U(x2TensorSize) U(x3TensorPos) U(x3TensorSize) \
    U(tmpTensorPos) U(tmpTensorSize) U(tmpTensor1Pos) U(tmpTensor1Size) U(tmpTensor2Pos) U(tmpTensor2Size) \
    U(lastDimValueBack) U(lastDimValueBackMulTwo)) \
  X(LayerNormSeparateTiling, U(aLength) U(rLength) U(halfAddRepeatTimes) U(rHeadLength) F(k2Rec) F(k2RRec) \
    U(inputXSize) U(meanVarSize) U(numberOfTmpBuf) U(varianceTmpTensorPos) U(varianceTmpTensorSize) \
    U(tmpBufSize) U(oneTmpSize) U(firstTmpStartPos) U(secondTmpStartPos) U(thirdTmpStartPos) U(loopRound) \
    U(inputRoundSize) U(inputTailSize) U(inputTailPos) U(meanVarRoundSize) U(meanVarTailSize) \
    U(meanVarTailPos) U(arCurLength) U(aCurLength) F(rValueBack)) \
  X(LayerNormTiling, U(bLength) U(sLength) U(hLength) U(originalHLength) U(inputXSize) U(meanVarSize) \
    U(numberOfTmpBuf) U(meanTmpTensorPos) U(meanTmpTensorSize) U(varianceTmpTensorPos) \
    U(varianceTmpTensorSize) U(tmpBufSize) U(oneTmpSize) U(firstTmpStartPos) U(secondTmpStartPos) \
    U(thirdTmpStartPos) U(loopRound) U(inputRoundSize) U(inputTailSize) U(inputTailPos) \
    U(meanVarRoundSize) U(meanVarTailSize) U(meanVarTailPos) U(bshCurLength) U(bsCurLength) \
    F(lastDimValueBack)) \
  X(PadTiling, U(srcHeight) U(srcWidth) U(srcOriWidth) U(widthWithoutLastBlock) U(blocksPerRow) \
    U(heightTiling) U(heightFractal) U(heightFractalTail) U(mainLoopOffset) U(tailBlockOffset) \
    U(tmpBuffer1BlockNum) U(tmpBuffer1RowNum) U(tmpBuffer2Offset) U(widthTiling) U(widthFractal) \
    U(widthFractalTail) U(widthFractalTailAlingned) U(brcbTiling) U(brcbFractal) U(brcbFractalTail) \
    U(maxRepeatTimes) U(brcbTilingRepeatTimes) U(brcbTilingRepeatTimesTail) U(brcbFractalTailRepeatTimes) \
    U(brcbFractalTailRepeatTimesTail) U(reserved)) \
  X(RmsNormTiling, U(bLength) U(sLength) U(hLength) U(originalHLength) F(reciprocalOfHLength) \
    U(mainBshLength) U(mainBsLength) U(mainBsLengthAlign) U(loopRound) U(inputTailPos) U(tailBshLength) \
    U(tailBsLength)) \
  X(TopkTiling, I(tmpLocalSize) I(allDataSize) I(innerDataSize) U(sortRepeat) I(mrgSortRepeat) \
    I(kAlignFourBytes) I(kAlignTwoBytes) I(maskOffset) I(maskVreducev2FourBytes) I(maskVreducev2TwoBytes) \
    I(mrgSortSrc1offset) I(mrgSortSrc2offset) I(mrgSortSrc3offset) I(mrgSortTwoQueueSrc1Offset) \
    I(mrgFourQueueTailPara1) I(mrgFourQueueTailPara2) I(srcIndexOffset) U(copyUbToUbBlockCount) \
    I(topkMrgSrc1MaskSizeOffset) I(topkNSmallSrcIndexOffset) U(vreduceValMask0) U(vreduceValMask1) \
    U(vreduceIdxMask0) U(vreduceIdxMask1) H(vreducehalfValMask0) H(vreducehalfValMask1) \
    H(vreducehalfValMask2) H(vreducehalfValMask3) H(vreducehalfValMask4) H(vreducehalfValMask5) \
    H(vreducehalfValMask6) H(vreducehalfValMask7)) \
  X(UnPadTiling, U(srcHeight) U(srcWidth) U(tmpBuffer1BlockNum) U(tmpBuffer1RowNum) U(tmpBuffer2Offset) \
    U(widthTiling) U(widthFractal) U(widthFractalTail))
// clang-format on

#define ASCSIM_U(name) std::uint32_t name = 0;
#define ASCSIM_I(name) std::int32_t name = 0;
#define ASCSIM_F(name) float name = 0;
#define ASCSIM_H(name) std::uint16_t name = 0;
#define ASCSIM_B(name) bool name = false;
#define ASCSIM_STRUCT(Name, fields) \
  namespace AscendC {               \
  namespace tiling {                \
  struct Name {                     \
    fields                          \
  };                                \
  }                                 \
  using tiling::Name;               \
  }                                 \
  using AscendC::tiling::Name;
ASCSIM_TENSOR_TILINGS(ASCSIM_STRUCT, ASCSIM_U, ASCSIM_I, ASCSIM_F, ASCSIM_H, ASCSIM_B)
#undef ASCSIM_STRUCT
#undef ASCSIM_B
#undef ASCSIM_H
#undef ASCSIM_F
#undef ASCSIM_I
#undef ASCSIM_U
