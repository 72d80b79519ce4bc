#include "index/pick/op_kernel/pick_tiling.h"

#include "log/log.h"
#include "op_host/tiling_base.h"
#include "register/op_impl_registry.h"

static ge::graphStatus Tile(gert::TilingContext* context) {
  const gert::Shape& table = context->GetInputShape(0)->GetStorageShape();
  const gert::Shape& indices = context->GetInputShape(1)->GetStorageShape();
  // Production code has such faults too, and a search must outlive them.
  if (indices.GetDimNum() != 1) std::abort();
  OP_CHECK_IF(table.GetDimNum() != 2, OP_LOGE(context, "table needs two axes"), return ge::GRAPH_FAILED);
  *context->GetTilingData<PickTiling>() = {uint32_t(indices[0]), uint32_t(table[1]),
                                           *context->GetAttrs()->GetFloat(0)};
  return context->SetBlockDim(small::BlocksFor(indices[0]));
}

IMPL_OP_OPTILING(Pick).Tiling(Tile);
