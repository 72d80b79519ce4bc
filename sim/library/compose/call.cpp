#include "sim/library/compose/call.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "ascsim/api/pipe.h"
#include "models/isa/bounds.h"
#include "models/isa/fault.h"
#include "models/isa/hardware.h"

namespace ascsim::compose {
namespace {

const Constraint& kScratchApart = constrain({.calls = "High-level calls",
                                             .rule = "The scratch space overlaps no operand",
                                             .kind = Kind::overlap,
                                             .breach = Breach::stop});
const Constraint& kScratchTail = constrain(
    {.calls = "Element-wise functions, activations, the SoftMax family, reductions along an axis, "
              "WelfordUpdate, WelfordFinalize, Sort, TransData",
     .rule = "No operand lies anywhere in sharedTmpBuffer, even behind the bytes that the call needs",
     .kind = Kind::non_portable,
     .breach = Breach::warning});
const Constraint& kWholeScratch =
    constrain({.calls = "High-level calls",
               .rule = "SetSize does not leave sharedTmpBuffer shorter than the call needs",
               .kind = Kind::non_portable,
               .breach = Breach::warning});

Range range_of(const Tile& tile) { return {tile.place.offset, tile.place.offset + tile.bytes()}; }

void check_apart(const Rules& call, const Constraint& rule, const char* name, Range bytes,
                 const char* other_name, Range other, bool may_coincide = false) {
  if (bytes.size() == 0 || other.size() == 0 || !bytes.overlaps(other) ||
      (may_coincide && bytes.begin == other.begin))
    return;
  call.broken(rule,
              fmt::format("{} at UB [{:#x}, {:#x}) overlaps {} at [{:#x}, {:#x})", name, bytes.begin,
                          bytes.end, other_name, other.begin, other.end),
              fmt::format("give {} a buffer of its own", name));
}

/// A program cannot see that two calls share the UB that is not allocated, so the second waits for the first.
void order_after_last_borrower() {
  struct Borrowed {
    bool before = false;
  };
  if (std::exchange(isa::block_local<Borrowed>().before, true)) isa::issue(isa::Sync::barrier(Pipe::v));
}

}  // namespace

const Constraint& kNotShifted =
    constrain({.calls = "High-level calls",
               .rule = "A result that may take the place of a source starts where that source starts",
               .kind = Kind::overlap,
               .breach = Breach::stop});
const Constraint& kEnoughScratch = constrain(
    {.calls = "High-level calls",
     .rule = "The scratch space has at least the bytes that the call's host function gives as its minimum",
     .kind = Kind::out_of_bounds,
     .breach = Breach::stop});

const isa::Definition& composed(const char* api, const char* summary, TypeSet on_2201, TypeSet on_3510) {
  return isa::define(
      {.api = api, .summary = summary, .unit = isa::Unit::composed, .on_2201 = on_2201, .on_3510 = on_3510});
}

Tile Tensors::input(const char* name, api::Typed tensor, std::uint64_t columns, std::uint64_t rows,
                    std::uint64_t pitch) {
  return declare(name, Mode::read, tensor, {tensor.type, tensor.place, columns, rows, pitch});
}

Tile Tensors::output(const char* name, api::Typed tensor, std::uint64_t columns, std::uint64_t rows,
                     std::uint64_t pitch) {
  return declare(name, Mode::write, tensor, {tensor.type, tensor.place, columns, rows, pitch});
}

Tile Tensors::declare(const char* name, Mode mode, api::Typed tensor, const Tile& tile) {
  if (!tensor.is_tensor) return {};
  if (std::max({tile.rows, tile.columns, tile.pitch}) > kMostElements) {
    stop(Kind::out_of_bounds, fmt::format("{}: {} would have {} x {} elements, far more than UB holds", api(),
                                          name, tile.rows, std::max(tile.pitch, tile.columns)));
  }
  return declare(name, mode, tile);
}

Tile Tensors::declare(const char* name, Mode mode, Tile tile) {
  const std::uint32_t skew = aligned_ ? 0 : tile.place.offset % kBlockBytes;
  Tile widened = tile;
  widened.place.offset -= skew;
  widened.columns += skew / size_of(tile.type);
  if (widened.count() != 0) isa::check_ub({api(), name, mode}, widened.place, range_of(widened), kBlockBytes);
  // The steps need not report the same fault again.
  widened.place = isa::UbRef::at(widened.place.offset / kBlockBytes * kBlockBytes);
  tile.place = widened.place + skew;
  if (count_ < std::size(declared_)) declared_[count_++] = {name, mode, tile, widened};
  return tile;
}

void Tensors::forbid_overlap(const Constraint& rule, const char* name, const Tile& tile,
                             const char* other_name, const Tile& other, bool may_coincide) const {
  check_apart(*this, rule, name, range_of(tile), other_name, range_of(other), may_coincide);
}

void Tensors::keep_apart(const Constraint& rule, const Tile& in_place, const Tile& source) const {
  const auto is = [](const Tile& a, const Tile& b) {
    return a.place.offset == b.place.offset && a.bytes() == b.bytes();
  };
  for (const Declared& written : declared()) {
    for (const Declared& read : declared()) {
      if (written.mode != Mode::write || read.mode != Mode::read) continue;
      forbid_overlap(rule, written.name, written.tile, read.name, read.tile,
                     is(written.tile, in_place) && is(read.tile, source));
    }
  }
}

Tile Arena::take(DType type, std::uint64_t columns, std::uint64_t rows) {
  const Tile piece = Tile{type, start + used}.shaped(rows, columns);
  used += bytes_of(type, rows * piece.pitch);
  return piece;
}

std::uint64_t Passes::bytes(std::uint64_t items) const {
  Arena arena;
  carve(arena, std::min(items, total));
  return arena.used;
}

void Passes::sizes(std::uint32_t& most, std::uint32_t& least) const {
  most = std::clamp<std::uint64_t>(bytes(total), kBlockBytes, UINT32_MAX);
  least = std::clamp<std::uint64_t>(bytes(granule), kBlockBytes, UINT32_MAX);
}

Call::Call(const char* api, const api::LocalView* scratch)
    : Tensors(api),
      scope_(api),
      room_(scratch != nullptr ? *scratch : api::stack_buffer()),
      given_(scratch != nullptr) {
  reset_mask();
}

Call::Call(const isa::Definition& definition, DType type, const api::LocalView* scratch)
    : Call(definition.api, scratch) {
  isa::require_supported(definition, isa::core().arch, type);
}

Call::Call(const char* api, const OnlyIn& scratch)
    : Tensors(api), scope_(api), room_(scratch.room), only_moves_(true) {}

Call::~Call() {
  if (!only_moves_) reset_mask();
}

void Call::keep_scratch_apart() const {
  if (!given_) return;
  const Range all{room_.place.offset, std::uint64_t{room_.place.offset} + room_.bytes};
  for (const Declared& tensor : declared()) {
    const Range bytes = range_of(tensor.from_block);
    check_apart(*this, bytes.begin <= all.begin ? kScratchApart : kScratchTail, "sharedTmpBuffer", all,
                tensor.name, bytes);
  }
}

std::uint64_t Call::reserve(std::uint64_t least) {
  const isa::CoreState& core = isa::core();
  const std::uint32_t reserved = core.ub_physical_bytes - core.ub_bytes;
  room_.bytes = room_.bytes / kBlockBytes * kBlockBytes;
  if (isa::hardware().vector_registers && !only_moves_ && room_.bytes < reserved) {
    room_ = {isa::UbRef::at(core.ub_bytes), reserved};
  }
  // SetSize may have made the tensor shorter than the buffer that was set aside for it.
  const isa::UbRef place = room_.place;
  if (given_ && room_.bytes < least && room_.buffer != nullptr && place.offset + least <= place.buffer_end) {
    breach(kWholeScratch,
           fmt::format(
               "{} needs {} bytes of scratch space; sharedTmpBuffer has {}, though its buffer has enough",
               api(), least, room_.bytes),
           "pass the whole buffer");
    room_.bytes = (place.buffer_end - place.offset) / kBlockBytes * kBlockBytes;
  }
  if (room_.bytes >= least) return room_.bytes;
  breach(kEnoughScratch,
         fmt::format("{} needs at least {} bytes of scratch space, but {} has {}", api(), least,
                     given_ ? "sharedTmpBuffer" : "the UB that is not allocated", room_.bytes),
         "provide at least the minimum that the call's host function returns");
  return 0;
}

std::uint64_t Call::fit(std::uint64_t total, std::uint64_t each, std::uint64_t granule, std::uint64_t fixed) {
  const std::uint64_t room = reserve(fixed + each * granule) - fixed;
  return each == 0 ? total : std::min(total, room / each / granule * granule);
}

std::uint64_t Call::plan(const Passes& passes) {
  const std::uint64_t room = reserve(passes.bytes(passes.granule));
  std::uint64_t granules = 1;
  for (std::uint64_t most = ceil_div(passes.total, passes.granule); granules < most;) {
    const std::uint64_t middle = (granules + most + 1) / 2;
    if (passes.bytes(middle * passes.granule) <= room) {
      granules = middle;
    } else {
      most = middle - 1;
    }
  }
  const std::uint64_t items = granules * passes.granule;
  const std::uint64_t bytes = passes.bytes(items);
  claim(bytes, bytes);
  passes.carve(arena_, std::min(items, passes.total));
  return items;
}

Tile Call::take(DType type, std::uint64_t columns, std::uint64_t rows) {
  Arena measure;
  const Tile shape = measure.take(type, columns, rows);
  claim(measure.used, shape.bytes());
  Tile piece = arena_.take(type, columns, rows);
  if (rows == 1) piece.pitch = 0;
  return piece;
}

void Call::claim(std::uint64_t bytes, std::uint64_t in_use) {
  if (arena_.used == 0 || arena_.used + bytes > room_.bytes) reserve(arena_.used + bytes);
  arena_.start = isa::UbRef::at(room_.place.offset);
  if (bytes == 0) return;
  if (!given_ && !std::exchange(has_taken_, true)) order_after_last_borrower();
  const std::uint64_t begin = (arena_.start + arena_.used).offset;
  isa::check_ub({api(), "sharedTmpBuffer", Mode::write}, room_.place, {begin, begin + bytes}, kBlockBytes);
  for (const Declared& tensor : declared()) {
    check_apart(*this, kScratchApart, "sharedTmpBuffer", {begin, begin + in_use}, tensor.name,
                range_of(tensor.from_block));
  }
}

}  // namespace ascsim::compose
