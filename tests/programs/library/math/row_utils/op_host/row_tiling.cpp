// The tiling of an operator in another folder.
#include "graph/operator.h"
#include "log/log.h"
#include "op_host/tiling_base.h"
#include "register/op_impl_registry.h"
#include "tiling/tiling_api.h"
#include "toolchain/slog.h"

// Template libraries give host code their own stand-ins for the kernel's types.
namespace mock {
struct half {};
struct LocalTensor {};
}  // namespace mock
using namespace mock;
using namespace AscendC;
static_assert(sizeof(half) == sizeof(LocalTensor));

BEGIN_TILING_DATA_DEF(RowTiling)
TILING_DATA_FIELD_DEF(uint32_t, rows);
TILING_DATA_FIELD_DEF(uint32_t, columns);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Twice, RowTiling)

static ge::graphStatus Tile(gert::TilingContext* context) {
  const gert::Shape& x = context->GetInputShape(0)->GetStorageShape();
  OP_CHECK_IF(x.GetDimNum() != 3, D_OP_LOGE("Twice", "x needs three axes"), return ge::GRAPH_FAILED);
  std::string family;
  OP_CHECK_IF(!context->GetPlatformInfo()->GetPlatformRes("version", "Short_SoC_version", family),
              dlog_error(OP, "no version"), return ge::GRAPH_FAILED);
  RowTiling tiling;
  tiling.SetDataPtr(context->GetRawTilingData()->GetData());
  tiling.set_rows(x[0] * x[1]);
  tiling.set_columns(x[2]);
  context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
  return context->SetBlockDim(small::BlocksFor(x[0] * x[1]));
}

IMPL_OP_OPTILING(Twice).Tiling(Tile);
