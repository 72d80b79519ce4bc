#include "models/isa/bounds.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "models/isa/c_call.h"
#include "models/isa/constraint.h"
#include "models/isa/fault.h"
#include "models/isa/issuer.h"
#include "models/machine/chip_spec.h"
#include "models/memory/gm_space.h"

namespace ascsim::isa {
namespace {

const Constraint& kAligned = constrain(
    {.calls = "every call",
     .rule =
         "An operand in UB starts on a multiple of 32 bytes unless the call allows less, and one in GM on "
         "a multiple of its element's size",
     .kind = Kind::misaligned});
const Constraint& kInBounds =
    constrain({.calls = "every call",
               .rule = "An operand lies within its buffer, or within its allocation in GM",
               .kind = Kind::out_of_bounds});
const Constraint& kNotInPadding =
    constrain({.calls = "every call",
               .rule = "Nothing is written to the padding that aclrtMalloc adds to an allocation",
               .kind = Kind::out_of_bounds,
               .breach = Breach::warning});

std::string subject(const Accessor& who) {
  const char* call = issuer().library_call != nullptr ? issuer().library_call : c_call();
  return fmt::format("{} {} {}", call != nullptr ? call : who.api,
                     who.mode == Mode::read ? "reads" : "writes", who.operand);
}

void report_misaligned(const Accessor& who, Space space, std::uint64_t offset, std::uint32_t alignment) {
  breach(kAligned,
         fmt::format("{} at {} offset {:#x}, which is {} bytes past a multiple of {}", subject(who),
                     name(space), offset, offset % alignment, alignment),
         fmt::format("start the operand on a {}-byte boundary", alignment));
}

/// What a distance from the start of an allocation, in bytes, says about the index behind it.
const char* index_hint(std::int64_t distance, std::uint64_t size) {
  constexpr std::int64_t kWrap = 1LL << 32;
  if (distance < -kWrap / 16) return ": the offset is negative, as if it had overflowed a signed integer";
  if (distance < 0) return ": the offset is negative";
  const std::int64_t near = std::max<std::int64_t>(static_cast<std::int64_t>(size), kWrap / 256);
  for (const std::int64_t element : {1, 2, 4, 8}) {
    if (distance < kWrap * element && kWrap * element - distance <= near)
      return ": the offset is a negative number that became an unsigned 32-bit one";
  }
  return "";
}

void first_use(const Accessor& who, const GmSpace::Allocation& allocation) {
  GmSpace& gm = GmSpace::current();
  if ((gm.reachable_devices >> allocation.device & 1) == 0) {
    error(Kind::host_misuse,
          fmt::format("{} in the memory of device {}, but the kernel runs on another device", subject(who),
                      allocation.device),
          "allocate it after the aclrtSetDevice of this launch, or call aclrtDeviceEnablePeerAccess");
  }
  gm.open(allocation);
}

/// A read is judged by what becomes of its value.
[[gnu::cold]] void use_padding(const Accessor& who, const GmSpace::Allocation& allocation, Range bytes) {
  if (!allocation.open) first_use(who, allocation);
  if (who.mode == Mode::read) return;
  const Range whole = allocation.offsets;
  breach(kNotInPadding,
         fmt::format("{} at bytes [{}, {}) of a GM allocation of {} bytes; that is harmless only because "
                     "aclrtMalloc pads it to {}",
                     subject(who), bytes.begin - whole.begin, bytes.end - whole.begin, whole.size(),
                     allocation.with_padding().size()),
         "store the exact length with DataCopyPad: a tensor that is cut from a larger one has no padding");
}

/// The kernel goes on if the bytes are near enough to be given memory.
[[gnu::cold]] void report_stray(const Accessor& who, const std::uint8_t* first, Range bytes) {
  constexpr std::int64_t kFurthest = 64 << 20;
  GmSpace& gm = GmSpace::current();
  const bool in_range = bytes.begin <= bytes.end && bytes.end <= GmSpace::kBytes;
  if (gm.was_freed(first) && gm.allocation_at(first) == nullptr) {
    const auto report = in_range && GmSpace::current().back(first, bytes.size()) ? error : stop;
    return report(Kind::out_of_bounds, fmt::format("{} in GM that has been freed", subject(who)),
                  "call aclrtFree only after the last launch that uses the memory");
  }
  const GmSpace::Allocation* allocation = GmSpace::contains(first) ? gm.nearest(first) : nullptr;
  if (allocation == nullptr) {
    stop(Kind::out_of_bounds, fmt::format("{} at an address that is not in GM", subject(who)),
         "pass the kernel memory from aclrtMalloc, call SetGlobalBuffer before use, and check the offset");
  }
  if (!allocation->open) first_use(who, *allocation);
  const std::uint64_t size = allocation->offsets.size();
  const std::int64_t begin = allocation->distance_to(first);
  const auto end = static_cast<std::int64_t>(begin + bytes.size());
  const bool goes_on = in_range && begin >= -kFurthest &&
                       end <= static_cast<std::int64_t>(size) + kFurthest &&
                       GmSpace::current().back(first, bytes.size());
  (goes_on ? error : stop)(Kind::out_of_bounds,
                           fmt::format("{} at bytes [{}, {}) of a GM allocation of {} bytes{}", subject(who),
                                       begin, end, size, index_hint(begin, size)),
                           *index_hint(begin, size) != 0
                               ? "check the index, and compute it in a 64-bit type"
                               : "check the offset and length; DataCopyPad moves a tail of any length");
}

}  // namespace

void check_ub_closely(const Accessor& who, UbRef place, Range bytes, std::uint32_t alignment) {
  const Issuer& core = issuer();
  if (place.buffer_end == 0) {
    stop(Kind::out_of_bounds, fmt::format("{}, a tensor that has no buffer", subject(who)),
         "take the tensor from a queue, a TBuf or an allocator first");
  }
  if (!place.in_ub()) stop_for_memory(who, place.space());
  const std::uint32_t limit =
      core.library_call != nullptr ? core.state.ub_physical_bytes : core.state.ub_bytes;
  // Offsets in UB are 32 bits wide.
  const auto from_buffer = static_cast<std::int32_t>(bytes.begin - place.buffer_begin);
  const std::string hint =
      from_buffer < 0 ? fmt::format(": the offset is negative ({} bytes)", from_buffer) : "";
  if (bytes.end > limit || bytes.begin > bytes.end) {
    stop(Kind::out_of_bounds,
         fmt::format("{} at UB [{:#x}, {:#x}), past the {} KiB that a kernel has on {}{}", subject(who),
                     bytes.begin, bytes.end, limit / 1024, name(core.state.arch), hint),
         "check the offset, count and strides, or use smaller tiles");
  }
  if (alignment > 1 && place.offset % alignment != 0)
    report_misaligned(who, Space::ub, place.offset, alignment);
  if (!Range{place.buffer_begin, place.buffer_end}.covers(bytes)) {
    breach(kInBounds,
           fmt::format("{} at UB [{:#x}, {:#x}), outside its buffer of {} bytes at [{:#x}, {:#x}){}",
                       subject(who), bytes.begin, bytes.end, place.buffer_end - place.buffer_begin,
                       place.buffer_begin, place.buffer_end, hint),
           "check the offset, count and strides, or make the buffer larger");
  }
}

void stop_for_memory(const Accessor& who, Space space) {
  stop(Kind::bad_argument, fmt::format("{} in {}, which that call cannot reach", subject(who), name(space)),
       "check the TPosition of the tensor; docs/cube.md lists the routes between memories");
}

void check_cube_memory(const Accessor& who, UbRef place, Range bytes, std::uint32_t alignment) {
  const Space space = place.space();
  const std::uint32_t limit = capacity_of(space, active_chip());
  if (bytes.end > limit || bytes.begin > bytes.end) {
    stop(Kind::out_of_bounds,
         fmt::format("{} at {} [{:#x}, {:#x}), past its {} KiB", subject(who), name(space), bytes.begin,
                     bytes.end, limit / 1024),
         "check the offset, count and strides, or use smaller tiles");
  }
  if (place.address() % alignment != 0) report_misaligned(who, space, place.address(), alignment);
  // Whole fractals are read though a matrix may end inside one, so only a write has to stay in its buffer.
  const Range buffer{place.buffer_begin - UbRef::base_of(space), place.buffer_end - UbRef::base_of(space)};
  if (who.mode == Mode::read || buffer.covers(bytes)) return;
  breach(
      kInBounds,
      fmt::format("{} at {} [{:#x}, {:#x}), outside its buffer of {} bytes at [{:#x}, {:#x})", subject(who),
                  name(space), bytes.begin, bytes.end, buffer.size(), buffer.begin, buffer.end),
      "check the offset, count and strides, and round the buffer up to whole fractals");
}

std::uint64_t check_gm(const Accessor& who, const void* address, Range extent, std::uint32_t alignment) {
  const std::uint64_t offset = GmSpace::offset_of(address);
  const Range bytes{offset + extent.begin, offset + extent.end};
  const GmSpace::Allocation* allocation = GmSpace::current().allocation_near(bytes.begin);
  if (allocation == nullptr || allocation->at(offset) != address || bytes.begin > bytes.end ||
      !allocation->with_padding().covers(bytes)) {
    report_stray(who, static_cast<const std::uint8_t*>(address) + extent.begin, bytes);
  } else if (bytes.end > allocation->offsets.end) {
    use_padding(who, *allocation, bytes);
  } else if (!allocation->open) {
    first_use(who, *allocation);
  }
  if (alignment > 1 && (offset & (alignment - 1)) != 0) report_misaligned(who, Space::gm, offset, alignment);
  return offset;
}

}  // namespace ascsim::isa
