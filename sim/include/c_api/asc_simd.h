// The C API for vector cores. The prelude leaves it out, so only programs that include it pay for it.
#pragma once

#include "ascsim/api/debug.h"
#include "ascsim/api/reg/dump.h"
#include "ascsim/c_api/movement.h"
#include "ascsim/c_api/reg_compute.h"
#include "ascsim/c_api/reg_convert.h"
#include "ascsim/c_api/reg_transfer.h"
#include "ascsim/c_api/system.h"
#include "ascsim/c_api/vector.h"
#include "ascsim/dialect.h"
