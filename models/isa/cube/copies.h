// DataCopy and DataCopyPad where one end is a memory of the cube core.
#pragma once

#include "models/isa/cube/calls.h"
#include "models/isa/movement/transfer.h"

namespace ascsim::isa::cube {

void copy(UbRef dst, GmRef src, DType type, const Nest& nest);
void copy(GmRef dst, UbRef src, DType type, const Nest& nest);
void copy(UbRef dst, UbRef src, DType type, const Nest& nest);
void copy_padded(UbRef dst, GmRef src, DType type, const Nest& nest, const Fill& fill);

}  // namespace ascsim::isa::cube
