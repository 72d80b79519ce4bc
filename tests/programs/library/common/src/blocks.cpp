#include "op_host/tiling_base.h"

uint32_t small::BlocksFor(int64_t rows) { return rows < MOST_BLOCKS ? rows : MOST_BLOCKS; }
