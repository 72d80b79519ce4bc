// The profiler's controls. They succeed and do nothing: ascsim traces every launch without being asked.
#pragma once

#include "acl/acl_base.h"

#define ACL_PROF_ACL_API 0x1ULL
#define ACL_PROF_TASK_TIME 0x2ULL
#define ACL_PROF_AICORE_METRICS 0x4ULL
#define ACL_PROF_AICPU 0x8ULL
#define ACL_PROF_L2CACHE 0x10ULL
#define ACL_PROF_MSPROFTX 0x80ULL
#define ACL_PROF_RUNTIME_API 0x100ULL

// clang-format off
enum aclprofAicoreMetrics {
  ACL_AICORE_ARITHMETIC_UTILIZATION, ACL_AICORE_PIPE_UTILIZATION, ACL_AICORE_MEMORY_BANDWIDTH,
  ACL_AICORE_L0B_AND_WIDTH, ACL_AICORE_RESOURCE_CONFLICT_RATIO, ACL_AICORE_MEMORY_UB, ACL_AICORE_L2_CACHE,
  ACL_AICORE_NONE = 0xff
};
// clang-format on

struct aclprofConfig {};
struct aclprofAicoreEvents;

// Programs for older toolkits declare these three themselves, unless this is defined.
#define ACL_PROF_TENSOR_INFO_DEFINED
#define ACL_PROF_EVENT_ATTR_VERSION 1
#define ACL_PROF_MESSAGE_TYPE_TENSOR_INFO 0

struct aclprofTensor {
  uint32_t type, format, dataType, shapeDim, shape[8];
};

struct aclprofTensorInfo {
  uint64_t opNameId, opTypeId;
  uint32_t resv, tensorNum, kernelType, blockNums;
  void* stream;
  aclprofTensor* tensors;
};

struct aclprofEventAttributes {
  uint16_t version, size;
  uint32_t messageType;
  union Message {
    aclprofTensorInfo* tensorInfo;
  } message;
};

inline aclError aclprofInit(const char* /*resultPath*/, size_t /*length*/) { return ACL_SUCCESS; }
inline aclError aclprofFinalize() { return ACL_SUCCESS; }
inline aclprofConfig* aclprofCreateConfig(uint32_t* /*deviceIds*/, uint32_t /*deviceCount*/,
                                          aclprofAicoreMetrics, const aclprofAicoreEvents*,
                                          uint64_t /*dataTypes*/) {
  static aclprofConfig config;
  return &config;
}
inline aclError aclprofDestroyConfig(const aclprofConfig*) { return ACL_SUCCESS; }
inline aclError aclprofStart(const aclprofConfig*) { return ACL_SUCCESS; }
inline aclError aclprofStop(const aclprofConfig*) { return ACL_SUCCESS; }
inline uint64_t aclprofStr2Id(const char* /*message*/) { return 0; }
inline aclError aclprofRangePushEx(aclprofEventAttributes*) { return ACL_SUCCESS; }
inline aclError aclprofRangePop() { return ACL_SUCCESS; }
