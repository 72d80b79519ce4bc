#include "models/isa/bounds.h"

#include <fmt/core.h>

#include <string>

#include "models/isa/c_call.h"
#include "models/isa/fault.h"
#include "models/isa/gm_space.h"
#include "models/isa/issuer.h"

namespace ascsim::isa {
namespace {

std::string subject(const Accessor& who) {
  const char* call = issuer().library_call != nullptr ? issuer().library_call : c_call();
  return fmt::format("{} {} {}", call != nullptr ? call : who.api,
                     who.mode == Mode::read ? "reads" : "writes", who.operand);
}

void report_misaligned(const Accessor& who, Space space, std::uint64_t offset, std::uint32_t alignment) {
  error(Kind::misaligned,
        fmt::format("{} at {} offset {:#x}, which is {} bytes past a multiple of {}", subject(who),
                    name(space), offset, offset % alignment, alignment),
        fmt::format("start the operand on a {}-byte boundary", alignment));
}

}  // namespace

void check_ub_closely(const Accessor& who, UbRef place, Range bytes, std::uint32_t alignment) {
  const Issuer& core = issuer();
  if (place.buffer_end == 0) {
    stop(Kind::out_of_bounds, fmt::format("{}, a tensor that has no buffer", subject(who)),
         "take the tensor from a queue, a TBuf or an allocator first");
  }
  const std::uint32_t limit =
      core.library_call != nullptr ? core.state.ub_physical_bytes : core.state.ub_bytes;
  if (bytes.end > limit || bytes.begin > bytes.end) {
    stop(Kind::out_of_bounds,
         fmt::format("{} at UB [{:#x}, {:#x}), past the {} KiB that a kernel has on {}", subject(who),
                     bytes.begin, bytes.end, limit / 1024, name(core.state.arch)),
         "check the offset, count and strides, or use smaller tiles");
  }
  if (alignment > 1 && place.offset % alignment != 0)
    report_misaligned(who, Space::ub, place.offset, alignment);
  if (!Range{place.buffer_begin, place.buffer_end}.covers(bytes)) {
    error(Kind::out_of_bounds,
          fmt::format("{} at UB [{:#x}, {:#x}), outside its buffer of {} bytes at [{:#x}, {:#x})",
                      subject(who), bytes.begin, bytes.end, place.buffer_end - place.buffer_begin,
                      place.buffer_begin, place.buffer_end),
          "check the offset, count and strides, or make the buffer larger");
  }
}

std::uint64_t check_gm(const Accessor& who, const void* address, Range extent, std::uint32_t alignment) {
  const GmSpace& gm = GmSpace::instance();
  const std::uint64_t offset = gm.offset_of(address);
  const Range bytes{offset + extent.begin, offset + extent.end};
  if (bytes.begin > bytes.end || bytes.end > GmSpace::kBytes) {
    stop(Kind::out_of_bounds, fmt::format("{} at an address that is not in GM", subject(who)),
         "pass the kernel memory from aclrtMalloc, call SetGlobalBuffer before use, and check the offset");
  }
  if (alignment > 1 && (offset & (alignment - 1)) != 0) report_misaligned(who, Space::gm, offset, alignment);
  const std::optional<Range> allocation = gm.allocation_near(bytes.begin);
  if (!allocation) {
    error(Kind::out_of_bounds,
          fmt::format("{} at GM [{:#x}, {:#x}), which is in no allocation", subject(who), bytes.begin,
                      bytes.end),
          "check the offset, and that the memory has not been freed");
  } else if (!allocation->covers(bytes)) {
    error(Kind::out_of_bounds,
          fmt::format("{} at bytes [{}, {}) of a GM allocation of {} bytes", subject(who),
                      bytes.begin - allocation->begin, bytes.end - allocation->begin, allocation->size()),
          "check the offset and length; DataCopyPad moves a tail of any length");
  }
  return offset;
}

}  // namespace ascsim::isa
