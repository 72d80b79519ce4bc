#include "tests/support/bench.h"
