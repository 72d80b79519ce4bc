// What the ACL calls share: their handles, and how they fail.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "acl/acl.h"
#include "models/isa/fault.h"

namespace ascsim::check {
class Checker;
}

namespace ascsim::acl {

/// Thrown inside `call`, which returns the code.
struct Failure {
  aclError code;
  std::string reason;
};

/// One thread at a time uses ACL and the device.
class Lock {
 public:
  Lock();
  ~Lock();
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;

  bool outermost() const { return outermost_; }

 private:
  bool outermost_;
};

/// Runs the body of an ACL call. A failure also goes to standard error, since few programs look at the codes.
aclError call(const char* api, const std::function<void()>& body);
/// The same, for a call without which the program's results cannot be right: its failure is a finding.
aclError essential_call(const char* api, const std::function<void()>& body);

/// Null if the checks are off.
check::Checker* checker();
/// Records a `host-misuse` at the line of the call in progress.
void report_misuse(Severity severity, std::string_view message, std::string_view fix = {});

template <class T>
T& output(T* pointer) {
  if (pointer == nullptr) throw Failure{ACL_ERROR_INVALID_PARAM, "the pointer for the result is null"};
  return *pointer;
}

/// Handles are serial numbers, so a stale one never names a newer object.
template <class T>
class Handles {
 public:
  Handles(const char* noun, aclError unknown) : noun_(noun), unknown_(unknown) {}

  void* add(T object) {
    objects_.emplace(++last_, std::move(object));
    return reinterpret_cast<void*>(last_);
  }
  T* find(const void* handle) {
    const auto found = objects_.find(reinterpret_cast<std::uintptr_t>(handle));
    return found == objects_.end() ? nullptr : &found->second;
  }
  T& at(const void* handle) {
    if (T* object = find(handle)) return *object;
    if (handle == nullptr) throw Failure{ACL_ERROR_INVALID_PARAM, noun_ + " is null"};
    throw Failure{unknown_, noun_ + " was never created, or has been destroyed"};
  }
  void remove(const void* handle) {
    at(handle);
    objects_.erase(reinterpret_cast<std::uintptr_t>(handle));
  }
  auto& objects() { return objects_; }

 private:
  std::string noun_;
  aclError unknown_;
  std::map<std::uintptr_t, T> objects_;
  std::uintptr_t last_ = 0;
};

struct Context {
  aclrtContext handle = nullptr;
  int device = 0;
};

/// That of the calling thread.
std::optional<Context> current_context();
/// Fails unless the program has chosen a device.
Context require_context();
/// Reports a launch after aclrtResetDevice or aclFinalize.
void check_device_is_open(const char* kernel);
/// A bit for each device whose memory this one may use.
std::uint32_t reachable_from(int device);

/// A stream as the checker knows it: a created one, a context's default one, or a branch of a graph.
struct Lane {
  std::uint64_t id = 0;
  int device = 0;
};

/// Null is the default stream. Fails if the stream does not exist, or belongs to another device.
Lane lane_of(aclrtStream stream);
void wait_for(Lane lane);
void wait_for_device(int device);
bool is_captured(aclrtStream stream);

/// Runs `work` now, as a task of the stream, or keeps it for the graph if the stream is being captured.
/// `name` must outlive the run.
void submit(aclrtStream stream, const char* name, std::function<void(Lane)> work);
/// The same as a call of its own, for `work` that runs a kernel.
aclError launch(aclrtStream stream, const char* kernel, const std::function<void()>& work);

}  // namespace ascsim::acl
