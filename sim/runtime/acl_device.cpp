// ACL: errors, devices, contexts and number formats.
#include <fmt/core.h>

#include <mutex>
#include <utility>

#include "graph/types.h"
#include "models/isa/numbers/formats.h"
#include "sim/runtime/acl_state.h"
#include "sim/runtime/session.h"

namespace ascsim::acl {
namespace {

/// Programs name whichever card of their server was free. Every ID means the one simulated chip.
constexpr std::uint32_t kDevices = 8;

struct Context {
  std::int32_t device = 0;
};

struct Devices {
  std::recursive_mutex mutex;
  bool initialised = false;
  Handles<Context> contexts{"the context", ACL_ERROR_RT_CONTEXT_NULL};
  aclrtContext defaults[kDevices] = {};
  std::uint32_t users[kDevices] = {};
  aclrtContext current = nullptr;
};

// Never destroyed, since programs free their resources from destructors of their own statics.
Devices& devices() {
  static Devices& state = *new Devices;
  return state;
}

thread_local aclError last_error = ACL_SUCCESS;
thread_local bool has_message = false;
thread_local char last_message[512];

void require_device(std::int64_t id) {
  if (id < 0 || id >= kDevices) {
    throw Failure{ACL_ERROR_RT_INVALID_DEVICEID,
                  fmt::format("device {} is not in 0 to {}", id, kDevices - 1)};
  }
}

/// A destroyed context gives way to the default one of its device.
void destroy_context(aclrtContext context) {
  Devices& state = devices();
  aclrtContext& fallback = state.defaults[state.contexts.at(context).device];
  state.contexts.remove(context);
  if (fallback == context) fallback = nullptr;
  if (state.current == context) state.current = fallback;
}

aclError reset_device(const char* api, std::int32_t id, bool force) {
  return call(api, [&] {
    require_device(id);
    std::uint32_t& users = devices().users[id];
    if (users == 0) return;
    users = force ? 0 : users - 1;
    if (users == 0) destroy_context(devices().defaults[id]);
  });
}

}  // namespace

aclError call(const char* api, const std::function<void()>& body) {
  const std::lock_guard lock(devices().mutex);
  try {
    body();
    return ACL_SUCCESS;
  } catch (const Failure& failure) {
    *fmt::format_to_n(last_message, sizeof last_message - 1, "{} failed with error {}: {}", api, failure.code,
                      failure.reason)
         .out = '\0';
    has_message = true;
    fmt::print(stderr, "ascsim: {}\n", +last_message);
    return last_error = failure.code;
  }
}

void require_context() {
  if (devices().current == nullptr)
    throw Failure{ACL_ERROR_RT_CONTEXT_NULL, "no device is in use; call aclrtSetDevice first"};
}

}  // namespace ascsim::acl

using namespace ascsim;
using namespace ascsim::acl;

aclError aclInit(const char* /*configPath*/) {
  return call(__func__, [] {
    if (std::exchange(devices().initialised, true))
      throw Failure{ACL_ERROR_REPEAT_INITIALIZE, "it was called already"};
  });
}

aclError aclFinalize() {
  return call(__func__, [] { devices().initialised = false; });
}

const char* aclGetRecentErrMsg() { return std::exchange(has_message, false) ? last_message : nullptr; }
aclError aclrtGetLastError(aclrtLastErrLevel /*level*/) { return std::exchange(last_error, ACL_SUCCESS); }
aclError aclrtPeekAtLastError(aclrtLastErrLevel /*level*/) { return last_error; }

aclError aclrtGetDeviceCount(uint32_t* count) {
  return call(__func__, [&] { output(count) = kDevices; });
}

aclError aclrtSetDevice(int32_t deviceId) {
  return call(__func__, [&] {
    require_device(deviceId);
    Devices& state = devices();
    if (state.users[deviceId]++ == 0) state.defaults[deviceId] = state.contexts.add({deviceId});
    state.current = state.defaults[deviceId];
  });
}

aclError aclrtGetDevice(int32_t* deviceId) {
  return call(__func__, [&] {
    require_context();
    output(deviceId) = devices().contexts.at(devices().current).device;
  });
}

aclError aclrtResetDevice(int32_t deviceId) { return reset_device(__func__, deviceId, false); }
aclError aclrtResetDeviceForce(int32_t deviceId) { return reset_device(__func__, deviceId, true); }

aclError aclrtGetDeviceInfo(uint32_t deviceId, aclrtDevAttr attr, int64_t* value) {
  return call(__func__, [&] {
    require_device(deviceId);
    switch (attr) {
      case ACL_DEV_ATTR_VECTOR_CORE_NUM: output(value) = active_chip().cores; return;
      case ACL_DEV_ATTR_AICORE_CORE_NUM:
      case ACL_DEV_ATTR_CUBE_CORE_NUM: output(value) = active_chip().cores / 2; return;
    }
    throw Failure{ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
                  fmt::format("ascsim has no attribute {}", static_cast<int>(attr))};
  });
}

aclError aclrtGetRunMode(aclrtRunMode* runMode) {
  return call(__func__, [&] { output(runMode) = ACL_HOST; });
}

aclError aclrtSynchronizeDevice() { return call(__func__, require_context); }

const char* aclrtGetSocName() { return active_chip().soc.c_str(); }

aclError aclrtCreateContext(aclrtContext* context, int32_t deviceId) {
  return call(__func__, [&] {
    require_device(deviceId);
    aclrtContext& result = output(context);
    result = devices().current = devices().contexts.add({deviceId});
  });
}

aclError aclrtDestroyContext(aclrtContext context) {
  return call(__func__, [&] {
    if (devices().defaults[devices().contexts.at(context).device] == context) {
      throw Failure{ACL_ERROR_RT_PARAM_INVALID, "a default context ends only with aclrtResetDevice"};
    }
    destroy_context(context);
  });
}

aclError aclrtSetCurrentContext(aclrtContext context) {
  return call(__func__, [&] {
    devices().contexts.at(context);
    devices().current = context;
  });
}

aclError aclrtGetCurrentContext(aclrtContext* context) {
  return call(__func__, [&] {
    require_context();
    output(context) = devices().current;
  });
}

float aclFloat16ToFloat(aclFloat16 value) { return numbers::Half::decode(value); }
aclFloat16 aclFloatToFloat16(float value) { return static_cast<aclFloat16>(numbers::Half::encode(value)); }

size_t aclDataTypeSize(aclDataType dataType) {
  // The two enumerations share their values.
  const int size = dataType < 0 ? 0 : ge::GetSizeByDataType(static_cast<ge::DataType>(dataType));
  return size < 0 || size > ge::kDataTypeSizeBitOffset ? 0 : size;
}
