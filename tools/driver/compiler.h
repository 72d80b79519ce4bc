// The host's C++ compiler, and the flags that make its output a simulated program.
#pragma once

#include "tools/driver/build.h"

namespace ascsim::tools {

/// Where the API is, and the macros that the vendor's compiler defines for `arch`.
Words dialect_flags(std::optional<Arch> arch);

class Compiler {
 public:
  explicit Compiler(const BuildOptions& options);

  bool is_clang() const { return is_clang_; }
  /// Changes when the compiler does.
  Words identity() const { return {program_, file_stamp(program_)}; }

  /// Flags for every stage, which a precompiled header must share.
  Words code_flags() const;
  /// Flags for the stage that makes an object.
  Words object_flags() const;
  /// The macros and headers that the vendor's compiler has built in.
  Words builtin_flags() const;
  /// The user's include folders, other flags, and macros that are not in the preamble.
  Words user_flags() const;
  /// What the rewriter puts on device functions.
  rewrite::Attribute device_attribute() const;
  /// Sends a program's calls of the C library that take memory to the runtime.
  static std::string wrap_flag();

  /// Prints warnings, and throws CompileError.
  void run(const Words& arguments) const;

 private:
  bool separates_host_code() const;

  const BuildOptions& options_;
  fs::path program_;
  bool is_clang_;
};

}  // namespace ascsim::tools
