// A package's kernel, built for one plan. Its options are the vendor compiler's, so `ascsim cc` reads them.
#pragma once

#include "tools/op/plan.h"
#include "tools/package/recipe.h"

namespace ascsim::tools {

/// Everything here throws CompileError, or an error that says how kernel and definition differ.
class KernelBuild {
 public:
  /// `entry` may be empty.
  KernelBuild(const std::string& op, const KernelSource& source, const std::string& entry, Arch arch,
              const op::Plan& plan);

  /// The project's own files that the kernel reads.
  const Words& files() const { return files_; }
  /// Only a tiling function knows which arguments a template kernel can be compiled for.
  bool is_template() const { return is_template_; }

  /// A shared library in the cache, which defines `ascsim_kernel`.
  fs::path library() const;

 private:
  void run_driver(const Words& words) const;

  Words options_;
  Words files_;
  bool is_template_ = false;
  std::string caller_;
};

}  // namespace ascsim::tools
