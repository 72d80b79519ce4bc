// The rewriter's passes, in the order in which they run.
#pragma once

#include <map>
#include <vector>

#include "tools/rewrite/pointer_tracer.h"
#include "tools/rewrite/rewrite.h"
#include "tools/rewrite/source.h"

namespace ascsim::rewrite {

/// The definition of a function or lambda that runs on the device.
struct DeviceFunction {
  Index start = kNone;
  Index parameters = kNone;  // the `(`; a lambda has none here
  Index body = kNone;        // the `{`
  bool is_kernel = false;
  bool is_vf = false;
  bool is_vf_callee = false;
  bool is_simt_vf = false;
  bool is_simt_callee = false;
};
using DeviceFunctions = std::vector<DeviceFunction>;

void reject_ai_cpu_code(const Source& source);

/// Whether the `[` at `at` starts a lambda, and not a subscript, an attribute or a structured binding.
bool starts_lambda(const Source& source, Index at);

/// For device code: gives its lambdas the attribute, and keeps calls such as `memcpy` from being inlined.
void expose_accesses(Source& source, Index begin, Index end, const Attribute& attribute);

/// Replaces the function keywords, and returns the definitions that have one, in order.
DeviceFunctions mark_device_functions(Source& source, const Options& options);

/// The arguments of an attribute such as `__schedmode__(1)`, with their parentheses.
struct Attributes {
  std::map<Index, std::string> by_body;
  std::map<std::string_view, std::string> by_name;  // on declarations that are no definitions
};
/// Takes each of them out of the source.
Attributes take_attribute(Source& source, std::string_view keyword);
const std::string* find_attribute(const Attributes& attributes, const Source& source,
                                  const DeviceFunction& function);

/// Gives SIMT code its built-in names, and checks its launch bounds.
void mark_thread_code(Source& source, const DeviceFunctions& functions);
bool has_warp_calls(const Source& source, const DeviceFunctions& functions);

/// Makes each statement of these functions take its time, on the scalar unit or in a thread. Vector functions
/// are left alone. If threads have warp calls, it also marks the scopes by which their lanes meet.
void charge_scalar_code(Source& source, const DeviceFunctions& functions);

/// Renames the device's function of each of these names, if the host has one too.
void separate_twins(Source& source, const DeviceFunctions& functions, const std::set<std::string>& names);

/// Gives device code the built-in `min` and `max`, unless the program has its own.
void supply_builtins(Source& source, const DeviceFunctions& functions);

/// Makes each kernel launch its own body.
void wrap_kernels(Source& source, const DeviceFunctions& functions, const Options& options, Result& result);

/// Places `__ubuf__` arrays in UB, and registers `__BLOCK_LOCAL__` variables.
void place_variables(Source& source, const DeviceFunctions& functions, Side side);

/// Opens a scope in each vector function, and marks the loops in it.
void mark_vector_functions(Source& source, const DeviceFunctions& functions);

/// Makes floats of the narrow operands of each `?:` on these lines.
void widen_conditionals(Source& source, const Lines& lines);

/// Whether `<<<` starts at `at`. `<< <` counts too, as formatters write it.
bool opens_config(const Source& source, Index at);

/// Turns `kernel<<<config>>>(arguments)` into `(LaunchConfig(config), kernel(arguments))`.
void rewrite_launches(Source& source);

/// Checks the counts and strides that these functions, which lie in no other, cut to 8 or 16 bits.
void check_narrowing(Source& source, const std::vector<Declaration>& declarations,
                     const DeviceFunctions& outermost);

struct MarkedHelpers {
  bool calls_library =
      false;  // they or the device functions use the standard library's algorithms or containers
  std::set<std::string> inline_names;
};

/// Makes device code of what kernels may call though it has no keyword.
MarkedHelpers mark_helpers(Source& source, const std::vector<Declaration>& declarations,
                           const DeviceFunctions& functions, PointerTracer& tracer, const Options& options);

}  // namespace ascsim::rewrite
