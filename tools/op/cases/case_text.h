// A case as the attributes and tensors of a description.
#pragma once

#include "tools/op/cases/case.h"

namespace ascsim::op {

/// Gives every tensor a type and a format that the definition allows, and drops values that it cannot hold.
/// False if the case cannot be one of the operator's.
bool fit_to_definition(const Subject& subject, Case& found);

/// Whether an input that may hold indices has neither values nor a range.
bool lacks_indices(const Subject& subject, const Case& found);

/// With `shapes`, the outputs have those of the case, or else that of the first input.
std::string case_text(const Subject& subject, const Case& found, bool shapes);

}  // namespace ascsim::op
