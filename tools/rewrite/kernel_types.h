// Which cores each kernel starts: as it says, or else as the calls that it may reach need.
#pragma once

#include <set>
#include <string>

#include "tools/rewrite/passes.h"

namespace ascsim::rewrite {

class KernelTypes {
 public:
  /// Takes the keywords and macros that name a type out of the source.
  KernelTypes(Source& source, const Options& options);

  struct Type {
    std::string expression;  // a KernelMetaType
    bool may_start_cubes = false;
  };
  Type of(const DeviceFunction& kernel, Index name) const;

 private:
  struct Statement {
    Index at;
    std::string condition;  // empty for the default
    std::string type;
  };

  struct Range {
    Index begin;
    Index end;
  };

  struct Reached {
    std::set<std::string_view> words;
    std::vector<Range> ranges;
    bool uses_l1 = false;
  };

  Reached reach(std::vector<Range> from) const;
  Reached reach(const DeviceFunction& kernel, Index name) const;
  void add_use(const Declaration& caller, Index at, std::vector<Range>& to) const;
  std::vector<Range> uses_of(std::string_view name) const;

  const Source& source_;
  const Options& options_;
  Attributes ratios_;
  std::vector<Statement> statements_;
  std::string type_of_file_;
  bool has_cube_words_ = false;
  std::vector<Declaration> declarations_;
};

}  // namespace ascsim::rewrite
