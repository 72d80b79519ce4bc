#include "ascsim/api/narrow.h"

#include <fmt/core.h>

#include "models/isa/scalar.h"

namespace ascsim::api {

void report_truncated(const char* field, std::int64_t value, std::int64_t kept, Severity severity) {
  if (!isa::in_kernel()) return;
  (severity == Severity::error ? error : warn)(
      Kind::bad_argument, fmt::format("{} cannot hold {}, which the chip takes as {}", field, value, kept),
      "split the work into several calls; for a copy, DataCopyPad with DataCopyExtParams has wider fields");
}

}  // namespace ascsim::api
