// A package inside the host's process: its host functions, and its kernels as they are first needed.
#pragma once

#include "ascsim/framework/entry.h"
#include "ascsim/package_call.h"
#include "register/tilingdata_base.h"
#include "tools/op/plan.h"

namespace ascsim::aclnn {

/// In an unpacked archive.
inline constexpr const char* kHostLibrary = "host.so";

/// Lets the library's operators register themselves. Throws with the loader's message.
void* load_library(const std::filesystem::path& library);

/// Everything here needs ACL's lock, and throws acl::Failure.
class Package {
 public:
  static Package& of(const Archive& archive);

  const framework::Definition& definition(const std::string& op) const;
  /// Runs the tiling function.
  op::Plan plan(const op::Description& call) const;
  /// Compiled for the plan's types and tiling key.
  const op::Kernel& kernel(const std::string& op, const op::Plan& plan);

 private:
  explicit Package(const Archive& archive);

  std::filesystem::path folder_;
  /// Two packages may each have a structure of one name.
  std::vector<runtime::TilingStruct (*)()> tiling_structs_;
  std::map<std::string, const op::Kernel*> kernels_;
};

}  // namespace ascsim::aclnn
