// ACL: errors, devices, contexts and number formats.
#include <fmt/core.h>

#include <mutex>
#include <utility>

#include "graph/types.h"
#include "models/isa/numbers/formats.h"
#include "models/machine/chip_spec.h"
#include "models/memory/gm_space.h"
#include "sim/acl/state.h"
#include "sim/session/simulation.h"
#include "traces/terminal.h"

namespace ascsim::acl {
namespace {

/// Programs name whichever card of their server was free. Every ID means the one simulated chip.
constexpr std::uint32_t kDevices = 8;

struct Devices {
  std::mutex mutex;
  bool initialised = false;
  bool finalised = false;
  Handles<int> contexts{"the context", ACL_ERROR_RT_CONTEXT_NULL};  // each with its device
  aclrtContext defaults[kDevices] = {};
  std::uint32_t users[kDevices] = {};
  std::uint32_t peers[kDevices] = {};  // a bit for each
  std::optional<Context> latest;       // of any thread
};

// Never destroyed, since programs free their resources from destructors of their own statics.
Devices& devices() {
  static Devices& state = *new Devices;
  return state;
}

thread_local bool holds_lock = false;
thread_local std::optional<Context> chosen;
thread_local aclError last_error = ACL_SUCCESS;
thread_local bool has_message = false;
thread_local char last_message[512];

void require_device(std::int64_t id) {
  if (id < 0 || id >= kDevices) {
    throw Failure{ACL_ERROR_RT_INVALID_DEVICEID,
                  fmt::format("device {} is not in 0 to {}", id, kDevices - 1)};
  }
}

void choose(aclrtContext context) { devices().latest = chosen = {context, devices().contexts.at(context)}; }

aclError run_call(const char* api, const std::function<void()>& body, bool essential) {
  const Lock lock;
  aclError result = ACL_SUCCESS;
  try {
    body();
  } catch (const Failure& failure) {
    *fmt::format_to_n(last_message, sizeof last_message - 1, "{} failed with error {}: {}", api, failure.code,
                      failure.reason)
         .out = '\0';
    has_message = true;
    traces::say(fmt::format("ascsim: {}\n", +last_message));
    if (essential)
      report_misuse(Severity::error, last_message, "the call did nothing; correct its arguments");
    result = last_error = failure.code;
  }
  if (lock.outermost()) isa::GmSpace::current().close_all();
  return result;
}

aclError reset_device(const char* api, std::int32_t id, bool force) {
  return call(api, [&] {
    require_device(id);
    std::uint32_t& users = devices().users[id];
    if (users == 0) return;
    users = force ? 0 : users - 1;
    if (users != 0) return;
    wait_for_device(id);
    devices().contexts.remove(std::exchange(devices().defaults[id], nullptr));
  });
}

void require_peer(std::int32_t device, std::int32_t peer) {
  require_device(device);
  require_device(peer);
  if (device == peer) throw Failure{ACL_ERROR_RT_PARAM_INVALID, "a device is not its own peer"};
}

aclError set_peer_access(const char* api, std::int32_t peer, bool on) {
  return call(api, [&] {
    const int device = require_context().device;
    require_peer(device, peer);
    std::uint32_t& peers = devices().peers[device];
    peers = on ? peers | 1U << peer : peers & ~(1U << peer);
  });
}

}  // namespace

Lock::Lock() : outermost_(!std::exchange(holds_lock, true)) {
  if (!outermost_) return;
  devices().mutex.lock();
  isa::GmSpace::current().admit(true);
}

Lock::~Lock() {
  if (!outermost_) return;
  isa::GmSpace::current().admit(false);
  holds_lock = false;
  devices().mutex.unlock();
}

aclError call(const char* api, const std::function<void()>& body) { return run_call(api, body, false); }
aclError essential_call(const char* api, const std::function<void()>& body) {
  return run_call(api, body, true);
}

check::Checker* checker() {
  return Simulation::current() != nullptr ? Simulation::current()->checker() : nullptr;
}

void report_misuse(Severity severity, std::string_view message, std::string_view fix) {
  if (checker() != nullptr) (severity == Severity::error ? error : warn)(Kind::host_misuse, message, fix);
}

std::optional<Context> current_context() {
  Devices& state = devices();
  std::optional<Context> context = chosen ? chosen : state.latest;
  if (!context) return std::nullopt;
  // A destroyed context gives way to the default one of its device.
  if (state.contexts.find(context->handle) == nullptr) context->handle = state.defaults[context->device];
  if (context->handle == nullptr) return std::nullopt;
  if (!chosen) {
    report_misuse(Severity::warning, "this thread has no device, and on a chip the call would fail",
                  "call aclrtSetDevice or aclrtSetCurrentContext in each thread that uses ACL");
    chosen = context;
  }
  return context;
}

Context require_context() {
  if (const std::optional<Context> context = current_context()) return *context;
  throw Failure{ACL_ERROR_RT_CONTEXT_NULL, "no device is in use; call aclrtSetDevice first"};
}

void check_device_is_open(const char* kernel) {
  // A program that never uses ACL to choose a device may launch all the same.
  if (!devices().finalised && (!devices().latest || current_context())) return;
  report_misuse(Severity::error,
                fmt::format("{} is launched after {}, so on a chip it would not run", kernel,
                            devices().finalised ? "aclFinalize" : "its device was reset"),
                "launch it before the clean-up, or call aclInit and aclrtSetDevice again");
}

std::uint32_t reachable_from(int device) { return 1U << device | devices().peers[device]; }

}  // namespace ascsim::acl

using namespace ascsim;
using namespace ascsim::acl;

aclError aclInit(const char* /*configPath*/) {
  return call(__func__, [] {
    if (std::exchange(devices().initialised, true))
      throw Failure{ACL_ERROR_REPEAT_INITIALIZE, "it was called already"};
    devices().finalised = false;
  });
}

aclError aclFinalize() {
  return call(__func__, [] {
    devices().initialised = false;
    devices().finalised = true;
  });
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
    if (state.users[deviceId]++ == 0) state.defaults[deviceId] = state.contexts.add(deviceId);
    state.finalised = false;
    choose(state.defaults[deviceId]);
  });
}

aclError aclrtGetDevice(int32_t* deviceId) {
  return call(__func__, [&] { output(deviceId) = require_context().device; });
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

aclError aclrtSynchronizeDevice() {
  return call(__func__, [] { wait_for_device(require_context().device); });
}

aclError aclrtDeviceCanAccessPeer(int32_t* canAccessPeer, int32_t deviceId, int32_t peerDeviceId) {
  return call(__func__, [&] {
    require_peer(deviceId, peerDeviceId);
    output(canAccessPeer) = 1;
  });
}

aclError aclrtDeviceEnablePeerAccess(int32_t peerDeviceId, uint32_t /*flags*/) {
  return set_peer_access(__func__, peerDeviceId, true);
}

aclError aclrtDeviceDisablePeerAccess(int32_t peerDeviceId) {
  return set_peer_access(__func__, peerDeviceId, false);
}

// Kernels only hand this on to SetSyncBaseAddr, and the model's flags need no memory.
aclError aclrtGetHardwareSyncAddr(void** addr) {
  static char flags = 0;
  return call(__func__, [&] { output(addr) = &flags; });
}

const char* aclrtGetSocName() { return active_chip().soc.c_str(); }

aclError aclrtCreateContext(aclrtContext* context, int32_t deviceId) {
  return call(__func__, [&] {
    require_device(deviceId);
    aclrtContext& result = output(context);
    choose(result = devices().contexts.add(deviceId));
  });
}

aclError aclrtDestroyContext(aclrtContext context) {
  return call(__func__, [&] {
    if (devices().defaults[devices().contexts.at(context)] == context) {
      throw Failure{ACL_ERROR_RT_PARAM_INVALID, "a default context ends only with aclrtResetDevice"};
    }
    devices().contexts.remove(context);
  });
}

aclError aclrtSetCurrentContext(aclrtContext context) {
  return call(__func__, [&] { choose(context); });
}

aclError aclrtGetCurrentContext(aclrtContext* context) {
  return call(__func__, [&] { output(context) = require_context().handle; });
}

float aclFloat16ToFloat(aclFloat16 value) { return numbers::Half::decode(value); }
aclFloat16 aclFloatToFloat16(float value) { return static_cast<aclFloat16>(numbers::Half::encode(value)); }

size_t aclDataTypeSize(aclDataType dataType) {
  // The two enumerations share their values.
  const int size = dataType < 0 ? 0 : ge::GetSizeByDataType(static_cast<ge::DataType>(dataType));
  return size < 0 || size > ge::kDataTypeSizeBitOffset ? 0 : size;
}
