// The logging and checking macros of host files. Warnings and errors go to standard error with their line;
// ASCSIM_LOG=info or debug shows the rest.
#pragma once

#include <cinttypes>
#include <initializer_list>
#include <sstream>
#include <string>
#include <type_traits>
#include <vector>

#include "ascsim/framework/context.h"
#include "ascsim/framework/slog.h"
#include "graph/utils/type_utils.h"

namespace ascsim::framework {

enum class LogLevel { debug, info, warning, error };

bool is_logged(LogLevel level);

struct LogLine {
  /// `who` is the operator's name or its context. Only one operator runs, so it is not shown.
  template <class Who, class Format, class... Values>
  void print(const Who& /*who*/, const Format& format, const Values&... values) const {
    write(plain(format), plain(values)...);
  }
  void print(const std::string& text) const { write("%s", text.c_str()); }
  void print(const gert::ExtendedKernelContext* who) const {
    write("%s", who != nullptr ? who->GetNodeName() : "");
  }

  /// `words` lie between the parts of the message.
  template <class Who, class... Parts>
  void compose(std::initializer_list<const char*> words, const Who& /*who*/, const Parts&... parts) const {
    join(words, {text(parts)...});
  }

  LogLevel level;
  const char* file;
  int line;

 private:
  void write(const char* format, ...) const;
  void join(std::initializer_list<const char*> words, std::initializer_list<std::string> parts) const;

  static const char* plain(const std::string& value) { return value.c_str(); }
  template <class T>
  static const T& plain(const T& value) {
    return value;
  }
  template <class T>
  static std::string text(const T& value) {
    if constexpr (std::is_arithmetic_v<T>) {
      return std::to_string(value);
    } else {
      return value;
    }
  }
};

}  // namespace ascsim::framework

namespace Ops::Base {

std::string ToString(ge::DataType type);
std::string ToString(ge::Format format);
/// "[2, 3]".
std::string ToString(const gert::Shape& shape);
std::string ToString(const std::vector<const gert::Shape*>& shapes);

inline const char* GetSafeStr(const char* text) { return text != nullptr ? text : "nil"; }
inline const char* GetSafeStr(const std::string& text) { return text.c_str(); }
inline const char* GetOpInfo(const char* name) { return GetSafeStr(name); }
inline const std::string& GetOpInfo(const std::string& name) { return name; }
template <class Context, class = decltype(&Context::GetNodeName)>
std::string GetOpInfo(const Context* context) {
  return context != nullptr ? context->GetNodeName() : "nil";
}

}  // namespace Ops::Base

inline constexpr std::int32_t OP_MODULE_ID = 63;

#define OPBASE_API
#ifndef unlikely
#define unlikely(condition) __builtin_expect(static_cast<bool>(condition), 0)
#define likely(condition) __builtin_expect(static_cast<bool>(condition), 1)
#endif

#define ASCSIM_OP_LOG(level, call)                                                                 \
  do {                                                                                             \
    if (::ascsim::framework::is_logged(::ascsim::framework::LogLevel::level))                      \
      ::ascsim::framework::LogLine{::ascsim::framework::LogLevel::level, __FILE__, __LINE__}.call; \
  } while (false)

#define OP_LOGD(...) ASCSIM_OP_LOG(debug, print(__VA_ARGS__))
#define OP_LOGI(...) ASCSIM_OP_LOG(info, print(__VA_ARGS__))
#define OP_LOGW(...) ASCSIM_OP_LOG(warning, print(__VA_ARGS__))
#define OP_LOGE(...) ASCSIM_OP_LOG(error, print(__VA_ARGS__))
// Libraries define the macros above again in terms of these, so none may stand for another.
#define D_OP_LOGD(...) ASCSIM_OP_LOG(debug, print(__VA_ARGS__))
#define D_OP_LOGI(...) ASCSIM_OP_LOG(info, print(__VA_ARGS__))
#define D_OP_LOGW(...) ASCSIM_OP_LOG(warning, print(__VA_ARGS__))
#define D_OP_LOGE(...) ASCSIM_OP_LOG(error, print(__VA_ARGS__))
#define OP_LOGE_WITHOUT_REPORT(...) ASCSIM_OP_LOG(error, print(__VA_ARGS__))
#define OP_LOGE_LIBOPAPI_REPORT(...) ASCSIM_OP_LOG(error, print(__VA_ARGS__))
#define OpLogSub(moduleId, level, who, ...) DlogRecord(0, level, __VA_ARGS__)
#define OpLogErrSub OpLogSub

// The older names, for an operator that has been taken out of its library.
#define OP_EVENT OP_LOGI
#define OPS_LOG_D OP_LOGD
#define OPS_LOG_I OP_LOGI
#define OPS_LOG_W OP_LOGW
#define OPS_LOG_E OP_LOGE
#define OPS_REPORT_VECTOR_INNER_ERR OP_LOGE
#define VECTOR_INNER_ERR_REPORT_TILIING OP_LOGE
#define VECTOR_INFER_SHAPE_INNER_ERR_REPORT OP_LOGE

#define OP_CHECK_IF(condition, log, action) \
  do {                                      \
    if (condition) {                        \
      log;                                  \
      action;                               \
    }                                       \
  } while (false)
#define OP_TILING_CHECK OP_CHECK_IF
#define OPS_CHECK OP_CHECK_IF
#define OPS_ERR_IF OP_CHECK_IF
#define OP_LOGE_IF(condition, status, ...) OP_CHECK_IF(condition, OP_LOGE(__VA_ARGS__), return status)
#define OPS_LOG_E_IF_NULL(context, pointer, action) \
  OP_CHECK_IF((pointer) == nullptr, OP_LOGE(context, "%s is null", #pointer), action)
#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
  OP_CHECK_IF((pointer) == nullptr, D_OP_LOGE(context, "%s is null", #pointer), return ::ge::GRAPH_FAILED)
#define OPS_CHECK_NULL_WITH_CONTEXT OP_CHECK_NULL_WITH_CONTEXT

// These take the operator, a parameter's name, what it has, and then what it should have or why that is
// wrong.
#define ASCSIM_OP_EXPECTED(what, ...) \
  ASCSIM_OP_LOG(error, compose({"", " has the " what " ", ", and should have "}, __VA_ARGS__))
#define ASCSIM_OP_BECAUSE(what, ...) \
  ASCSIM_OP_LOG(error, compose({"", " cannot have the " what " ", ": "}, __VA_ARGS__))
#define OP_LOGE_FOR_INVALID_DTYPE(...) ASCSIM_OP_EXPECTED("type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON(...) ASCSIM_OP_BECAUSE("type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON(...) ASCSIM_OP_BECAUSE("types", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT(...) ASCSIM_OP_EXPECTED("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON(...) ASCSIM_OP_BECAUSE("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON(...) ASCSIM_OP_BECAUSE("formats", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE(...) ASCSIM_OP_EXPECTED("length", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE(...) ASCSIM_OP_EXPECTED("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON(...) ASCSIM_OP_BECAUSE("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON(...) ASCSIM_OP_BECAUSE("shapes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM(...) ASCSIM_OP_EXPECTED("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON(...) ASCSIM_OP_BECAUSE("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON(...) ASCSIM_OP_BECAUSE("ranks", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE(...) ASCSIM_OP_EXPECTED("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON(...) ASCSIM_OP_BECAUSE("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON(...) ASCSIM_OP_BECAUSE("sizes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_STRIDE(...) ASCSIM_OP_EXPECTED("stride", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUM(...) ASCSIM_OP_EXPECTED("tensor count", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUMS_WITH_REASON(...) ASCSIM_OP_BECAUSE("tensor counts", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE(...) ASCSIM_OP_EXPECTED("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON(...) ASCSIM_OP_BECAUSE("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON(...) ASCSIM_OP_BECAUSE("values", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE_WITH_REASON(...) ASCSIM_OP_BECAUSE("length", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_ARGUMENT_WITH_REASON(...) \
  ASCSIM_OP_LOG(error, compose({"", " is wrong: "}, __VA_ARGS__))
#define OP_LOGE_FOR_INVALID_CONFIG(...) \
  ASCSIM_OP_LOG(error, compose({"in ", ", ", " is ", ", and should be "}, __VA_ARGS__))
#define OP_LOGE_FOR_INVALID_CONFIG_WITH_REASON(...) \
  ASCSIM_OP_LOG(error, compose({"in ", ", ", " cannot be ", ": "}, __VA_ARGS__))
#define OP_LOGE_FOR_INVALID_CONFIGS_WITH_REASON OP_LOGE_FOR_INVALID_CONFIG_WITH_REASON
#define OP_LOGE_FOR_INVALID_GRAPH_NODE(...) ASCSIM_OP_LOG(error, compose({""}, __VA_ARGS__))
#define OP_LOGE_FOR_FILE_PATH(...) ASCSIM_OP_LOG(error, compose({"", ": "}, __VA_ARGS__))
#define OP_LOGE_FOR_FILE_OPEN OP_LOGE_FOR_FILE_PATH
#define OP_LOGE_FOR_FILE_PARSE OP_LOGE_FOR_FILE_PATH
#define OP_LOGE_WITH_INVALID_ATTR_SIZE OP_LOGE_FOR_INVALID_LISTSIZE
#define OP_LOGE_WITH_INVALID_INPUT_FORMAT OP_LOGE_FOR_INVALID_FORMAT
#define OP_LOGE_WITH_INVALID_INPUT_SHAPE OP_LOGE_FOR_INVALID_SHAPE
#define OP_LOGE_WITH_INVALID_INPUT_SHAPESIZE OP_LOGE_FOR_INVALID_SHAPESIZE
#define OP_LOGE_WITH_INVALID_ATTR OP_LOGE_FOR_INVALID_VALUE
#define OP_LOGE_WITH_INVALID_INPUT_DTYPE OP_LOGE_FOR_INVALID_DTYPE
#define OP_LOGE_WITH_INVALID_INPUT(...) \
  ASCSIM_OP_LOG(error, compose({"this input is missing: "}, __VA_ARGS__))
