// Comments such as `// ascsim: ignore(race, overlap)`.
#pragma once

#include "models/events/site.h"
#include "models/isa/fault.h"

namespace ascsim::traces {

/// Whether the line of `site`, or of one of its callers, has such a comment that lists `kind`.
bool is_silenced(Kind kind, Site site, SourceMap& sources);

}  // namespace ascsim::traces
