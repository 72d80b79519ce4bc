#include "register/op_def_registry.h"

namespace ops {

struct Twice : OpDef {
  explicit Twice(const char* name) : OpDef(name) {
    Input("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Output("y").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    // A stub, as in operators whose callers always bring the output.
    SetInferShape([](gert::InferShapeContext*) { return ge::GRAPH_SUCCESS; });
    AICore().AddConfig("ascend910b");
  }
};

OP_ADD(Twice);

}  // namespace ops
