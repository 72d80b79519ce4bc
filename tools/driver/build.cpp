#include "tools/driver/build.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <future>
#include <semaphore>
#include <thread>

#include "tools/driver/built_unit.h"
#include "tools/driver/cache.h"
#include "tools/driver/compiler.h"
#include "tools/driver/cube_object.h"
#include "tools/driver/diagnostics.h"
#include "tools/driver/installation.h"
#include "tools/driver/own_copies.h"
#include "tools/driver/second_try.h"
#include "tools/driver/user_macros.h"
#include "tools/rewrite/source.h"

namespace ascsim::tools {
namespace {

constexpr const char* kPreamble = "ascsim-preamble.h";

Shelf objects() { return {cache_folder() / "objects", 10000}; }
Shelf programs() { return {cache_folder() / "programs", 2000}; }

/// A precompiled header is large, and depends on nothing of the user's. A build folder keeps its own, so that
/// a new cache does not have to make it again.
Shelf precompiled_headers() {
  const fs::path in_build_folder = home_folder() / "precompiled";
  return {access(in_build_folder.c_str(), W_OK) == 0 ? in_build_folder : cache_folder() / "precompiled", 12};
}

/// Findings and messages name the user's file, and not the link through which it was included.
std::string through_links(const std::string& text) {
  const std::string lead = '"' + links_folder().string();
  std::map<std::string, std::string> known;
  std::string result;
  std::size_t done = 0;
  for (std::size_t at = 0; (at = text.find(lead, done)) != std::string::npos;) {
    const std::size_t end = text.find('"', ++at);
    const auto [file, is_new] = known.try_emplace(text.substr(at, end - at));
    if (is_new) file->second = shown(fs::weakly_canonical(file->first));
    result.append(text, done, at - done) += file->second;
    done = end;
  }
  return result.append(text, done);
}

std::string preprocess(const Compiler& compiler, const Words& arguments) {
  const ScratchFolder scratch;
  compiler.run(arguments + Words{"-E", "-o", scratch / "out.ii"});
  return through_links(read_file(scratch / "out.ii"));
}

/// Line markers also name things like `<built-in>`, the working folder and the preamble.
Words only_files(Words names) {
  std::erase_if(
      names, [](const std::string& name) { return !fs::is_regular_file(name) || name.ends_with(kPreamble); });
  return names;
}

struct Prelude {
  fs::path header;
  Words files;
};

Prelude prelude(const Compiler& compiler, const std::string& header) {
  const fs::path original = home_folder() / "include" / header;
  // clang cannot carry a precompiled header through -E.
  if (compiler.is_clang()) return {original, {}};

  const Words flags = compiler.code_flags() + compiler.builtin_flags() + Words{"-fno-working-directory"};
  const Words command = flags + Words{"-x", "c++-header", original};
  Shortcut shortcut(compiler.identity() + command, {});
  if (const auto known = shortcut.recall()) {
    if (const auto entry = precompiled_headers().find(known->key))
      return {*entry / "prelude.h", known->files};
  }
  shortcut.begin();
  const std::string text = preprocess(compiler, command + Words{"-dD"});
  const Shortcut::Outcome outcome{hash_of(compiler.identity() + flags + Words{text}),
                                  only_files(rewrite::Source(text).files())};
  const fs::path entry = precompiled_headers().find_or_make(outcome.key, [&](const fs::path& folder) {
    // g++ falls back on this file if one of the user's macros rules the precompiled one out.
    write_file(folder / "prelude.h", "#include <" + header + ">\n");
    compiler.run(command + Words{"-o", folder / "prelude.h.gch"});
  });
  shortcut.remember(outcome);
  return {entry / "prelude.h", outcome.files};
}

/// HAVE_WORKSPACE says that the last parameter of each kernel is its workspace; HAVE_TILING, the one before.
unsigned workspace_from_end(const BuildOptions& options) {
  const auto defined = [&](std::string_view name) {
    return std::ranges::any_of(options.defines, [&](const std::string& define) {
      return define.substr(0, define.find('=')) == name;
    });
  };
  return defined("HAVE_WORKSPACE") ? 1 + defined("HAVE_TILING") : 0;
}

rewrite::Result rewritten(const std::string& text, const Compiler& compiler, const BuildOptions& options,
                          rewrite::Side side = rewrite::Side::both, std::uint64_t file = 0,
                          const std::set<std::string>& cube_kernels = {}) {
  try {
    rewrite::Result result = rewrite::rewrite(
        text, {options.auto_sync, compiler.device_attribute(), workspace_from_end(options),
               options.mixed_conditionals, options.twins, options.vf_fusion, side, file, cube_kernels});
    result.files = only_files(result.files);
    return result;
  } catch (const rewrite::SourceError& error) {
    throw CompileError(condense(error.what(), true));
  }
}

/// The source, after the headers that `first` includes and then the preamble.
std::string preprocess_after(Words first, const fs::path& source, const Compiler& compiler,
                             const BuildOptions& options) {
  if (const std::string text = preamble(options); !text.empty()) {
    const auto make = [&](const fs::path& folder) { write_file(folder / kPreamble, text); };
    first += {"-include", objects().find_or_make(hash_of({text}), make) / kPreamble};
  }
  const std::string name = source.string().starts_with('-') ? "./" + source.string() : source.string();
  return preprocess(compiler, compiler.code_flags() + compiler.builtin_flags() + first +
                                  compiler.user_flags() + Words{"-dD", "-x", "c++", name});
}

struct Preprocessed {
  std::string text;
  Words precompiled_files;
};

/// Without `precompiled`, the text also has the prelude's own lines and macros.
Preprocessed preprocess_unit(const fs::path& source, const BuildOptions& options, bool precompiled,
                             bool for_cube = false) {
  const Compiler compiler(options);
  const fs::path headers = home_folder() / "include/ascsim";
  // Plain host code must not get the API's names.
  const bool has_host_prelude = !options.host_prelude.empty();
  if (!has_host_prelude && source.extension() != ".asc" &&
      read_file(source).find("kernel_operator.h") == std::string::npos) {
    std::string text = preprocess_after({"-include", headers / "helpers.h", "-include", headers / "start.h"},
                                        source, compiler, options);
    if (!rewrite::is_ascend_c(text)) return {std::move(text), {}};
  }
  const Prelude first = prelude(compiler, has_host_prelude ? options.host_prelude : "ascsim/prelude.h");
  Words includes = {"-include", first.header, "-include",
                    headers / (has_host_prelude ? "start.h" : "markers.h")};
  if (for_cube) includes += {"-include", headers / "cube_macros.h"};
  if (precompiled && !compiler.is_clang()) includes.emplace_back("-fpch-preprocess");
  return {preprocess_after(includes, source, compiler, options), first.files};
}

/// What to add to the compiler's messages when no second try is left.
std::string note_on(const CompileError& error, const fs::path& source, const BuildOptions& options) try {
  if (only_clang_accepts(error.log))
    return "note: the vendor's compiler accepts this, and so does clang++, which ascsim can use\n";
  const std::vector<CompilerError> errors = errors_in(error.log);
  if (errors.empty() || !is_syntax_error(errors.front())) return "";
  return name_clash(errors.front(), preprocess_unit(source, options, false).text);
} catch (const CompileError&) {
  return "";  // it was the preprocessor that failed
}

void require_file(const fs::path& path) {
  if (!fs::exists(path)) throw std::runtime_error(fmt::format("{}: no such file", path.string()));
  if (!fs::is_regular_file(path)) throw std::runtime_error(fmt::format("{} is not a file", path.string()));
}

/// The second is there only if the file has a kernel that starts cube cores, and reads differently for them.
struct Texts {
  rewrite::Result unit;
  std::optional<rewrite::Result> for_cube;
};

Texts translate_for_both(const fs::path& source, const BuildOptions& options) {
  require_file(source);
  const Compiler compiler(options);
  const Preprocessed own = preprocess_unit(source, options, true);
  Texts texts{rewritten(own.text, compiler, options)};
  const Words files = texts.unit.files;
  const bool tests_macros = options.arch && options.host_prelude.empty() && tests_kind_of_core(files);
  if (tests_macros || (texts.unit.tests_core_type && !texts.unit.cube_kernels.empty())) {
    const std::string text = tests_macros ? preprocess_unit(source, options, true, true).text : own.text;
    const std::uint64_t file = std::hash<std::string>()(fs::absolute(source).string() + own.text);
    rewrite::Result for_cube = rewritten(text, compiler, options, rewrite::Side::cube, file);
    if (!for_cube.cube_kernels.empty() &&
        (for_cube.tests_core_type || !rewrite::have_same_tokens(own.text, text))) {
      texts.unit = rewritten(own.text, compiler, options, rewrite::Side::vector, file, for_cube.cube_kernels);
      texts.unit.files += for_cube.files;
      texts.for_cube = std::move(for_cube);
    }
  }
  texts.unit.files += own.precompiled_files;
  return texts;
}

Object compile_with_chosen_compiler(const fs::path& source, const BuildOptions& options) {
  const Compiler compiler(options);
  const Words flags = compiler.code_flags() + compiler.object_flags() + options.compile_flags;
  const Words identity =
      compiler.identity() + flags + Words{fs::current_path(), source} + option_words(options);
  Shortcut shortcut(identity + compiler.builtin_flags() + compiler.user_flags() +
                        Words{source, options.auto_sync ? "auto-sync" : ""} +
                        Words(options.early_headers.begin(), options.early_headers.end()),
                    options.include_folders);
  if (const auto known = shortcut.recall()) {
    if (const auto entry = objects().find(known->key)) return {*entry / "unit.o", known->files};
  }
  shortcut.begin();
  Texts texts = translate_for_both(source, options);
  const rewrite::Result& unit = texts.unit;
  if (unit.calls_library || (texts.for_cube && texts.for_cube->calls_library)) {
    BuildOptions with_library = options;
    with_library.defines.emplace_back(kDeviceLibrary);
    texts = translate_for_both(source, with_library);
  }
  const Shortcut::Outcome outcome{
      hash_of(identity + Words{unit.text, texts.for_cube ? texts.for_cube->text : ""}), unit.files};
  const fs::path entry = objects().find_or_make(outcome.key, [&](const fs::path& folder) {
    const ScratchFolder scratch;
    write_file(scratch / "unit.ii",
               unit.text + (options.arch ? announcement(built_unit(source, options)) : ""));
    const Words quiet = compiler.is_clang() ? Words{"-Wno-unused-command-line-argument"} : Words{};
    const Words command = flags + quiet + (texts.for_cube ? Words{"-frtti", "-c"} : Words{"-c"});
    auto cube_object = std::async(texts.for_cube ? std::launch::async : std::launch::deferred, [&] {
      write_file(scratch / "cube.ii", texts.for_cube->text);
      compiler.run(command + Words{"-w", "-fdata-sections", scratch / "cube.ii", "-o", scratch / "cube.o"});
    });
    compiler.run(command + Words{scratch / "unit.ii", "-o", folder / "unit.o"});
    keep_own_copies(folder / "unit.o", unit, outcome.key);
    if (!texts.for_cube) return;
    cube_object.get();
    add_cube_object(folder / "unit.o", scratch / "cube.o");
  });
  shortcut.remember(outcome);
  return {entry / "unit.o", outcome.files};
}

}  // namespace

Arch parse_arch(const std::string& name) {
  for (const Arch arch : {Arch::dav_2201, Arch::dav_3510}) {
    if (name == ascsim::name(arch)) return arch;
  }
  throw std::runtime_error(fmt::format("ascsim models dav-2201 and dav-3510, not '{}'", name));
}

bool parse_auto_sync(const std::string& value) {
  if (value != "on" && value != "off") {
    throw std::runtime_error(fmt::format("--cce-auto-sync takes on or off, not '{}'", value));
  }
  return value == "on";
}

bool parse_vf_fusion(const std::string& value) {
  // CMake projects pass on a cache variable, in any of its spellings.
  const auto is = [&](const char* word) { return boost::iequals(value, word); };
  if (is("true") || is("on") || is("1")) return true;
  if (is("false") || is("off") || is("0")) return false;
  throw std::runtime_error(fmt::format("--cce-simd-vf-fusion takes true or false, not '{}'", value));
}

std::string parse_level(const std::string& value) {
  if (value.size() > 1 || value.find_first_not_of("0123sg") != std::string::npos) {
    throw std::runtime_error(fmt::format("-O takes 0, 1, 2, 3, s or g, not '{}'", value));
  }
  return value;
}

bool is_source(const fs::path& path) {
  const Words extensions = {".asc", ".cpp", ".cc", ".cxx", ".c", ".cce"};
  return std::ranges::find(extensions, path.extension().string()) != extensions.end();
}

rewrite::Result translate(const fs::path& source, const BuildOptions& options) {
  require_file(source);
  const Preprocessed unit = preprocess_unit(source, options, true);
  rewrite::Result result = rewritten(unit.text, Compiler(options), options);
  result.files += unit.precompiled_files;
  return result;
}

Object compile(const fs::path& source, const BuildOptions& options) {
  for (BuildOptions attempt = options;;) {
    try {
      return compile_with_chosen_compiler(source, attempt);
    } catch (const CompileError& error) {
      if (adapt_to_errors(attempt, error.log)) continue;
      if (attempt.vendor_accepts && attempt.compiler.empty() && is_on_path("clang++")) {
        BuildOptions with_clang = attempt;
        with_clang.compiler = "clang++";
        try {
          return compile(source, with_clang);
        } catch (const CompileError&) {  // g++'s messages are the ones to show
        }
      }
      CompileError last(error.what() + note_on(error, source, attempt), error.log);
      last.units = {built_unit(source, attempt)};
      throw last;
    }
  }
}

void link(const Words& inputs, const fs::path& output, const BuildOptions& options) {
  const std::string libraries = library_folder();
  const Words for_debugger =
      options.debug
          ? Words{"-g", "-fPIC", "-xc++", home_folder() / "include/ascsim/debugger_names.h", "-xnone"}
          : Words{};
  Compiler(options).run(for_debugger + inputs + options.link_flags +
                        Words{"-o", output, "-L", home_folder() / "lib64", "-Xlinker", "-rpath", "-Xlinker",
                              libraries, Compiler::wrap_flag(), "-Wl,--allow-shlib-undefined",
                              libraries + "/libascsim_runtime.so", "-pthread"});
}

fs::path build_program(const Words& inputs, const BuildOptions& options) {
  std::vector<Input> alike;
  for (const std::string& input : inputs) alike.push_back({input, options});
  return build_program(alike, options);
}

fs::path build_program(const std::vector<Input>& inputs, const BuildOptions& options) {
  for (const Input& input : inputs) require_file(input.path);
  std::counting_semaphore<> free_cpus(std::max(1U, std::thread::hardware_concurrency()));
  const auto link_input = [&](const Input& input) -> std::string {
    const std::string extension = fs::path(input.path).extension();
    if (extension == ".o" || extension == ".a" || extension == ".so") return fs::absolute(input.path);
    free_cpus.acquire();
    const std::shared_ptr<void> release(nullptr, [&](void*) { free_cpus.release(); });
    return compile(input.path, input.options).path;
  };
  std::vector<std::future<std::string>> jobs;
  jobs.reserve(inputs.size());
  for (const Input& input : inputs) jobs.push_back(std::async(std::launch::async, link_input, input));

  Words linked;
  const std::string name = fs::path(inputs.front().path).stem();
  Words identity = Compiler(options).identity() + Words{name, library_folder(), file_stamp(own_program())};
  for (auto& job : jobs) {
    linked.push_back(job.get());
    identity += {linked.back(), file_stamp(linked.back())};
  }
  // Only the linker knows which files its options name, so such a program is linked every time.
  if (!options.link_flags.empty()) {
    identity.push_back(std::to_string(std::chrono::system_clock::now().time_since_epoch().count()));
  }
  const auto make = [&](const fs::path& folder) { link(linked, folder / name, options); };
  return programs().find_or_make(hash_of(identity), make) / name;
}

}  // namespace ascsim::tools
