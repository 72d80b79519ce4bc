// Template kernels. The tiling key packs one field for each template parameter, the first in the lowest bits.
// The host encodes it at run time, and the kernel's build decodes it at compile time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "graph/c_types.h"

#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8
#define ASCENDC_TPL_UI_RANGE 0
#define ASCENDC_TPL_UI_LIST 1
#define ASCENDC_TPL_UI_MIX 2
#define ASCENDC_TPL_INPUT(index) (100000000 + (index))
#define ASCENDC_TPL_OUTPUT(index) (900000000 + (index))
#define ASCENDC_TPL_AIV_ONLY 0
#define ASCENDC_TPL_AIC_ONLY 1
#define ASCENDC_TPL_MIX_AIV_1_0 4
#define ASCENDC_TPL_MIX_AIC_1_0 5
#define ASCENDC_TPL_MIX_AIC_1_1 6
#define ASCENDC_TPL_MIX_AIC_1_2 7
#define ASCENDC_TPL_AICORE 8
#define ASCENDC_TPL_VECTORCORE 9

namespace ascsim::framework {

inline constexpr std::uint64_t kInvalidKey = UINT64_MAX;

struct TemplateParameter {
  enum Kind {
    plain,     // the field holds the value
    numbered,  // the field holds the value's position. `values` starts with a mode, and may hold ranges
    tiling_struct,
    remark,  // says how to build the kernel, and is not a parameter
    selection,
  };

  /// The n-th of the values, or kInvalidKey.
  constexpr std::uint64_t value_at(std::uint64_t position) const {
    const std::uint64_t* at = values.begin();
    if (kind == numbered && *at++ != ASCENDC_TPL_UI_LIST) {
      for (std::uint64_t ranges = *at++; ranges > 0; --ranges, at += 2) {
        if (position <= at[1] - at[0]) return at[0] + position;
        position -= at[1] - at[0] + 1;
      }
    }
    return position < static_cast<std::uint64_t>(values.end() - at) ? at[position] : kInvalidKey;
  }

  const char* name;
  Kind kind;
  unsigned bits;
  std::initializer_list<std::uint64_t> values;
  const char* unparsed = nullptr;  // in place of `values`
  bool is_kernel_type = false;
  std::initializer_list<TemplateParameter> choices{};  // of a selection
};

using TemplateParameters = std::initializer_list<TemplateParameter>;

/// Logs the reason and gives kInvalidKey unless one of `selections` allows the arguments.
std::uint64_t encode_key(TemplateParameters declared, TemplateParameters selections,
                         std::initializer_list<std::uint64_t> arguments, const char* file, int line);

/// What the selection behind an encoded key names, if anything.
struct Selected {
  const char* tiling_struct = "";
  const char* kernel_type = "";  // a KernelMetaType
};

Selected selected_by(std::uint64_t key);

constexpr std::uint64_t decode_key(TemplateParameters declared, std::uint64_t key, std::size_t index) {
  for (const TemplateParameter& parameter : declared) {
    const std::uint64_t field = parameter.bits < 64 ? key & ((std::uint64_t{1} << parameter.bits) - 1) : key;
    if (index-- == 0) return parameter.kind == TemplateParameter::plain ? field : parameter.value_at(field);
    key >>= parameter.bits;
  }
  return kInvalidKey;
}

}  // namespace ascsim::framework

// clang-format off
#define ASCSIM_TPL(name, kind, bits, ...) {#name, ::ascsim::framework::TemplateParameter::kind, bits, {__VA_ARGS__}}
#define ASCSIM_TPL_TEXT(name, ...) {#name, ::ascsim::framework::TemplateParameter::numbered, 0, {}, #__VA_ARGS__}
#define ASCSIM_TPL_TYPE(name, kind, ...) {#name, ::ascsim::framework::TemplateParameter::kind, 8, {__VA_ARGS__}, nullptr, true}
#define ASCENDC_TPL_ARGS_SEL(...) {"", ::ascsim::framework::TemplateParameter::selection, 0, {}, nullptr, false, {__VA_ARGS__}}
// clang-format on
#define ASCENDC_TPL_DTYPE_DECL(name, ...) ASCSIM_TPL(name, plain, 8, __VA_ARGS__)
#define ASCENDC_TPL_DATATYPE_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_FORMAT_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_KERNEL_TYPE_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_BOOL_DECL(name, ...) ASCSIM_TPL(name, plain, 1, __VA_ARGS__)
#define ASCENDC_TPL_UINT_DECL(name, bits, ...) ASCSIM_TPL(name, numbered, bits, __VA_ARGS__)

#define ASCENDC_TPL_DTYPE_SEL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_DATATYPE_SEL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_FORMAT_SEL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_SHARED_KERNEL_TYPE_SEL(name, ...) ASCSIM_TPL_TYPE(name, plain, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_SEL ASCENDC_TPL_BOOL_DECL
// The vendor's build reads these as text, so a name that nothing declares goes unnoticed there.
#define ASCENDC_TPL_UINT_SEL(name, ...) ASCSIM_TPL_TEXT(name, __VA_ARGS__)
#define ASCENDC_TPL_TILING_STRUCT_SEL(name) ASCSIM_TPL(name, tiling_struct, 0, )
#define ASCENDC_TPL_KERNEL_TYPE_SEL(...) ASCSIM_TPL_TYPE(kernel_type, remark, __VA_ARGS__)
#define ASCENDC_TPL_DETERMINISTIC_SEL(...) ASCSIM_TPL(deterministic, remark, 0, __VA_ARGS__)

#ifdef __NPU_ARCH__
// A kernel may include a header that lacks a guard twice, so each declaration gets a name of its own.
#define ASCSIM_TPL_NAMED(number, ...)                                                              \
  static constexpr ::ascsim::framework::TemplateParameters ascsim_template_parameters_##number = { \
      __VA_ARGS__};
#define ASCSIM_TPL_NUMBERED(number, ...) ASCSIM_TPL_NAMED(number, __VA_ARGS__)
#define ASCENDC_TPL_ARGS_DECL(op, ...) ASCSIM_TPL_NUMBERED(__COUNTER__, __VA_ARGS__)
#define ASCENDC_TPL_SEL(...)
#else
#define ASCENDC_TPL_ARGS_DECL(op, ...) \
  static constexpr ::ascsim::framework::TemplateParameters ascsim_template_parameters = {__VA_ARGS__};
#define ASCENDC_TPL_SEL(...) \
  static const ::ascsim::framework::TemplateParameters ascsim_template_selections = {__VA_ARGS__};
#endif

#define GET_TPL_TILING_KEY(...)                                                                          \
  ::ascsim::framework::encode_key(ascsim_template_parameters, ascsim_template_selections, {__VA_ARGS__}, \
                                  __FILE__, __LINE__)
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))
