// ACL: allocating, copying and filling memory.
#include <fmt/core.h>

#include <cstring>
#include <optional>

#include "models/machine/chip_spec.h"
#include "models/memory/gm_space.h"
#include "sim/acl/gm_access.h"
#include "sim/acl/pinned_memory.h"
#include "sim/acl/state.h"
#include "sim/check/checker.h"
#include "sim/issue/host_pointers.h"
#include "sim/process/program_run.h"
#include "sim/session/simulation.h"

namespace ascsim::acl {
namespace {

using isa::GmSpace;

/// The bytes from `pointer` to the end of its allocation. Unknown for host memory that is not ACL's.
std::optional<std::uint64_t> room_at(const void* pointer) {
  if (GmSpace::contains(pointer)) {
    const GmSpace::Allocation* allocation = GmSpace::current().allocation_at(pointer);
    return allocation != nullptr ? allocation->offsets.end - GmSpace::offset_of(pointer) : 0;
  }
  const std::optional<Range> pinned = PinnedMemory::instance().find(pointer);
  return pinned ? std::optional(pinned->end - reinterpret_cast<std::uintptr_t>(pointer)) : std::nullopt;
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

[[noreturn]] void fail_for_room(const char* memory, std::size_t size) {
  const std::string reason = fmt::format("{} has no room for {} bytes", memory, size);
  // A chip would have had room, so the program's own way out would mislead.
  const std::string advice = isa::address_space_advice(size + (1 << 20));
  if (!advice.empty() && Environment::current != nullptr) stop(Kind::limit, reason, advice);
  throw Failure{ACL_ERROR_RT_MEMORY_ALLOCATION, reason};
}

enum class Padding { none, to_blocks, to_blocks_and_guard };

aclError allocate(const char* api, void** pointer, std::size_t size, Padding kind) {
  return call(api, [&] {
    output(pointer) = nullptr;
    const int device = require_context().device;
    require_size(size);
    auto padding = static_cast<std::uint32_t>(kind != Padding::none ? round_up(size, kBlockBytes) - size : 0);
    if (kind == Padding::to_blocks_and_guard && Simulation::current() != nullptr)
      padding += active_chip().gm.guard_bytes;
    *pointer = GmSpace::current().allocate(size, checker() != nullptr ? device : GmSpace::kShared, padding);
    if (*pointer == nullptr) fail_for_room("GM", size);
    const std::uint64_t offset = GmSpace::offset_of(*pointer);
    if (checker() != nullptr) checker()->allocations().add({offset, offset + size}, current_site(), padding);
  });
}

void check_free(const char* api, Range bytes) {
  if (checker() != nullptr && !checker()->host().idle()) {
    checker()->host().host_access({bytes.begin, bytes.size()}, Mode::write, fmt::format("{} frees", api),
                                  current_site());
  }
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

/// One end of a copy or fill, open for as long as this lives.
class End {
 public:
  End(const char* argument, const void* pointer, const Rows& rows, std::size_t pitch)
      : bytes_{reinterpret_cast<std::uintptr_t>(pointer), rows.width, rows.height, pitch},
        data_(static_cast<std::uint8_t*>(const_cast<void*>(pointer))) {
    require_room(argument, pointer, rows.span(pitch));
    bytes_ = bytes_.simplified();
    pinned_ = PinnedMemory::instance().find(pointer).has_value();
    if (pinned_) PinnedMemory::instance().open(bytes_.hull());
    if (!GmSpace::contains(pointer)) return;
    bytes_.offset = GmSpace::offset_of(pointer);
    allocation_ = GmSpace::current().allocation_at(pointer);
    data_ = GmSpace::current().open_for_copy(*allocation_) + (data_ - allocation_->address);
  }
  ~End() {
    if (pinned_) PinnedMemory::instance().close_what_is_in_use(bytes_.hull());
  }
  End(const End&) = delete;
  End& operator=(const End&) = delete;

  bool on_device() const { return allocation_ != nullptr; }
  /// What the host writes goes to the memory behind L2.
  void leave_l2() const {
    if (on_device() && Simulation::current() != nullptr) Simulation::current()->host_wrote(bytes_.hull());
  }
  bool pageable() const { return !on_device() && !pinned_; }
  int device() const { return on_device() ? allocation_->device : GmSpace::kShared; }
  std::uint8_t* data() const { return data_; }
  const Region& bytes() const { return bytes_; }

  /// By a task on `lane`, or else by the host itself.
  void check(const char* api, Mode mode, std::optional<Lane> lane) const {
    if (checker() == nullptr || pageable()) return;
    if (lane) {
      checker()->host().access(bytes_, mode);
      check_reach(api, lane->device);
    } else if (!checker()->host().idle()) {
      checker()->host().host_access(
          bytes_, mode, fmt::format("{} {}", api, mode == Mode::read ? "reads" : "writes"), current_site());
    }
  }

  void check_reach(const char* api, int from) const {
    if (device() == GmSpace::kShared || from == GmSpace::kShared) return;
    if ((reachable_from(from) >> device() & 1) != 0 || (reachable_from(device()) >> from & 1) != 0) return;
    report_misuse(Severity::error,
                  fmt::format("{} on device {} uses the memory of device {}", api, from, device()),
                  "call aclrtDeviceEnablePeerAccess first, or go through the host");
  }

 private:
  Region bytes_;
  std::uint8_t* data_;
  const GmSpace::Allocation* allocation_ = nullptr;
  bool pinned_ = false;
};

struct Copy {
  const char* api;
  void* dst;
  const void* src;
  Rows rows;

  void run(std::optional<Lane> lane) const {
    const End to("dst", dst, rows, rows.dst_pitch);
    const End from("src", src, rows, rows.src_pitch);
    from.check(api, Mode::read, lane);
    to.check(api, Mode::write, lane);
    if (!lane) from.check_reach(api, to.device());
    for (std::size_t row = 0; row < rows.height; ++row)
      std::memmove(to.data() + row * rows.dst_pitch, from.data() + row * rows.src_pitch, rows.width);
    to.leave_l2();
    if (checker() == nullptr || !to.on_device()) return;
    if (!from.on_device()) {
      if (rows.height == 1) note_host_pointers(src, rows.width);
      return checker()->allocations().write(to.bytes());
    }
    for (std::size_t row = 0; row < rows.height; ++row) {
      const std::uint64_t begin = from.bytes().offset + row * rows.src_pitch;
      checker()->allocations().copy(to.bytes().offset + row * rows.dst_pitch, {begin, begin + rows.width});
    }
  }
};

/// aclrtMemcpy is documented to go by its pointers alone, and the other calls are not.
void check_kind(const Copy& copy, aclrtMemcpyKind kind, bool ignored) {
  constexpr const char* kNames[] = {"ACL_MEMCPY_HOST_TO_HOST", "ACL_MEMCPY_HOST_TO_DEVICE",
                                    "ACL_MEMCPY_DEVICE_TO_HOST", "ACL_MEMCPY_DEVICE_TO_DEVICE"};
  const int actual = (GmSpace::contains(copy.src) ? 2 : 0) + (GmSpace::contains(copy.dst) ? 1 : 0);
  if (kind == ACL_MEMCPY_DEFAULT || kind == actual) return;
  report_misuse(
      ignored ? Severity::warning : Severity::error,
      fmt::format("{} is given {}, but its pointers make it {}", copy.api, kNames[kind], kNames[actual]),
      "correct the kind, or the order of dst and src");
}

/// Nothing for a synchronous call.
using Stream = std::optional<aclrtStream>;

/// The pointers are checked again when a captured task runs, as its memory may be gone by then.
template <class Work>
void start(const char* api, Stream stream, bool pageable, const Work& work) {
  if (!stream) return work(std::nullopt);
  submit(*stream, api, work);
  // The call returns only when it is done with memory that is not page-locked.
  if (pageable && !is_captured(*stream)) wait_for(lane_of(*stream));
}

aclError copy(const Copy& copy, const char* length, const char* bound, aclrtMemcpyKind kind, Stream stream) {
  return essential_call(copy.api, [&] {
    const Rows& rows = copy.rows;
    if (rows.width == 0 || rows.height == 0) return;
    if (static_cast<unsigned>(kind) > ACL_MEMCPY_DEFAULT)
      throw Failure{ACL_ERROR_INVALID_PARAM, "kind is no aclrtMemcpyKind"};
    require_at_most(length, rows.width, bound, rows.dst_pitch);
    require_at_most(length, rows.width, "spitch", rows.src_pitch);
    require_room("dst", copy.dst, rows.span(rows.dst_pitch));
    require_room("src", copy.src, rows.span(rows.src_pitch));
    if (stream && kind == ACL_MEMCPY_HOST_TO_HOST)
      throw Failure{ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "a copy within the host cannot be asynchronous"};
    check_kind(copy, kind, !stream && rows.height == 1);
    if (ProgramRun::current() != nullptr && GmSpace::contains(copy.src) && !GmSpace::contains(copy.dst))
      ProgramRun::current()->record().outcome().read_back = true;
    start(copy.api, stream, !room_at(copy.dst) || !room_at(copy.src),
          [copy](std::optional<Lane> lane) { copy.run(lane); });
  });
}

aclError fill(const char* api, void* pointer, std::size_t limit, int value, std::size_t count,
              Stream stream) {
  return essential_call(api, [&] {
    if (count == 0) return;
    require_at_most("count", count, "maxCount", limit);
    require_room("devPtr", pointer, count);
    if (!room_at(pointer)) {
      report_misuse(Severity::warning, fmt::format("{} is undefined on host memory that is not ACL's", api),
                    "use memset");
    }
    start(api, stream, false, [=](std::optional<Lane> lane) {
      const End to("devPtr", pointer, {count}, count);
      to.check(api, Mode::write, lane);
      std::memset(to.data(), value, count);
      to.leave_l2();
      if (checker() != nullptr && to.on_device()) checker()->allocations().write(to.bytes());
    });
  });
}

/// Freeing null fails too, but does no harm.
aclError free_memory(const char* api, const char* argument, const void* pointer,
                     const std::function<void()>& body) {
  if (pointer != nullptr) return essential_call(api, body);
  return call(api, [&] { throw Failure{ACL_ERROR_INVALID_PARAM, fmt::format("{} is null", argument)}; });
}

}  // namespace
}  // namespace ascsim::acl

using namespace ascsim::acl;

void* ascsim::allocate_unpadded(std::size_t bytes) {
  void* address = nullptr;
  allocate("aclrtMalloc", &address, bytes, Padding::none);
  return address;
}

aclError aclrtMalloc(void** devPtr, size_t size, aclrtMemMallocPolicy /*policy*/) {
  return allocate(__func__, devPtr, size, Padding::to_blocks_and_guard);
}

aclError aclrtMallocAlign32(void** devPtr, size_t size, aclrtMemMallocPolicy /*policy*/) {
  return allocate(__func__, devPtr, size, Padding::to_blocks);
}

aclError aclrtFree(void* devPtr) {
  return free_memory(__func__, "devPtr", devPtr, [&] {
    const GmSpace::Allocation* allocation = GmSpace::current().allocation_at(devPtr);
    if (allocation == nullptr || allocation->address != devPtr) {
      throw Failure{ACL_ERROR_RT_PARAM_INVALID, "devPtr did not come from aclrtMalloc, or was freed already"};
    }
    check_free("aclrtFree", allocation->offsets);
    if (checker() != nullptr) checker()->allocations().remove(allocation->offsets);
    GmSpace::current().release(devPtr);
  });
}

aclError aclrtMallocHost(void** hostPtr, size_t size) {
  return call(__func__, [&] {
    output(hostPtr) = nullptr;
    require_size(size);
    *hostPtr = PinnedMemory::instance().allocate(size);
    if (*hostPtr == nullptr) fail_for_room("the host", size);
  });
}

aclError aclrtFreeHost(void* hostPtr) {
  return free_memory(__func__, "hostPtr", hostPtr, [&] {
    const std::optional<ascsim::Range> allocation = PinnedMemory::instance().find(hostPtr);
    if (!allocation || allocation->begin != reinterpret_cast<std::uintptr_t>(hostPtr)) {
      throw Failure{ACL_ERROR_RT_PARAM_INVALID,
                    "hostPtr did not come from aclrtMallocHost, or was freed already"};
    }
    check_free("aclrtFreeHost", *allocation);
    PinnedMemory::instance().release(*allocation);
  });
}

aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind) {
  return copy({__func__, dst, src, {count, 1, destMax, count}}, "count", "destMax", kind, std::nullopt);
}

aclError aclrtMemcpyAsync(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind,
                          aclrtStream stream) {
  return copy({__func__, dst, src, {count, 1, destMax, count}}, "count", "destMax", kind, stream);
}

aclError aclrtMemcpy2d(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                       aclrtMemcpyKind kind) {
  return copy({__func__, dst, src, {width, height, dpitch, spitch}}, "width", "dpitch", kind, std::nullopt);
}

aclError aclrtMemcpy2dAsync(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width,
                            size_t height, aclrtMemcpyKind kind, aclrtStream stream) {
  return copy({__func__, dst, src, {width, height, dpitch, spitch}}, "width", "dpitch", kind, stream);
}

aclError aclrtMemset(void* devPtr, size_t maxCount, int32_t value, size_t count) {
  return fill(__func__, devPtr, maxCount, value, count, std::nullopt);
}

aclError aclrtMemsetAsync(void* devPtr, size_t maxCount, int32_t value, size_t count, aclrtStream stream) {
  return fill(__func__, devPtr, maxCount, value, count, stream);
}
