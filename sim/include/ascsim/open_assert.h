// A build for the chip drops the condition of ASSERT, so kernels get away with `ASSERT(GetBlockNum() != 0)`
// outside the API's namespace. The driver includes this for a file that does so. For others, the directive
// could make a name of their own ambiguous.
#pragma once

#ifdef ASCSIM_SOFT_ASSERT
#undef ASSERT
#define ASSERT(...)                                \
  do {                                             \
    using namespace ::AscendC;                     \
    ASCSIM_SOFT_ASSERT(#__VA_ARGS__, __VA_ARGS__); \
  } while (false)
#endif
