// The source that stands in for what the vendor's build generates around an operator's kernel: the macros for
// this launch's types and key, the tiling structures, and the call.
#pragma once

#include <functional>
#include <string>

#include "tools/op/plan.h"

namespace ascsim::tools {

/// DT_FLOAT, FORMAT_ND and their kin.
std::string type_macros();
/// The host's structures and GET_TILING_DATA, for a kernel that declares none.
std::string tiling_header(const op::Tiling& tiling);

class KernelCaller {
 public:
  KernelCaller(const op::Description& description, const op::Plan& plan)
      : description_(description), plan_(plan) {}

  /// What `translate` makes of the kernel after its macros.
  std::string probe(const std::function<std::string(const std::string& text)>& translate);
  /// The whole program, from what the probe was translated to.
  std::string source(const std::string& translated, bool auto_sync) const;

 private:
  std::string macros() const;
  std::string include() const;

  const op::Description& description_;
  const op::Plan& plan_;
  bool types_absent_inputs_ = true;
};

}  // namespace ascsim::tools
