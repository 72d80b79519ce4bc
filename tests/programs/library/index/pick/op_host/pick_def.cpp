#include "register/op_def_registry.h"

namespace ops {

static ge::graphStatus Infer(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = {context->GetInputShape(1)->GetDim(0), context->GetInputShape(0)->GetDim(1)};
  return ge::GRAPH_SUCCESS;
}

struct Pick : OpDef {
  explicit Pick(const char* name) : OpDef(name) {
    Input("table").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Input("indices").DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
    Output("y").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Attr("scale_factor").AttrType(OPTIONAL).Float(1.0F);
    SetInferShape(Infer);
    AICore().AddConfig("ascend950");
  }
};

OP_ADD(Pick);

}  // namespace ops
