#pragma once

#include "ascendc/host_api/tiling/template_argument.h"

struct PickTiling {
  int32_t tensors;
  int32_t count;
  int64_t limit;
};

ASCENDC_TPL_ARGS_DECL(PickAbove, ASCENDC_TPL_BOOL_DECL(RACY, 0, 1));
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_BOOL_SEL(RACY, 0, 1)));
