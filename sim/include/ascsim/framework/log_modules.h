// The other modules that a log message may come from. Their names are short, so only their own headers
// declare them.
#pragma once

#include "ascsim/framework/slog.h"

enum { FE = 39, GE = 45, ASCENDCL = 48, TBE = 57 };
