// AscendC::Reg: the calls that work on the registers of a vector function, on dav-3510.
#pragma once

#include "ascsim/api/reg/across_lanes.h"
#include "ascsim/api/reg/arithmetic.h"
#include "ascsim/api/reg/dump.h"
#include "ascsim/api/reg/masks.h"
#include "ascsim/api/reg/old_names.h"
#include "ascsim/api/reg/registers.h"
#include "ascsim/api/reg/transfer.h"
