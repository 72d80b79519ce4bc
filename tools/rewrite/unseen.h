// Code that device code may run without its being instrumented. The program notes at run time if it does.
#pragma once

#include <functional>
#include <set>

#include "tools/rewrite/outline.h"

namespace ascsim::rewrite {

class UnseenCalls {
 public:
  /// `declarations` are the file's, and `reached` those that a kernel may use.
  UnseenCalls(Source& source, const std::vector<Declaration>& declarations,
              const std::vector<Declaration>& reached);

  /// For the body of a device function or helper.
  void mark(Index body, bool opens_std);

 private:
  Source& source_;
  std::set<std::string_view> defined_;
  std::set<std::string_view> elsewhere_;  // functions with no keyword that another file must define
};

/// Tells the kernels of other files which of the functions that they could call are instrumented.
void announce_seen(Source& source, const std::vector<Declaration>& declarations,
                   const std::function<bool(std::string_view name)>& is_seen);

}  // namespace ascsim::rewrite
