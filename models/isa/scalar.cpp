#include "models/isa/scalar.h"

#include <fmt/core.h>

#include <utility>

#include "models/events/environment.h"
#include "models/isa/bounds.h"
#include "models/isa/fault.h"
#include "models/isa/issuer.h"
#include "models/isa/pointer_tags.h"
#include "models/memory/gm_space.h"

namespace ascsim::isa {
namespace {

Accessor accessor(Mode mode, ScalarPath path) {
  if (path != ScalarPath::tensor) return {"scalar code", "a value", mode};
  return {mode == Mode::read ? "GetValue" : "SetValue", "an element", mode};
}

/// A struct or a memcpy may start anywhere; a single value must be aligned to its size.
std::uint32_t alignment_of(std::uint32_t bytes, ScalarPath path) {
  return path != ScalarPath::pointer && (bytes == 2 || bytes == 4 || bytes == 8) ? bytes : 1;
}

}  // namespace

void stop_outside_kernel() {
  stop(Kind::unsupported, "a device function was called from host code",
       "call it inside a __global__ function that is launched with <<<...>>>");
}

std::size_t new_local_slot() {
  static std::size_t slots = 0;
  return ++slots;
}

bool in_kernel() { return Issuer::running != nullptr; }
CoreState& core() { return issuer().state; }
void issue(const Sync& sync) { issuer().issue(sync); }
const VectorResults& vector_results() { return issuer().results(); }
void spend(Cycles cycles) { issuer().spend(cycles); }
Cycles scalar_time() { return issuer().time(); }
void declare_buffer(std::uint32_t offset, std::uint32_t bytes) {
  issuer().declare_buffer({offset, std::uint64_t{offset} + bytes});
}

std::uint8_t* ub_pointer(UbRef place) {
  Issuer& scalar_unit = issuer();
  std::uint8_t* const pointer = scalar_unit.state.ub + place.offset;
  if (place.buffer_begin >= place.buffer_end) return pointer;
  const Range buffer{place.buffer_begin, place.buffer_end};
  scalar_unit.take_address(buffer);
  PointerTags* const tags = Environment::current->tags;
  return tags != nullptr ? pointer + tags->tag_of(buffer) : pointer;
}

void* access_ub(UbRef place, std::uint32_t bytes, Mode mode, ScalarPath path) {
  const Range range{place.offset, std::uint64_t{place.offset} + bytes};
  check_ub(accessor(mode, path), place, range, alignment_of(bytes, path));
  Issuer& scalar_unit = issuer();
  scalar_unit.access({Space::ub, mode, path, range});
  return scalar_unit.state.ub + place.offset;
}

void access_gm(const void* address, std::uint32_t bytes, Mode mode, ScalarPath path) {
  const std::uint64_t offset = check_gm(accessor(mode, path), address, {0, bytes}, alignment_of(bytes, path));
  issuer().access({Space::gm, mode, path, {offset, offset + bytes}});
}

void clean_data_cache(const void* address) {
  issuer().clean_data_cache(address == nullptr ? std::nullopt : std::optional(GmSpace::offset_of(address)));
}

void await_gm(const void* word, bool (*ready)(std::int32_t, std::int32_t), std::int32_t wanted,
              const char* what) {
  check_gm({what, "its workspace", Mode::read}, word, {0, sizeof(std::int32_t)}, sizeof(std::int32_t));
  issuer().await_gm([=] { return ready(*static_cast<const std::int32_t*>(word), wanted); }, what);
  access_gm(word, sizeof(std::int32_t), Mode::read, ScalarPath::uncached);
}

bool is_ub(const void* pointer) {
  const auto distance = [&] {
    return reinterpret_cast<std::uintptr_t>(pointer) -
           reinterpret_cast<std::uintptr_t>(Issuer::running->state.ub);
  };
  return in_kernel() && distance() <= UINT32_MAX;
}

std::uint32_t ub_offset(const void* pointer, const char* api) {
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  const PointerTags* const tags = in_kernel() ? Environment::current->tags : nullptr;
  const auto low_half = static_cast<std::uint32_t>(address);
  const std::uint32_t offset = tags != nullptr ? tags->offset_of(low_half) : low_half;
  if (is_ub(pointer)) return offset;
  // On the chip a UB address is a small number, and some kernels write it as one.
  if (address == low_half && offset < core().ub_physical_bytes) {
    ub_pointer(UbRef::at(0));
    return offset;
  }
  if (address >= kUbWindow && address < kGmWindow) {
    const auto distance = static_cast<std::int64_t>(address - reinterpret_cast<std::uintptr_t>(core().ub));
    stop(Kind::out_of_bounds,
         fmt::format("{} reaches {} bytes from the start of UB: the offset is negative{}", api, distance,
                     distance < 0 ? "" : ", and became an unsigned 32-bit number"),
         "check the index");
  }
  if (GmSpace::contains(pointer)) {
    stop(Kind::bad_argument, fmt::format("{} was given an address in GM, but it reaches only UB", api),
         "move the data between GM and UB with DataCopy, and pass the LocalTensor's GetPhyAddr()");
  }
  stop(Kind::out_of_bounds, fmt::format("{} was given an address that is not in UB", api),
       "pass a __ubuf__ pointer, such as a LocalTensor's GetPhyAddr(), and check its offset");
}

std::uint32_t ub_target(const void* pointer, const char* api, std::uint32_t bytes) {
  const std::uint32_t offset = ub_offset(pointer, api);
  if (PointerTags* const tags = Environment::current->tags)
    tags->claim(static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(pointer)), bytes);
  return offset;
}

LibraryCall::LibraryCall(const char* api) : outermost_(issuer().begin_library_call(api)) {}

LibraryCall::~LibraryCall() {
  if (outermost_) Issuer::running->library_call = nullptr;
}

WithoutAutoSync::WithoutAutoSync() : was_hidden_(std::exchange(issuer().hidden_from_compiler, true)) {}
WithoutAutoSync::~WithoutAutoSync() { Issuer::running->hidden_from_compiler = was_hidden_; }

}  // namespace ascsim::isa
