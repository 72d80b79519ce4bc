// The ACL calls around a launch.
#pragma once

#include "acl/acl.h"
#include "array.h"

namespace demo {

/// Holds the device, a stream and the device memory of one run.
class Device {
 public:
  Device() {
    check(aclInit(nullptr), "aclInit");
    check(aclrtSetDevice(0), "aclrtSetDevice");
    check(aclrtCreateStream(&stream_), "aclrtCreateStream");
  }
  ~Device() {
    for (void* memory : allocations_) aclrtFree(memory);
    aclrtDestroyStream(stream_);
    aclrtResetDevice(0);
    aclFinalize();
  }
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  aclrtStream stream() const { return stream_; }

  uint8_t* allocate(const Array& array) { return allocate(array.bytes.size()); }

  uint8_t* allocate(size_t bytes) {
    void* memory = nullptr;
    check(aclrtMalloc(&memory, bytes, ACL_MEM_MALLOC_HUGE_FIRST), "aclrtMalloc");
    allocations_.push_back(memory);
    return static_cast<uint8_t*>(memory);
  }

  uint8_t* upload(const Array& array) {
    uint8_t* memory = allocate(array);
    const size_t bytes = array.bytes.size();
    check(aclrtMemcpy(memory, bytes, array.bytes.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE), "aclrtMemcpy");
    return memory;
  }

  /// Waits for the stream first.
  void download(Array& array, const uint8_t* memory) const {
    check(aclrtSynchronizeStream(stream_), "aclrtSynchronizeStream");
    const size_t bytes = array.bytes.size();
    check(aclrtMemcpy(array.bytes.data(), bytes, memory, bytes, ACL_MEMCPY_DEVICE_TO_HOST), "aclrtMemcpy");
  }

 private:
  static void check(aclError code, const char* call) {
    if (code != ACL_SUCCESS) throw std::runtime_error(call + (" failed with error " + std::to_string(code)));
  }

  aclrtStream stream_ = nullptr;
  std::vector<void*> allocations_;
};

}  // namespace demo
