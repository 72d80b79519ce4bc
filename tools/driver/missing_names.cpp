#include "tools/driver/missing_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>

namespace ascsim::tools {
namespace {

using Texts = std::initializer_list<std::string_view>;

struct Feature {
  std::string_view name;
  Texts prefixes;  // of its identifiers and headers
};

const Feature kFeatures[] = {
    {"the convolution and cube-group libraries",
     {"Conv2D", "Conv3D", "Gemm", "CubeResGroup", "LoadImageToLocal", "SetAippFunctions"}},
    {"the tensor API", {"tensor_api/"}},
    {"the C API of the cube core",
     {"asc_mmad", "asc_copy_l0", "asc_copy_l1", "asc_copy_gm2l", "asc_copy_ub2l1", "asc_fill_l", "asc_set_l0",
      "asc_set_l1", "asc_set_gm2l1", "asc_sync_block_", "asc_sync_intra_", "c_api/cube_"}},
    {"communication between chips", {"Hccl", "hccl/"}},
    {"the host's operator libraries", {"aclnn", "aclop"}},
};

bool contains_any(std::string_view text, Texts parts) {
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

/// The first thing that the error quotes, without its namespaces.
std::string_view subject(std::string_view error) {
  constexpr std::string_view kPrefix = "error: ";
  const std::size_t open = error.find('\'');
  if (open == std::string_view::npos) return error.substr(kPrefix.size(), error.rfind(':') - kPrefix.size());
  const std::string_view quoted = error.substr(open + 1, error.find('\'', open + 1) - open - 1);
  return quoted.substr(quoted.rfind(':') + 1);
}

}  // namespace

bool is_missing_name(std::string_view error) {
  return contains_any(
      error, {"is not a member of", "does not name a", "not declared", "not been declared", "no member named",
              "no type named", "no template named", "undeclared identifier", "unknown type name",
              "there are no arguments to", "is not a namespace-name", "No such file", "file not found"});
}

std::optional<std::string> explain_missing_name(std::string_view error) {
  if (!is_missing_name(error)) return std::nullopt;

  const std::string_view name = subject(error);
  for (const Feature& feature : kFeatures) {
    if (std::ranges::any_of(feature.prefixes,
                            [&](std::string_view prefix) { return name.starts_with(prefix); })) {
      return fmt::format("{} belongs to {}, which ascsim lacks", name, feature.name);
    }
  }

  if (name.find("cooperative_groups") != std::string_view::npos)
    return "ascsim lacks cooperative groups; use asc_syncthreads and the warp calls such as asc_shfl";

  const Texts built_in = {"vconv_", "vgather", "vscatter", "vreduce", "vlds", "vsts", "set_atomic_", "pge_b"};
  if (std::ranges::any_of(built_in, [&](std::string_view prefix) { return name.starts_with(prefix); })) {
    return fmt::format(
        "ascsim lacks the compiler's built-in {}; use the AscendC call for the same instruction", name);
  }

  const std::size_t hint = error.find("; did you mean");
  const std::string_view suggestion = hint == std::string_view::npos ? "" : error.substr(hint);
  if (name.starts_with("asc_") || name == "addr_reg") {
    return fmt::format(
        "ascsim has no {}: it is misspelt or not implemented, or c_api/asc_simd.h is not included{}", name,
        suggestion);
  }
  const std::size_t scope = error.substr(0, hint).find("'AscendC");
  if (scope == std::string_view::npos) return std::nullopt;
  std::string full(error.substr(scope + 1, error.find('\'', scope + 1) - scope - 1));
  if (!full.ends_with(fmt::format("::{}", name))) full += fmt::format("::{}", name);
  return fmt::format("ascsim has no {}: it is misspelt or not implemented{}", full, suggestion);
}

}  // namespace ascsim::tools
