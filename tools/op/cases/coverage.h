// Tells whether a try took the operator's host code anywhere new. That code is compiled with
// -fsanitize-coverage=trace-pc.
#pragma once

#include <cstdint>

namespace ascsim::op {

/// One may exist at a time. It sees what forked children run too.
class Coverage {
 public:
  Coverage();
  ~Coverage();
  Coverage(const Coverage&) = delete;
  Coverage& operator=(const Coverage&) = delete;

  /// How many different basic blocks have run.
  std::uint64_t blocks() const;
};

}  // namespace ascsim::op
