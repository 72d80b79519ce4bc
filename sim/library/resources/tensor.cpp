#include "ascsim/api/tensor.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "sim/library/resources/resources.h"

namespace ascsim::api {
namespace {

using AscendC::TPosition;

const Constraint& kInsideUb = constrain({.calls = "LocalTensor, LocalMemAllocator::Alloc, InitBuffer",
                                         .rule = "A buffer that is placed by address ends within its memory",
                                         .kind = Kind::out_of_bounds,
                                         .breach = Breach::stop});
const Constraint& kBelowReserved =
    constrain({.calls = "LocalTensor, LocalMemAllocator::Alloc",
               .rule = "A tensor stays out of the top of UB, which is reserved",
               .kind = Kind::non_portable,
               .breach = Breach::warning});
const Constraint& kAlignedPlace =
    constrain({.calls = "LocalTensor, InitBuffer",
               .rule = "A buffer that is placed by address starts at a multiple of 32 bytes",
               .kind = Kind::misaligned});
const Constraint& kNotFreed = constrain({.calls = "FreeTensor",
                                         .rule = "The tensor is not used afterwards",
                                         .kind = Kind::queue_misuse,
                                         .breach = Breach::warning});

const Constraint& kNotPersistent = constrain({.calls = "SetL2CacheHint",
                                              .rule = "The mode is not CACHE_MODE_PERSISTENT",
                                              .kind = Kind::non_portable,
                                              .breach = Breach::warning});

/// The elements that `operator()` returned last: more than one statement can name.
struct Loans {
  std::array<const void*, 16> addresses{};
  std::size_t count = 0;
};

void* remember_loan(void* address) {
  Loans& loans = isa::block_local<Loans>();
  loans.addresses[loans.count++ % loans.addresses.size()] = address;
  return address;
}

}  // namespace

const char* name(TPosition position) {
  constexpr const char* kNames[] = {"GM",  "A1",   "A2",        "B1",          "B2",     "C1",
                                    "C2",  "CO1",  "CO2",       "VECIN",       "VECOUT", "VECCALC",
                                    "SPM", "TSCM", "C2PIPE2GM", "C2PIPE2LOCAL"};
  return position < TPosition::MAX ? kNames[static_cast<int>(position)] : "MAX";
}

Space space_of(TPosition position, const char* api) {
  switch (position) {
    case TPosition::VECIN:
    case TPosition::VECOUT:
    case TPosition::VECCALC: return Space::ub;
    case TPosition::A1:
    case TPosition::B1:
    case TPosition::C1:
    case TPosition::TSCM: return Space::l1;
    case TPosition::A2: return Space::l0a;
    case TPosition::B2: return Space::l0b;
    case TPosition::C2: return Space::bias_table;
    case TPosition::CO1: return Space::l0c;
    case TPosition::C2PIPE2GM: return Space::fixpipe_buffer;
    default:
      stop(Kind::unsupported, fmt::format("{} at TPosition::{}, which is no memory of a core on these chips",
                                          api, name(position)));
  }
}

void check_cube_placement(const char* api, Space space, std::uint64_t address, std::uint64_t bytes) {
  const std::uint32_t limit = capacity_of(space, active_chip());
  // Libraries reserve the whole fixpipe buffer. Only its quantisation words are modelled, and each access is
  // checked.
  if (address + (space == Space::fixpipe_buffer ? 0 : bytes) <= limit) return;
  breach(kInsideUb,
         fmt::format("{0} places {1} bytes at {2} offset {3}, but {2} has {4} bytes", api, bytes, name(space),
                     address, limit),
         "use smaller tiles or fewer buffers");
}

void check_placement(const char* api, std::uint64_t offset, std::uint64_t bytes, bool is_static) {
  const std::uint32_t limit = isa::core().ub_bytes;
  if (offset + bytes > limit && is_static && offset + bytes <= isa::core().ub_physical_bytes) {
    // The vendor's own examples do this, and then use all of UB, also through pointers.
    isa::core().ub_bytes = isa::core().ub_physical_bytes;
    breach(kBelowReserved,
           fmt::format("{} reaches past the {} bytes of UB that a kernel has, into the part reserved for "
                       "register spills and library calls",
                       api, limit),
           "use smaller tiles, unless nothing in the kernel needs that part");
  } else if (offset + bytes > limit) {
    breach(kInsideUb,
           fmt::format("{} places {} bytes at UB offset {}, but UB has {} bytes", api, bytes, offset, limit),
           "use smaller tiles or fewer buffers");
  }
  if (offset % kBlockBytes != 0) {
    breach(kAlignedPlace, fmt::format("{} places a buffer at UB offset {}, which is not a multiple of {}",
                                      api, offset, kBlockBytes));
  }
}

LocalView view_at(TPosition position, std::uint32_t address, std::uint64_t bytes) {
  if (const Space space = space_of(position, "LocalTensor"); space != Space::ub) {
    // Programs give such a tensor the size of its whole memory, in bytes or in elements, and use a part.
    check_cube_placement("LocalTensor", space, address, 0);
    bytes = std::min<std::uint64_t>(bytes, capacity_of(space, active_chip()) - address);
    isa::declare_buffer(isa::UbRef::base_of(space) + address, bytes);
    return {isa::UbRef::at(space, address), static_cast<std::uint32_t>(bytes), position};
  }
  check_placement("LocalTensor", address, bytes, true);
  if (bytes == 0) return {isa::UbRef::at(address), 0, position};  // no size was given, so only UB bounds it
  const auto end = static_cast<std::uint32_t>(round_up(address + bytes, kBlockBytes));
  isa::declare_buffer(address, end - address);
  resources().placed_end = std::max(resources().placed_end, end);
  return {{address, address, end}, static_cast<std::uint32_t>(bytes), position};
}

std::uint64_t host_address(const LocalView& view) {
  if (view.buffer != nullptr && view.buffer->event_id <= kPoolAtRest) warn_used_after_free(*view.buffer);
  if (!view.place.in_ub()) return view.place.address();
  return reinterpret_cast<std::uintptr_t>(isa::ub_pointer(view.place));
}

std::string place_of(const Buffer& buffer) {
  const isa::UbRef place{buffer.offset, buffer.offset};
  return fmt::format("{} {:#x}", name(place.space()), place.address());
}

void warn_of_persistent_mode() {
  breach(kNotPersistent,
         "SetL2CacheHint: CACHE_MODE_PERSISTENT has no effect, and the data is cached as usual");
}

// Only a warning: where the late use can really go wrong, it is also reported as a race.
void warn_used_after_free(const Buffer& buffer) {
  if (buffer.event_id == kPoolAtRest) return take_turn(buffer);
  if (buffer.event_id == kStackRetaken) return report_retaken_stack();
  breach(kNotFreed,
         fmt::format("the tensor at {} is used after FreeTensor, so its queue no longer orders this access",
                     place_of(buffer)),
         "move FreeTensor below the tensor's last use");
}

Buffer& buffer_of(const LocalView& view, const char* api) {
  if (view.buffer == nullptr) {
    stop(Kind::bad_argument, fmt::format("{} needs a tensor from a queue or a TBuf", api));
  }
  return *view.buffer;
}

void copy_shape(std::uint32_t* to, const std::uint32_t* from, std::uint8_t rank) {
  isa::require_range("ShapeInfo", "shapeDim", rank, 0, AscendC::K_MAX_DIM);
  std::copy_n(from, rank, to);
}

void load(isa::UbRef place, void* to, std::uint32_t bytes) {
  std::memcpy(to, isa::access_ub(place, bytes, Mode::read), bytes);
}

void store(isa::UbRef place, const void* from, std::uint32_t bytes) {
  std::memcpy(isa::access_ub(place, bytes, Mode::write), from, bytes);
}

void load(isa::GmRef place, void* to, std::uint32_t bytes) {
  isa::access_gm(place.address, bytes, Mode::read);
  std::memcpy(to, place.address, bytes);
}

void store(isa::GmRef place, const void* from, std::uint32_t bytes) {
  isa::access_gm(place.address, bytes, Mode::write);
  note_cached_write(place.address);
  std::memcpy(place.address, from, bytes);
}

void* lend(isa::UbRef place, std::uint32_t bytes) {
  const std::uint64_t end = std::uint64_t{place.offset} + bytes;
  if (place.offset < place.buffer_begin || end > std::min(place.buffer_end, isa::core().ub_bytes)) {
    return isa::access_ub(place, bytes, Mode::read);  // reports it; the hooks know no buffer
  }
  return remember_loan(isa::ub_pointer(place));
}

void* lend(isa::GmRef place, std::uint32_t /*bytes*/) { return remember_loan(place.address); }

bool is_lent(const void* address) {
  const Loans& loans = isa::block_local<Loans>();
  return loans.count != 0 && std::count(loans.addresses.begin(), loans.addresses.end(), address) != 0;
}

}  // namespace ascsim::api
