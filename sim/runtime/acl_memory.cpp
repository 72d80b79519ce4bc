// ACL: allocating, copying and filling memory.
#include <fmt/core.h>

#include <cstdlib>
#include <cstring>
#include <optional>

#include "models/isa/gm_space.h"
#include "models/isa/machine.h"
#include "sim/runtime/acl_state.h"

namespace ascsim::acl {
namespace {

using isa::GmSpace;

constexpr std::size_t kHostAlignment = 64;

/// Start to size, of what aclrtMallocHost gave out.
std::map<std::uintptr_t, std::size_t>& host_allocations() {
  static auto& allocations = *new std::map<std::uintptr_t, std::size_t>;
  return allocations;
}

/// The bytes from `pointer` to the end of its allocation. Unknown for host memory that is not ACL's.
std::optional<std::uint64_t> room_at(const void* pointer) {
  const GmSpace& gm = GmSpace::instance();
  if (gm.contains(pointer)) {
    const std::uint64_t offset = gm.offset_of(pointer);
    const std::optional<Range> allocation = gm.allocation_near(offset);
    return allocation && offset < allocation->end ? allocation->end - offset : 0;
  }
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  auto after = host_allocations().upper_bound(address);
  if (after == host_allocations().begin()) return std::nullopt;
  const auto [start, size] = *--after;
  if (address - start >= size) return std::nullopt;
  return start + size - address;
}

void require_room(const char* argument, const void* pointer, std::uint64_t bytes) {
  if (pointer == nullptr) throw Failure{ACL_ERROR_INVALID_PARAM, fmt::format("{} is null", argument)};
  const std::optional<std::uint64_t> room = room_at(pointer);
  if (room == 0U) {
    throw Failure{ACL_ERROR_RT_PARAM_INVALID,
                  fmt::format("{} points to device memory that is not allocated", argument)};
  }
  if (room && *room < bytes) {
    throw Failure{ACL_ERROR_RT_PARAM_INVALID,
                  fmt::format("{} needs {} bytes, but its allocation ends after {}", argument, bytes, *room)};
  }
}

void require_at_most(const char* argument, std::size_t value, const char* bound, std::size_t limit) {
  if (value > limit) {
    throw Failure{ACL_ERROR_RT_PARAM_INVALID,
                  fmt::format("{} is {}, but {} is only {}", argument, value, bound, limit)};
  }
}

void require_size(std::size_t size) {
  if (size == 0) throw Failure{ACL_ERROR_INVALID_PARAM, "size is 0"};
  if (size > GmSpace::kBytes) {
    throw Failure{ACL_ERROR_RT_MEMORY_ALLOCATION,
                  fmt::format("{} bytes are over the limit of {}", size, GmSpace::kBytes)};
  }
}

aclError allocate(const char* api, void** pointer, std::size_t size) {
  return call(api, [&] {
    output(pointer) = nullptr;
    require_context();
    require_size(size);
    *pointer = GmSpace::instance().allocate(size);
    if (*pointer == nullptr)
      throw Failure{ACL_ERROR_RT_MEMORY_ALLOCATION, fmt::format("GM has no room for {} bytes", size)};
  });
}

struct Rows {
  std::size_t width = 0;
  std::size_t height = 1;
  std::size_t dst_pitch = 0;
  std::size_t src_pitch = 0;

  std::uint64_t span(std::size_t pitch) const {
    std::uint64_t bytes = 0;
    const bool overflows =
        __builtin_mul_overflow(pitch, height - 1, &bytes) || __builtin_add_overflow(bytes, width, &bytes);
    if (overflows) throw Failure{ACL_ERROR_RT_PARAM_INVALID, "the rows span more than the address space"};
    return bytes;
  }
};

/// The pointers are checked again when a captured copy runs, as its memory may be gone by then.
void transfer(const char* api, aclrtStream stream, const std::function<void()>& check,
              const std::function<void()>& work) {
  check();
  submit(stream, api, [=] {
    check();
    work();
  });
}

aclError copy(const char* api, void* dst, const void* src, Rows rows, const char* length, const char* bound,
              aclrtMemcpyKind kind, aclrtStream stream) {
  return call(api, [&] {
    if (rows.width == 0 || rows.height == 0) return;
    if (static_cast<unsigned>(kind) > ACL_MEMCPY_DEFAULT)
      throw Failure{ACL_ERROR_INVALID_PARAM, "kind is no aclrtMemcpyKind"};
    require_at_most(length, rows.width, bound, rows.dst_pitch);
    require_at_most(length, rows.width, "spitch", rows.src_pitch);
    const auto check = [=] {
      require_room("dst", dst, rows.span(rows.dst_pitch));
      require_room("src", src, rows.span(rows.src_pitch));
    };
    transfer(api, stream, check, [=] {
      for (std::size_t row = 0; row < rows.height; ++row) {
        std::memmove(static_cast<char*>(dst) + row * rows.dst_pitch,
                     static_cast<const char*>(src) + row * rows.src_pitch, rows.width);
      }
    });
  });
}

aclError fill(const char* api, void* pointer, std::size_t limit, int value, std::size_t count,
              aclrtStream stream) {
  return call(api, [&] {
    if (count == 0) return;
    require_at_most("count", count, "maxCount", limit);
    transfer(
        api, stream, [=] { require_room("devPtr", pointer, count); },
        [=] { std::memset(pointer, value, count); });
  });
}

}  // namespace
}  // namespace ascsim::acl

using namespace ascsim::acl;

aclError aclrtMalloc(void** devPtr, size_t size, aclrtMemMallocPolicy /*policy*/) {
  return allocate(__func__, devPtr, size);
}

aclError aclrtMallocAlign32(void** devPtr, size_t size, aclrtMemMallocPolicy /*policy*/) {
  return allocate(__func__, devPtr, size);
}

aclError aclrtFree(void* devPtr) {
  return call(__func__, [&] {
    if (devPtr == nullptr) throw Failure{ACL_ERROR_INVALID_PARAM, "devPtr is null"};
    if (!GmSpace::instance().release(devPtr)) {
      throw Failure{ACL_ERROR_RT_PARAM_INVALID, "devPtr did not come from aclrtMalloc, or was freed already"};
    }
  });
}

aclError aclrtMallocHost(void** hostPtr, size_t size) {
  return call(__func__, [&] {
    output(hostPtr) = nullptr;
    require_size(size);
    *hostPtr = std::aligned_alloc(kHostAlignment, ascsim::round_up(size, kHostAlignment));
    if (*hostPtr == nullptr) {
      throw Failure{ACL_ERROR_RT_MEMORY_ALLOCATION, fmt::format("the host has no room for {} bytes", size)};
    }
    // Zeros keep a program that reads what it never wrote the same from run to run.
    std::memset(*hostPtr, 0, size);
    host_allocations()[reinterpret_cast<std::uintptr_t>(*hostPtr)] = size;
  });
}

aclError aclrtFreeHost(void* hostPtr) {
  return call(__func__, [&] {
    if (hostPtr == nullptr) throw Failure{ACL_ERROR_INVALID_PARAM, "hostPtr is null"};
    if (host_allocations().erase(reinterpret_cast<std::uintptr_t>(hostPtr)) == 0) {
      throw Failure{ACL_ERROR_RT_PARAM_INVALID,
                    "hostPtr did not come from aclrtMallocHost, or was freed already"};
    }
    std::free(hostPtr);
  });
}

aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind) {
  return copy(__func__, dst, src, {count, 1, destMax, count}, "count", "destMax", kind, nullptr);
}

aclError aclrtMemcpyAsync(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind,
                          aclrtStream stream) {
  return copy(__func__, dst, src, {count, 1, destMax, count}, "count", "destMax", kind, stream);
}

aclError aclrtMemcpy2d(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                       aclrtMemcpyKind kind) {
  return copy(__func__, dst, src, {width, height, dpitch, spitch}, "width", "dpitch", kind, nullptr);
}

aclError aclrtMemcpy2dAsync(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width,
                            size_t height, aclrtMemcpyKind kind, aclrtStream stream) {
  return copy(__func__, dst, src, {width, height, dpitch, spitch}, "width", "dpitch", kind, stream);
}

aclError aclrtMemset(void* devPtr, size_t maxCount, int32_t value, size_t count) {
  return fill(__func__, devPtr, maxCount, value, count, nullptr);
}

aclError aclrtMemsetAsync(void* devPtr, size_t maxCount, int32_t value, size_t count, aclrtStream stream) {
  return fill(__func__, devPtr, maxCount, value, count, stream);
}
