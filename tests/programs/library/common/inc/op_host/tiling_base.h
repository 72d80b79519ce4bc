// ascsim has a stand-in of this name, which must not hide it.
#pragma once

#include <cstdint>

namespace small {
uint32_t BlocksFor(int64_t rows);
}
