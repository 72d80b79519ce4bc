// Host files include this for the graph's types.
#pragma once

#include "graph/tensor.h"
#include "graph/utils/type_utils.h"

namespace ge {

/// Only a graph has these. Code that uses one fails to compile, with this name.
class Operator;

}  // namespace ge
