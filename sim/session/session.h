// The one run of a process: its options, its device and its reports.
#pragma once

#include "models/machine/chip_spec.h"

namespace ascsim {

/// The chip that launches run on: the session's, or in a test the newest Device's.
const ChipSpec& active_chip();

}  // namespace ascsim
