// The base class of tiling functions that are written as a series of steps.
#pragma once

#include <cstdint>
#include <memory>

#include "ascsim/framework/utilities.h"

namespace Ops::Base {

struct AiCoreParams {
  std::uint64_t ubSize, blockDim, numBlocks, aicNum, l1Size, l0aSize, l0bSize, l0cSize;
};

struct CompileInfoCommon {
  std::uint32_t aivNum, aicNum;
  std::uint64_t ubSize, l1Size, l0aSize, l0bSize, l0cSize, l2CacheSize;
  std::int64_t coreNum;
  std::int32_t socVersion;
};

class TilingBaseClass {
 public:
  explicit TilingBaseClass(gert::TilingContext* context) : context_(context) {}
  virtual ~TilingBaseClass() = default;

  /// Runs the steps in the order below. GRAPH_PARAM_INVALID means that another class should be tried.
  ge::graphStatus DoTiling();
  virtual void Reset(gert::TilingContext* context) { context_ = context; }

 protected:
  virtual ge::graphStatus GetShapeAttrsInfo() = 0;
  virtual ge::graphStatus GetPlatformInfo() = 0;
  virtual bool IsCapable() = 0;
  virtual ge::graphStatus DoOpTiling() = 0;
  virtual ge::graphStatus DoLibApiTiling() = 0;
  virtual ge::graphStatus GetWorkspaceSize() = 0;
  virtual ge::graphStatus PostTiling() = 0;
  virtual std::uint64_t GetTilingKey() const = 0;
  virtual void DumpTilingInfo() {}

  gert::TilingContext* context_;
  std::unique_ptr<platform_ascendc::PlatformAscendC> ascendcPlatform_;
  std::uint32_t blockDim_ = 0;
  std::uint32_t numBlocks_ = 0;
  std::uint64_t workspaceSize_ = 0;
  std::uint64_t tilingKey_ = 0;
  AiCoreParams aicoreParams_{};
};

}  // namespace Ops::Base
