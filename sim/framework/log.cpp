// Messages from host files, and the names that they print.
#include "ascsim/framework/log.h"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace ascsim::framework {
namespace {

constexpr const char* kLevels[] = {"debug", "info", "warning", "error"};

}  // namespace

bool is_logged(LogLevel level) {
  const char* setting = std::getenv("ASCSIM_LOG");
  const std::string_view lowest = setting != nullptr ? setting : "";
  return level >= LogLevel::warning || lowest == "debug" || lowest == kLevels[static_cast<int>(level)];
}

void LogLine::write(const char* format, ...) const {
  std::fprintf(stderr, "%s:%d: %s: ", file, line, kLevels[static_cast<int>(level)]);
  std::va_list values;
  va_start(values, format);
  std::vfprintf(stderr, format, values);
  va_end(values);
  std::fputc('\n', stderr);
}

void LogLine::join(std::initializer_list<const char*> words, std::initializer_list<std::string> parts) const {
  std::string message;
  const char* const* word = words.begin();
  for (const std::string& part : parts) message += (word != words.end() ? *word++ : " ") + part;
  print(message);
}

}  // namespace ascsim::framework

std::int32_t CheckLogLevel(std::int32_t /*moduleId*/, std::int32_t level) {
  using ascsim::framework::LogLevel;
  return is_logged(level > DLOG_ERROR ? LogLevel::info : static_cast<LogLevel>(level)) ? 1 : 0;
}

void DlogRecord(std::int32_t moduleId, std::int32_t level, const char* format, ...) {
  if (CheckLogLevel(moduleId, level) == 0) return;
  std::fprintf(stderr, "%s: ", ascsim::framework::kLevels[level > DLOG_ERROR ? DLOG_INFO : level]);
  std::va_list values;
  va_start(values, format);
  std::vfprintf(stderr, format, values);
  va_end(values);
  std::fputc('\n', stderr);
}

namespace ge {
namespace {

#define ASCSIM_NAME(name) #name,
constexpr const char* kTypeNames[] = {ASCSIM_DATA_TYPES(ASCSIM_NAME)};
constexpr const char* kFormatNames[] = {ASCSIM_FORMATS(ASCSIM_NAME)};
#undef ASCSIM_NAME

}  // namespace

std::string TypeUtils::DataTypeToSerialString(DataType type) {
  return std::string("DT_") + kTypeNames[type < DT_MAX ? type : DT_UNDEFINED];
}

std::string TypeUtils::FormatToSerialString(Format format) { return GetFormatName(format); }

const char* GetFormatName(Format format) {
  return kFormatNames[format < std::size(kFormatNames) ? format : FORMAT_RESERVED];
}

Format TypeUtils::SerialStringToFormat(const std::string& name) {
  for (std::size_t format = 0; format < std::size(kFormatNames); ++format) {
    if (name == kFormatNames[format]) return static_cast<Format>(format);
  }
  return FORMAT_RESERVED;
}

bool TypeUtils::GetDataTypeLength(DataType type, std::uint32_t& length) {
  const int size = GetSizeByDataType(type);
  if (size > 0) length = size;
  return size > 0;
}

}  // namespace ge

namespace Ops::Base {

std::string ToString(ge::DataType type) { return ge::TypeUtils::DataTypeToSerialString(type); }
std::string ToString(ge::Format format) { return ge::TypeUtils::FormatToSerialString(format); }

std::string ToString(const gert::Shape& shape) {
  std::string text;
  for (std::size_t axis = 0; axis < shape.GetDimNum(); ++axis) {
    text += (axis == 0 ? "" : ", ") + std::to_string(shape.GetDim(axis));
  }
  return '[' + text + ']';
}

std::string ToString(const std::vector<const gert::Shape*>& shapes) {
  std::string text;
  for (const gert::Shape* shape : shapes) text += (text.empty() ? "" : ", ") + ToString(*shape);
  return '[' + text + ']';
}

}  // namespace Ops::Base
