// An operator's prototype for the graph compiler. A launch follows its OpDef, so the prototype is only
// parsed.
#pragma once

#include "graph/operator.h"

namespace ge {

struct OpReg {
  constexpr OpReg next() const { return *this; }
};

}  // namespace ge

#define REG_OP(op) [[maybe_unused]] static constexpr ::ge::OpReg ascsim_prototype_##op = ::ge::OpReg()
#define INPUT(...) next()
#define OPTIONAL_INPUT(...) next()
#define DYNAMIC_INPUT(...) next()
#define OUTPUT(...) next()
#define DYNAMIC_OUTPUT(...) next()
#define ATTR(...) next()
#define REQUIRED_ATTR(...) next()
#define DATATYPE(...) next()
#define GRAPH(...) next()
#define DYNAMIC_GRAPH(...) next()
#define OP_END_FACTORY_REG(op) next();
