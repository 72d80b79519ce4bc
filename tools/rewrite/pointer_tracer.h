// Follows `__ubuf__` pointers through device code, so that each access names the buffer that its pointer came
// from. ascsim/origins.h has what it inserts. An expression that it does not recognise is left as it is.
#pragma once

#include <map>
#include <set>

#include "tools/rewrite/outline.h"

namespace ascsim::rewrite {

class PointerTracer {
 public:
  enum class Kind : std::uint8_t {
    other,
    pointer,
    array,     // in UB
    table,     // of pointers
    function,  // that returns one
  };

  /// `declarations` are the file's.
  PointerTracer(Source& source, const std::vector<Declaration>& declarations);

  /// For a body that lies in no other. In a helper, which has no keyword, any pointer may point into UB.
  void trace(Index parameters, Index body, bool is_helper);

 private:
  class Body;

  Source& source_;
  std::map<std::string_view, Kind> outer_;  // members and globals
  std::set<std::string_view> functions_;    // the program's own
  std::set<std::string_view> aliases_;      // of pointer types
  std::set<std::string_view> numbers_;      // variables that are given what GetPhyAddr returns
};

}  // namespace ascsim::rewrite
