// What the ACL calls share: their handles, and how they fail.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "acl/acl.h"

namespace ascsim::acl {

/// Thrown inside `call`, which returns the code.
struct Failure {
  aclError code;
  std::string reason;
};

/// Runs the body of an ACL call, one thread at a time. A failure also goes to standard error, since few
/// programs look at the codes.
aclError call(const char* api, const std::function<void()>& body);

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

/// Fails unless the program has chosen a device.
void require_context();

/// Runs `work` now or, if the stream is being captured, keeps it for the graph. Null is the default stream.
void submit(aclrtStream stream, const std::string& name, std::function<void()> work);

}  // namespace ascsim::acl
