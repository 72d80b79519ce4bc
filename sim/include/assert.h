// The API's `assert` also takes a message. Including <cassert> after the API must not undo that.
#pragma GCC system_header

#if !defined(ASCSIM_ASSERT) || defined(NDEBUG)
#include_next <assert.h>
#endif
