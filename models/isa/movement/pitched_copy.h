// DataCopyPad with strides from start to start, as dav-3510 encodes them and its C API takes them.
#pragma once

#include "models/isa/movement/data_copy.h"

namespace ascsim::isa {

/// Each run has `length` bytes, and runs that touch in UB are compact. Without `constant_padding`, a run is
/// padded with its first element.
void data_copy_pitched(UbRef dst, GmRef src, DType type, std::uint32_t length, const Loop& runs,
                       const Padding& padding, bool constant_padding);
void data_copy_pitched(GmRef dst, UbRef src, DType type, std::uint32_t length, const Loop& runs);

}  // namespace ascsim::isa
