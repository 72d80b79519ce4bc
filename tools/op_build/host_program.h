// The program that runs an operator's host functions, built as its library would build them.
#pragma once

#include "tools/driver/build.h"
#include "tools/driver/run.h"
#include "tools/library/layout.h"

namespace ascsim::tools {

class HostProgram {
 public:
  /// Adds to `sources` those of the library that the linker needs. `library` is null for files that lie in no
  /// operator's folder.
  HostProgram(Words sources, const library::Library* library, const BuildOptions& build);

  const Words& sources() const { return sources_; }

  /// Throws Exit unless it succeeds.
  void run(const RunRequest& request, const Words& arguments) const;

 private:
  Words sources_;
  Arch arch_;
  fs::path program_;
};

fs::path op_library();

/// Equal texts get equal paths, so that what is built from them stays in the cache.
fs::path generated(const std::string& name, const std::string& text);
/// The first line of a generated source, since findings leave out the lines of our own headers.
std::string as_own_header();

/// If the error is that a header which the library downloads is missing, throws it again with where to get
/// that.
void explain_missing_header(const CompileError& error, const library::Library* library);

}  // namespace ascsim::tools
