#include "../op_kernel/pick_key.h"
#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"

// Only the tiling library defines it, and the definitions are also compiled without.
#ifndef BLOCKS
#define BLOCKS 1
#endif

BEGIN_TILING_DATA_DEF(AffineTiling)
TILING_DATA_FIELD_DEF(int32_t, count);
TILING_DATA_FIELD_DEF(float, shift);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Affine, AffineTiling)

namespace ops {

// y = x * scale + shift + sum(extras) + bias + OFFSET, and 20000 more in int32. The mode "negate" negates it.
ge::graphStatus TileAffine(gert::TilingContext* context) {
  const gert::RuntimeAttrs* attributes = context->GetAttrs();
  const std::string mode = attributes->GetStr(1);
  if (mode == "refuse") return ge::GRAPH_FAILED;
  AffineTiling tiling;
  tiling.set_count(context->GetInputShape(0)->GetStorageShape().GetShapeSize());
  tiling.set_shift(*attributes->GetFloat(0));
  for (size_t index = 0; index < attributes->GetListInt(2)->GetSize(); ++index)
    tiling.shift += attributes->GetListInt(2)->GetData()[index];
  context->GetRawTilingData()->Append(tiling);
  context->SetBlockDim(BLOCKS);
  context->SetTilingKey(mode == "plain" ? 0 : mode == "negate" ? 1 : 7);
  context->GetWorkspaceSizes(1)[0] = 1024;
  return ge::GRAPH_SUCCESS;
}

struct Affine : OpDef {
  explicit Affine(const char* name) : OpDef(name) {
    Input("x").DataType({ge::DT_FLOAT, ge::DT_INT32}).AutoContiguous();
    Input("scale").DataType({ge::DT_FLOAT, ge::DT_INT32}).Scalar().To("x");
    Input("bias").ParamType(OPTIONAL).DataType({ge::DT_FLOAT, ge::DT_INT32}).Version(1);
    Output("y").DataType({ge::DT_FLOAT, ge::DT_INT32});
    Attr("shift").Float();
    Attr("mode").AttrType(OPTIONAL).String("plain");
    Attr("extra_terms").AttrType(OPTIONAL).ListInt({1000});
    AICore().SetTiling(TileAffine).AddConfig("ascend910b");
  }
};
OP_ADD(Affine);

// The elements of a list that are above a limit. It adds their number to `seen`, and that to `total`.
ge::graphStatus TilePick(gert::TilingContext* context) {
  auto* tiling = context->GetTilingData<PickTiling>();
  tiling->tensors = context->GetIrInputInstanceInfo(0)->GetInstanceNum();
  tiling->count = context->GetDynamicInputShape(0, 0)->GetStorageShape().GetShapeSize();
  tiling->limit = context->GetRequiredInputTensor(1)->GetData<int64_t>()[0];
  context->SetBlockDim(1);
  ASCENDC_TPL_SEL_PARAM(context, *context->GetAttrs()->GetBool(0));
  context->SetNeedAtomic(true);
  return ge::GRAPH_SUCCESS;
}

struct PickAbove : OpDef {
  explicit PickAbove(const char* name) : OpDef(name) {
    Input("parts").ParamType(DYNAMIC).DataType({ge::DT_INT32});
    Input("limit").DataType({ge::DT_INT64}).ValueDepend(REQUIRED);
    Input("seen").DataType({ge::DT_INT32});
    Output("picked").DataType({ge::DT_INT32}).OutputShapeDependOnCompute();
    Output("seen").DataType({ge::DT_INT32});
    Output("total").DataType({ge::DT_INT32}).InitValue({ScalarType::INT32, 50});
    Attr("racy").Bool();
    AICore().SetTiling(TilePick).AddConfig("ascend910b");
  }
};
OP_ADD(PickAbove);

}  // namespace ops
