// With `isReuseSource`, a high-level call may leave anything in its source.
#pragma once

#include "sim/library/compose/compose.h"

namespace ascsim::compose {

/// Call it last. The source then counts as unwritten, unless a result lies in it.
void reuse_source(const Tile& source, std::initializer_list<Tile> results);

}  // namespace ascsim::compose
