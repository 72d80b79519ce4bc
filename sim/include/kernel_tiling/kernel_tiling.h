// The tiling structs of the high-level API, which host and kernel code share.
#pragma once

// One line per family, in alphabetical order.
#include "kernel_tiling/matmul.h"
#include "kernel_tiling/softmax.h"
#include "kernel_tiling/tensor.h"
