// A host program, written as a test: ACL calls and launches, with every check on.
#pragma once

#include <gmock/gmock.h>

#include <vector>

#include "acl/acl.h"
#include "ascsim/api/cross_core.h"
#include "ascsim/api/data_copy.h"
#include "sim/acl/state.h"
#include "tests/support/bench.h"

namespace ascsim::test {

using namespace AscendC;
using testing::HasSubstr;
using testing::StartsWith;

class HostProgram {
 public:
  static constexpr std::uint32_t kCount = 64;
  static constexpr std::size_t kBytes = kCount * sizeof(float);

  HostProgram() { aclrtSetDevice(0); }
  ~HostProgram() {
    for (const int device : {1, 0}) aclrtResetDeviceForce(device);
    for (void* each : memory_) aclrtFree(each);
  }
  HostProgram(const HostProgram&) = delete;
  HostProgram& operator=(const HostProgram&) = delete;

  static aclrtStream stream() {
    aclrtStream made = nullptr;
    aclrtCreateStream(&made);
    return made;
  }
  static aclrtEvent event() {
    aclrtEvent made = nullptr;
    aclrtCreateEvent(&made);
    return made;
  }
  float* unwritten(std::size_t bytes = kBytes) {
    aclrtMalloc(&memory_.emplace_back(), bytes, ACL_MEM_MALLOC_HUGE_FIRST);
    return static_cast<float*>(memory_.back());
  }
  float* zeroed(std::size_t bytes = kBytes) {
    float* const made = unwritten(bytes);
    aclrtMemset(made, bytes, 0, bytes);
    return made;
  }
  void free(void* memory) {
    std::erase(memory_, memory);
    aclrtFree(memory);
  }
  static void read_back(const float* device, std::size_t count = kCount) {
    std::vector<float> host(count);
    aclrtMemcpy(host.data(), count * sizeof(float), device, count * sizeof(float), ACL_MEMCPY_DEVICE_TO_HOST);
  }

  void launch(aclrtStream stream, const std::function<void()>& kernel, std::uint32_t blocks = 1,
              bool batch_mode = false) {
    acl::launch(stream, "kernel", [=, this] { bench.run(kernel, blocks, batch_mode); });
  }
  static GlobalTensor<float> gm(float* address) {
    GlobalTensor<float> tensor;
    tensor.SetGlobalBuffer(address);
    return tensor;
  }
  static LocalTensor<float> ub(std::uint32_t number = 0) { return {TPosition::VECCALC, number * 1024, 256}; }
  static void drain() { isa::issue(isa::Sync::barrier_all()); }
  /// Launches a kernel that copies through UB.
  void relay(aclrtStream stream, float* to, float* from, std::uint32_t count = kCount) {
    launch(stream, [=] {
      DataCopy(ub(), gm(from), count);
      drain();
      DataCopy(gm(to), ub(), count);
    });
  }

  std::string report() const { return bench.report(); }

  Bench bench{Arch::dav_3510};

 private:
  std::vector<void*> memory_;
};

}  // namespace ascsim::test
