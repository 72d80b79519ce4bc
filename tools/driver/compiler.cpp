#include "tools/driver/compiler.h"

#include <fmt/core.h>

#include "models/memory/address_space.h"
#include "tools/driver/diagnostics.h"
#include "tools/driver/installation.h"
#include "tools/driver/user_macros.h"

namespace ascsim::tools {
namespace {

std::string chosen_compiler(const BuildOptions& options) {
  if (!options.compiler.empty()) return options.compiler;
  const char* from_environment = std::getenv("ASCSIM_CXX");
  return from_environment && *from_environment ? from_environment : "g++";
}

}  // namespace

Compiler::Compiler(const BuildOptions& options)
    : options_(options),
      program_(find_program(chosen_compiler(options))),
      is_clang_((program_.filename() += fs::canonical(program_).filename()).string().find("clang") !=
                std::string::npos) {}

// Raw accesses to UB and GM are seen through the thread sanitizer's hooks. `no_sanitize` on host functions
// would stop all inlining into them. But g++ has one sanitizer pass for -Og and another for higher levels, so
// device functions get -Og (which also merges no calls) and the other pass is switched off.
// clang instruments everything, but only after it has optimised, so there device functions are not optimised:
// both compilers must make the accesses that are written.
bool Compiler::separates_host_code() const { return options_.level != "0"; }

rewrite::Attribute Compiler::device_attribute() const {
  if (!separates_host_code()) return {};
  return {
      is_clang_ ? "__attribute__((optnone))" : "__attribute__((optimize(\"Og,no-tree-fre,no-tree-dce\")))",
      is_clang_};
}

Words Compiler::code_flags() const {
  // clang has one level for both sides, and above 1 it would merge the calls of different lines.
  const std::string level =
      options_.level == "g" || (is_clang_ && options_.level != "0") ? "1" : options_.level;
  Words common = {"-std=" + options_.standard,
                  "-O" + level,
                  options_.debug ? "-g" : "-g1",
                  "-fPIC",
                  "-fno-semantic-interposition",
                  "-fno-omit-frame-pointer",
                  "-fno-optimize-sibling-calls",
                  "-fno-strict-aliasing",
                  "-ffp-contract=off",
                  "-fno-finite-loops",
                  "-Wno-attributes",
                  "-Wno-unknown-pragmas"};
  // An operator's host files touch no device memory.
  if (options_.host_prelude.empty()) common.emplace_back("-fsanitize=thread");
  if (is_clang_) return common + Words{"-gdwarf-aranges", "-Wno-c++11-narrowing", "-fno-caret-diagnostics"};
  return common + Words{"--param=tsan-instrument-func-entry-exit=0",
                        "--param=tsan-distinguish-volatile=1",
                        "-fno-crossjumping",
                        "-fno-tree-tail-merge",
                        "-fno-ipa-icf",
                        "-Wno-narrowing",
                        "-Wno-tsan",
                        "-Wno-psabi",
                        "-Wno-subobject-linkage",
                        "-Wno-volatile",
                        "-Wno-deprecated-enum-enum-conversion",
                        "-fno-canonical-system-headers",
                        "-fdiagnostics-plain-output"};
}

Words Compiler::object_flags() const {
  Words flags = {"-Wno-dangling-else", "-fno-show-column"};
  if (separates_host_code() && !is_clang_) flags.emplace_back("-fdisable-tree-tsan1");
  if (!is_clang_) return flags + Words{"-fmax-errors=20", "-pipe"};
  for (const char* option : {"-tsan-instrument-func-entry-exit=0", "-tsan-instrument-read-before-write=1",
                             "-tsan-distinguish-volatile=1", "-simplifycfg-sink-common=0",
                             "-simplifycfg-hoist-common=0", "-enable-tail-merge=0"}) {
    flags += {"-mllvm", option};
  }
  return flags + Words{"-Wno-parentheses-equality", "-Wno-unused-value", "-Wno-unused-lambda-capture"};
}

Words dialect_flags(std::optional<Arch> arch) {
  Words flags = {"-isystem", home_folder() / "include", "-isystem", home_folder() / "forwarding",
                 "-D__ASCSIM__=1"};
  if (arch) flags.emplace_back("-D__CCE__=1");
  if (arch == Arch::dav_2201) {
    flags += {"-D__NPU_ARCH__=2201", "-D__CCE_AICORE__=220", "-D__DAV_C220__", "-D__DAV_C220_VEC__",
              "-D__DAV_VEC__"};
  } else if (arch == Arch::dav_3510) {
    flags += {"-D__NPU_ARCH__=3510", "-D__CCE_AICORE__=310", "-D__DAV_C310__", "-D__DAV_C310_VEC__",
              "-D__DAV_VEC__"};
  }
  return flags;
}

Words Compiler::builtin_flags() const {
  Words flags = dialect_flags(options_.arch) + Words{"-U__SANITIZE_THREAD__"};
  if (separates_host_code()) flags.emplace_back("-DASCSIM_DEVICE_LEVEL");
  for (const std::string& define : options_.defines) {
    if (time_of(define) == MacroTime::precompiled) flags.push_back("-D" + define);
  }
  return flags;
}

Words Compiler::user_flags() const {
  Words flags;
  for (const std::string& define : options_.defines) {
    if (time_of(define) == MacroTime::first) flags.push_back("-D" + define);
  }
  for (const std::string& folder : options_.include_folders) flags += {"-I", folder};
  return flags + options_.compile_flags;
}

std::string Compiler::wrap_flag() {
  std::string flag = "-Wl";
  for (const char* function : {"memcpy", "memmove", "memset", "memcmp", "bcmp", "memchr", "strlen", "strnlen",
                               "strcmp", "strncmp", "strcpy", "strncpy", "qsort"})
    flag += std::string(",--wrap=") + function;
  return flag;
}

void Compiler::run(const Words& arguments) const {
  const ScratchFolder scratch;
  const Process process{
      .words = Words{program_} + arguments, .environment = {{"LC_ALL", "C"}}, .log = scratch / "log"};
  if (options_.verbose) {
    for (const std::string& word : process.words) fmt::print(stderr, "{} ", word);
    fmt::print(stderr, "\n");
  }
  const Ending ending = execute(process);
  const std::string log = read_file(process.log);
  const std::string messages = options_.verbose ? log : condense(log, !ending.ok());
  if (!ending.ok() && (ending.signal != 0 || log.find("memory") != std::string::npos)) {
    constexpr std::uint64_t kCompilerBytes = 1 << 30;
    if (const std::string advice = isa::address_space_advice(kCompilerBytes); !advice.empty())
      throw CompileError(
          fmt::format("{}ascsim: the compiler may lack address space: {}\n", messages, advice));
  }
  if (ending.signal)
    throw CompileError(fmt::format("{} died of signal {}\n", program_.string(), ending.signal));
  if (!ending.ok()) throw CompileError(messages, log);
  fmt::print(stderr, "{}", messages);
}

}  // namespace ascsim::tools
