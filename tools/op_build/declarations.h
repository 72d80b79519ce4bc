// The kernels and the structures that the translated text of a file declares.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "tools/rewrite/source.h"
#include "tools/support/process.h"

namespace ascsim::tools {

struct Entry {
  std::string name;
  std::string scope;
  Words parameters;           // their names; empty where there is none
  Words declarations;         // of the parameters
  Words template_parameters;  // as declared
  bool extern_c = false;
};

struct Declarations {
  explicit Declarations(const rewrite::Source& source);

  std::vector<Entry> entries;
  std::set<std::string> structs;  // at global scope
  std::set<std::string> aliases;
  std::string default_struct;
  std::vector<std::pair<std::string, std::string>> keyed_structs;  // with the condition on the key
  std::string template_parameters;  // of ASCENDC_TPL_ARGS_DECL; empty if there is none
};

}  // namespace ascsim::tools
