// The first `count` elements of a list's weighted sum, less those that are 0. Also counts its own launches.
#include "op_host/tiling_base_class.h"
#include "register/op_def_registry.h"
#include "sum_tiling.h"

namespace optiling {

struct CompileInfo {
  uint32_t cores;
};

static ge::graphStatus Parse(gert::TilingParseContext* context) {
  context->GetCompiledInfo<CompileInfo>()->cores = Ops::Base::GetAivCoreNum(context);
  return ge::GRAPH_SUCCESS;
}

class Steps : public Ops::Base::TilingBaseClass {
 public:
  using TilingBaseClass::TilingBaseClass;

 protected:
  ge::graphStatus GetShapeAttrsInfo() override {
    const auto* weights = context_->GetAttrs()->GetListInt(0);
    const size_t terms = context_->GetComputeNodeInfo()->GetInputInstanceInfo(0)->GetInstanceNum();
    OP_CHECK_IF(weights->GetSize() != terms,
                OP_LOGE_FOR_INVALID_LISTSIZE(context_, "weights", weights->GetSize(), std::to_string(terms)),
                return ge::GRAPH_FAILED);
    std::copy_n(weights->GetData(), terms, data_.weights.get_of());
    data_.weights.set_used(terms);
    return ge::GRAPH_SUCCESS;
  }
  ge::graphStatus GetPlatformInfo() override {
    OP_LOGI(context_, "%u cores, %s", context_->GetCompileInfo<CompileInfo>()->cores,
            context_->GetAttrs()->GetStr(1));
    return ge::GRAPH_SUCCESS;
  }
  bool IsCapable() override { return true; }
  ge::graphStatus DoOpTiling() override {
    data_.set_count(*context_->GetRequiredInputTensor(1)->GetData<int64_t>());
    return ge::GRAPH_SUCCESS;
  }
  ge::graphStatus DoLibApiTiling() override { return ge::GRAPH_SUCCESS; }
  ge::graphStatus GetWorkspaceSize() override {
    context_->GetWorkspaceSizes(1)[0] =
        platform_ascendc::PlatformAscendC(nullptr).GetLibApiWorkSpaceSize() + 32;
    return ge::GRAPH_SUCCESS;
  }
  ge::graphStatus PostTiling() override {
    gert::TilingData* raw = context_->GetRawTilingData();
    data_.SaveToBuffer(raw->GetData(), raw->GetCapacity());
    raw->SetDataSize(data_.GetDataSize());
    return context_->SetBlockDim(1);
  }
  uint64_t GetTilingKey() const override { return 7; }

 private:
  SumTiling data_;
};

static ge::graphStatus Tile(gert::TilingContext* context) { return Steps(context).DoTiling(); }

IMPL_OP_OPTILING(WeightedSum).Tiling(Tile).TilingParse<CompileInfo>(Parse).TilingInputsDataDependency({1});

}  // namespace optiling

namespace ops {

struct WeightedSum : OpDef {
  explicit WeightedSum(const char* name) : OpDef(name) {
    Input("terms").ParamType(DYNAMIC).DataTypeList({ge::DT_INT32});
    Input("count").ValueDepend(REQUIRED).DataTypeList({ge::DT_INT64});
    Input("launches").DataTypeList({ge::DT_INT32});
    Output("sum").Follow("terms").OutputShapeDependOnCompute();
    Output("launches").Follow("launches");
    Output("marks").Follow("terms").InitValue({ScalarType::INT32, -1});
    Attr("weights").ListInt();
    Attr("note").AttrType(OPTIONAL).String("no note");
    AICore().AddConfig("ascend910b");
  }
};

OP_ADD(WeightedSum);

}  // namespace ops
