// A tiling function that a graph may run on the chip. Here it runs on the host, like any other.
#pragma once

#include "ascsim/framework/registry.h"

#define DEVICE_IMPL_OP_OPTILING IMPL_OP
