// The toolkit's own logging calls, on which operator libraries build their macros.
#pragma once

#include <cstdint>

#define DLOG_DEBUG 0
#define DLOG_INFO 1
#define DLOG_WARN 2
#define DLOG_ERROR 3
#define DLOG_NULL 4
#define DLOG_EVENT 16

enum { OP = 63 };
enum { DLOG_TYPE_DEBUG, DLOG_TYPE_RUN };

extern "C" {
/// 1 if messages of the level are shown.
std::int32_t CheckLogLevel(std::int32_t moduleId, std::int32_t level);
void DlogRecord(std::int32_t moduleId, std::int32_t level, const char* format, ...);
}

#define AlogCheckDebugLevel CheckLogLevel
#define AlogRecord(moduleId, type, ...) DlogRecord(moduleId, __VA_ARGS__)
#define dlog_debug(moduleId, ...) DlogRecord(moduleId, DLOG_DEBUG, __VA_ARGS__)
#define dlog_info(moduleId, ...) DlogRecord(moduleId, DLOG_INFO, __VA_ARGS__)
#define dlog_warn(moduleId, ...) DlogRecord(moduleId, DLOG_WARN, __VA_ARGS__)
#define dlog_error(moduleId, ...) DlogRecord(moduleId, DLOG_ERROR, __VA_ARGS__)

// Libraries log an error and then report the same text, so the report is shown only on request.
#define REPORT_INNER_ERR_MSG(code, ...) DlogRecord(0, DLOG_INFO, __VA_ARGS__)
#define REPORT_INNER_ERROR REPORT_INNER_ERR_MSG
#define REPORT_CALL_ERROR REPORT_INNER_ERR_MSG
#define REPORT_PREDEFINED_ERR_MSG(code, ...) DlogRecord(0, DLOG_INFO, "error %s", code)
