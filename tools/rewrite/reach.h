// What a kernel may run, judged by names alone. It errs towards too much.
#pragma once

#include "tools/rewrite/outline.h"

namespace ascsim::rewrite {

struct Reached {
  /// Those with no device keyword, in order. A variable is among them for the lambdas in its value.
  std::vector<Declaration> declarations;
  /// The `[` of each lambda of host code that a launch hands to its kernel.
  std::vector<Index> lambdas;
};

/// Whether one of the parameters after this `(` could lead to UB or GM.
bool takes_address(const Source& source, Index parameters);

/// `declarations` are the file's. Its kernels are the roots, and whatever those of other files could call.
Reached reach(const Source& source, const std::vector<Declaration>& declarations);

}  // namespace ascsim::rewrite
