#include "tools/op/device_memory.h"

#include <fmt/core.h>

#include <algorithm>

#include "acl/acl.h"
#include "models/machine/machine.h"
#include "models/memory/gm_space.h"
#include "sim/acl/gm_access.h"

namespace ascsim::op {
namespace {

void copy(void* to, const void* from, std::size_t bytes, aclrtMemcpyKind kind) {
  if (bytes != 0 && aclrtMemcpy(to, bytes, from, bytes, kind) != ACL_SUCCESS)
    throw std::runtime_error("a tensor could not be copied");
}

}  // namespace

std::uint8_t* allocate(std::uint64_t bytes, const char* what) {
  void* address = nullptr;
  if (bytes >= isa::GmSpace::kBytes ||
      aclrtMalloc(&address, std::max<std::uint64_t>(bytes, 1), ACL_MEM_MALLOC_HUGE_FIRST) != ACL_SUCCESS) {
    throw std::runtime_error(fmt::format("GM has no room for {} of {} bytes", what, bytes));
  }
  return static_cast<std::uint8_t*>(address);
}

std::uint8_t* allocate_garbage(std::uint64_t bytes, const char* what) {
  std::uint8_t* address = allocate(bytes, what);
  if (bytes != 0) poison_gm(address, bytes);
  return address;
}

void upload_to(std::uint8_t* device, std::span<const std::byte> bytes) {
  copy(device, bytes.data(), bytes.size(), ACL_MEMCPY_HOST_TO_DEVICE);
}

std::uint8_t* upload(std::span<const std::byte> bytes) {
  std::uint8_t* address = allocate(bytes.size(), "a tensor");
  upload_to(address, bytes);
  return address;
}

void download(const std::uint8_t* device, std::span<std::byte> bytes) {
  copy(bytes.data(), device, bytes.size(), ACL_MEMCPY_DEVICE_TO_HOST);
}

std::vector<bool> unwritten_elements(const std::uint8_t* device, std::size_t count,
                                     std::size_t element_bytes) {
  std::vector<bool> unwritten;
  if (count == 0) return unwritten;
  for (const Range gap : unwritten_gm(device, count * element_bytes)) {
    unwritten.resize(count);
    std::fill(unwritten.begin() + std::ptrdiff_t(gap.begin / element_bytes),
              unwritten.begin() + std::ptrdiff_t(ceil_div(gap.end, element_bytes)), true);
  }
  return unwritten;
}

}  // namespace ascsim::op
