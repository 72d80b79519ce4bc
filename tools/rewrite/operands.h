// g++ shows the hooks no struct that a call takes straight from memory, or returns straight into it. So such
// operands are made to pass through a temporary.
#pragma once

#include <map>
#include <set>

#include "tools/rewrite/outline.h"

namespace ascsim::rewrite {

class CallOperands {
 public:
  CallOperands(Source& source, const std::vector<Declaration>& declarations);

  /// `begin` to `end` is device code.
  void expose(Index begin, Index end);

 private:
  /// One bit for each parameter, over all functions of a name.
  struct Parameters {
    std::uint64_t copied = 0;   // may be a struct, by value
    std::uint64_t written = 0;  // a reference that is not const

    bool copies(unsigned position) const { return ((copied & ~written) >> std::min(position, 63U)) & 1; }
  };

  void learn(std::string_view name, Index open, unsigned position);
  void learn_local_names(Index begin, Index end);
  bool may_be_in_memory(Index first, Index last) const;
  Index postfix_start(Index last) const;
  std::string_view callee(Index open) const;
  void copy(Index first, Index last);
  void copy_arguments(Index open);
  void copy_operands(Index first, Index last);
  void hold_result(Index equals);

  Source& source_;
  std::map<std::string_view, Parameters> functions_;  // an operator goes by its signs
  std::set<std::string_view> references_;
  std::set<std::string_view> classes_;
  std::set<std::string_view> objects_;  // those of `classes_`, and parameters of a template's type
  std::set<Index> parameter_lists_;
  bool has_operators_ = false;
};

}  // namespace ascsim::rewrite
