#include "models/isa/reg/unaligned.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "models/isa/issuer.h"
#include "models/isa/reg/support.h"

namespace ascsim::isa::reg {
namespace {

constexpr TypeSet kAny = TypeSet::any();

const Definition& kPrime = instruction("Reg::LoadUnAlignPre", "vldas", "starts a stream of unaligned loads",
                                       CostClass::load, kAny, Unit::vf_load);
const Definition& kLoad = instruction("Reg::LoadUnAlign", "vldus", "loads a vector from any address",
                                      CostClass::load, kAny, Unit::vf_load);
const Definition& kStore = instruction("Reg::StoreUnAlign", "vstus", "stores n elements at any address",
                                       CostClass::store, kAny, Unit::vf_store);
const Definition& kStoreMask =
    instruction("Reg::StoreUnAlign", "pstu", "stores one bit for each lane of a mask", CostClass::store,
                kInt16 | kInt32 | kFloats | kBfloat, Unit::vf_store);
const Definition& kStoreSqueezed = instruction("Reg::StoreUnAlign", "vstur", "appends what Squeeze kept",
                                               CostClass::store, kAny, Unit::vf_store);
const Definition& kFlush = instruction("Reg::StoreUnAlignPost", "vstas", "ends a stream of unaligned stores",
                                       CostClass::store, kAny, Unit::vf_store);
const Definition& kSqueeze = instruction("Reg::Squeeze", "vsqz", "moves the active lanes to the front",
                                         CostClass::squeeze, kInt8 | kInt16 | kInt32 | kFloats);
const Definition& kClearAr =
    instruction("Reg::ClearSpr", "sprclr", "zeroes the AR register", CostClass::mask_create);

const Constraint& kPrimed =
    constrain({.calls = "Reg::LoadUnAlign, asc_loadunalign",
               .rule = "LoadUnAlignPre, or the load before, has prepared the register for this address",
               .only_on = Arch::dav_3510});
const Constraint& kContinued =
    constrain({.calls = "Reg::StoreUnAlign, Reg::StoreUnAlignPost, and their asc_ forms",
               .rule = "Each call goes on at the address where the last store through its register ended",
               .only_on = Arch::dav_3510});
const Constraint& kElementAligned = constrain(
    {.calls = "Reg::StoreUnAlign, Reg::StoreUnAlignPost, Reg::Store",
     .rule = "The address is a multiple of the element size; for a mask, of 16 bytes with 16-bit lanes and"
             " of 8 with 32-bit lanes",
     .kind = Kind::misaligned,
     .only_on = Arch::dav_3510});
const Constraint& kOneRegister = constrain({.calls = "Reg::Store, Reg::StoreUnAlign, asc_store",
                                            .rule = "The count is at most the elements of one register",
                                            .breach = Breach::stop,
                                            .only_on = Arch::dav_3510});
const Constraint& kSomeElement =
    constrain({.calls = "asc_store", .rule = "The count is at least 1", .only_on = Arch::dav_3510});
const Constraint& kStoreAfterSqueeze =
    constrain({.calls = "Reg::StoreUnAlign",
               .rule = "A store without a count follows a Squeeze with STORE_REG",
               .breach = Breach::stop,
               .only_on = Arch::dav_3510});
const Constraint& kSqueezeAfterStore =
    constrain({.calls = "Reg::Squeeze",
               .rule = "One StoreUnAlign stands between two calls with STORE_REG",
               .only_on = Arch::dav_3510});
const Constraint& kClearedAr =
    constrain({.calls = "Reg::Squeeze, Reg::StoreUnAlign",
               .rule = "ClearSpr zeroes AR before the first Squeeze with STORE_REG of a kernel",
               .kind = Kind::stale_state,
               .breach = Breach::warning,
               .only_on = Arch::dav_3510});

/// The contents of an unaligned register in a stream of stores.
struct Held {
  Byte block[kBlockBytes];  // each byte at its place in the block
  std::uint64_t end;        // the UB offset after the last one
  std::uint32_t count;
};

/// What a Squeeze tells the store after it.
struct Squeezed {
  std::uint64_t offset;
  std::uint32_t bytes;
};

struct Squeezing {
  Register pending;  // the hidden register that carries a `Squeezed`, until a store has taken it
  bool cleared = false;
};

std::uint32_t place_in_block(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer) % kBlockBytes;
}
const Byte* block_of(const void* pointer) {
  return static_cast<const Byte*>(pointer) - place_in_block(pointer);
}

/// The bytes from `address` up to the next block boundary.
std::uint32_t to_boundary(std::uint64_t address) { return -address % kBlockBytes; }

/// The chip reads the whole block, but only these bytes can reach a vector.
void hold_rest_of_block(const Operands& operands, std::uint64_t address, Byte* held) {
  std::memset(held, 0, kBlockBytes);
  if (to_boundary(address) != 0)
    operands.ub.load(address, held + address % kBlockBytes, to_boundary(address));
}

void prime(const RegisterOp& op, const Operands& operands) {
  hold_rest_of_block(operands, op.address, operands.result[0]);
}

/// `scalar` is the distance to the next load.
void load(const RegisterOp& op, const Operands& operands) {
  const std::uint32_t head = to_boundary(op.address);
  if (head != 0) std::memcpy(operands.result[0], operands.source[0] + op.address % kBlockBytes, head);
  operands.ub.load(op.address + head, operands.result[0] + head, kVectorBytes - head);
  if (op.scalar < head) {
    std::memcpy(operands.result[1], operands.source[0], kBlockBytes);
  } else {
    hold_rest_of_block(operands, op.address + op.scalar, operands.result[1]);
  }
}

/// In a store, the unaligned register is the last source unless it is empty.
Held held_by(const RegisterOp& op, const Operands& operands) {
  return variant<bool>(op) ? element<Held>(operands.source[op.source_count - 1], 0) : Held{};
}

/// Writes up to the last block boundary and holds the rest. Held bytes go just before `address`, as on the
/// chip, even if the stream has jumped.
void append(const RegisterOp& op, const Operands& operands, std::uint64_t address, const Byte* data,
            std::uint32_t bytes) {
  Held held = held_by(op, operands);
  const auto place = static_cast<std::uint32_t>(address % kBlockBytes);
  const std::uint32_t begin = place - std::min(held.count, place);
  const std::uint32_t end = place + bytes;
  const std::uint32_t boundary = end / kBlockBytes * kBlockBytes;

  Byte stream[kVectorBytes + 2 * kBlockBytes]{};
  std::memcpy(stream, held.block, kBlockBytes);
  std::memcpy(stream + place, data, bytes);
  if (boundary > begin) operands.ub.store(address - place + begin, stream + begin, boundary - begin);

  std::memcpy(held.block, stream + boundary, kBlockBytes);
  held.end = address + bytes;
  held.count = end - std::max(boundary, begin);
  set_element(operands.result[0], 0, held);
  if (held.count != 0) operands.ub.hold(held.count);
}

// A store's `address` is that of its first block; `scalar` has the place in it, above that the byte count.
std::uint64_t store_address(const RegisterOp& op) { return op.address + op.scalar % kBlockBytes; }

void store(const RegisterOp& op, const Operands& operands) {
  append(op, operands, store_address(op), operands.source[0], op.scalar / kBlockBytes);
}

void store_mask(const RegisterOp& op, const Operands& operands) {
  Byte bits[kMaskBytes / 2];
  keep_even_bits(bits, operands.source[0], sizeof bits);
  if (lane_bytes(op) == 4) keep_even_bits(bits, bits, sizeof bits / 2);
  append(op, operands, store_address(op), bits, kMaskBytes / lane_bytes(op));
}

template <bool Advance>
void store_at_ar(const RegisterOp& op, const Operands& operands) {
  const auto squeezed = element<Squeezed>(operands.source[1], 0);
  append(op, operands, store_address(op) + squeezed.offset, operands.source[0],
         std::min(squeezed.bytes, kVectorBytes));
  if (!Advance) operands.ub.memory().results->squeezed_bytes = squeezed.offset;
}

template <bool AtOwnEnd>
void flush(const RegisterOp& op, const Operands& operands) {
  const Held held = held_by(op, operands);
  const std::uint64_t end = AtOwnEnd ? held.end : store_address(op);
  const auto place = static_cast<std::uint32_t>(end % kBlockBytes);
  const std::uint32_t count = std::min(held.count, place);
  if (count != 0) operands.ub.store(end - count, held.block + place - count, count);
}

void compact(const RegisterOp& op, const Operands& operands) {
  std::uint32_t kept = 0;
  std::memset(operands.result[0], 0, kVectorBytes);
  Mask(operands.source[1], lane_bytes(op)).for_each_run([&](std::uint32_t begin, std::uint32_t end) {
    std::memcpy(operands.result[0] + kept, operands.source[0] + begin, end - begin);
    kept += end - begin;
  });
  if (op.result_count == 1) return;
  std::uint64_t& ar = operands.ub.memory().results->squeezed_bytes;
  set_element(operands.result[1], 0, Squeezed{ar, kept});
  ar += kept;
}

void zero_ar(const RegisterOp& /*op*/, const Operands& operands) {
  operands.ub.memory().results->squeezed_bytes = 0;
}

void record_prime(Shape shape, UnalignedRegister& carried, const void* from, const Register& variable,
                  const void* caller) {
  Recording(kPrime, shape.type, prime, caller, shape.lane_bytes())
      .flow(Flow::stream_load)
      .at(from, kBlockBytes - place_in_block(from), shape.lane_bytes(), variable)
      .define(carried.reg, RegisterClass::unaligned);
  carried.next = from;
}

void record_load(Shape shape, Register& dst, const Register& variable, UnalignedRegister& carried,
                 const void* from, std::uint64_t step, const void* caller) {
  step = std::min<std::uint64_t>(step, kVectorBytes);
  const Byte* const next = static_cast<const Byte*>(from) + step;
  const auto reach = static_cast<std::uint32_t>(step + to_boundary(place_in_block(next)));
  Recording recording(kLoad, shape.type, load, caller, shape.lane_bytes(), 0, step);
  recording.flow(Flow::stream_load).at(from, std::max(reach, kVectorBytes), shape.lane_bytes(), variable);
  if (place_in_block(from) != 0) {
    if (block_of(carried.next) != block_of(from) || place_in_block(carried.next) == 0) {
      breach(kPrimed,
             fmt::format(
                 "Reg::LoadUnAlign takes the first {} bytes at UB offset {:#x} from ureg, which does not "
                 "hold them",
                 to_boundary(recording.op().address), recording.op().address),
             "call LoadUnAlignPre with this address first");
    }
    recording.use(carried.reg);
  }
  recording.define(dst).define(carried.reg, RegisterClass::unaligned);
  carried.next = next;
}

void record_loads(Shape shape, Register* dst, UnalignedRegister& carried, const void* from,
                  std::uint64_t step, const void* caller) {
  if (!shape.paired()) return record_load(shape, *dst, *dst, carried, from, step, caller);
  Register halves[2];
  const Byte* const second = static_cast<const Byte*>(from) + kVectorBytes;
  record_load(shape, halves[0], *dst, carried, from, step, caller);
  if (step >= kVectorBytes) {
    record_load(shape, halves[1], *dst, carried, second, step - kVectorBytes, caller);
  } else {
    UnalignedRegister ahead;
    record_prime(shape, ahead, second, *dst, caller);
    record_load(shape, halves[1], *dst, ahead, second, 0, caller);
  }
  record_interleave(DType::u32, shape.lane_bytes(), true, dst[0], dst[1], halves[0], halves[1], caller);
}

/// One instruction of a stream of stores. Its own sources come before the unaligned register.
class StreamStore : public Recording {
 public:
  /// `bytes` from `to`; or, if it is `kSomewhere`, at an address after `to` that depends on data.
  static constexpr std::uint32_t kSomewhere = UINT32_MAX;

  StreamStore(const Definition& definition, Shape shape, RegisterKernel kernel, const void* to,
              std::uint32_t bytes, UnalignedRegister& carried, const Register& variable, const void* caller)
      : Recording(definition, shape.type, kernel, caller, shape.lane_bytes(), carried.reg.value != 0,
                  place_in_block(to) + std::uint64_t{bytes} * kBlockBytes),
        carried_(carried) {
    const bool known = bytes != kSomewhere;
    at(block_of(to), known ? place_in_block(to) + bytes : rest_of_ub(block_of(to), definition), 1, variable);
    const std::uint64_t address = store_address(op());
    const std::uint32_t alignment = &definition == &kStoreMask ? bytes : shape.lane_bytes();
    if (address % alignment != 0) {
      breach(kElementAligned, fmt::format("{}: UB offset {:#x} is not a multiple of {} bytes", definition.api,
                                          address, alignment));
    }
    if (known && place_in_block(carried.next) != 0 && carried.next != to) {
      breach(kContinued,
             fmt::format("{} is given UB offset {:#x}, but ureg holds bytes of a store that ended at {:#x}",
                         definition.api, address, ub_offset(carried.next, definition.api)),
             "call StoreUnAlignPost with the pointer that StoreUnAlign advanced, before moving to another "
             "address");
    }
    carried.next = known ? static_cast<const Byte*>(to) + bytes : nullptr;
    carried.variable = &variable;
  }

  void use_carried() {
    if (carried_.reg.value != 0) use(carried_.reg);
  }
  void carry_on() {
    use_carried();
    define(carried_.reg, RegisterClass::unaligned);
  }

 private:
  UnalignedRegister& carried_;
};

void record_stores(Shape shape, void* to, const Register* src, UnalignedRegister& carried,
                   std::uint32_t count, const void* caller) {
  if (count > shape.lanes()) {
    breach(kOneRegister, fmt::format("{}: the element count is {}, and a register has {}", kStore.api, count,
                                     shape.lanes()));
  }
  Register vectors[2] = {*src};
  if (shape.paired()) {
    record_interleave(DType::u32, shape.lane_bytes(), false, vectors[0], vectors[1], src[0], src[1], caller);
  }
  const std::uint32_t bytes = count * shape.element_bytes;
  for (std::uint32_t done = 0; done == 0 || done < bytes; done += kVectorBytes) {
    StreamStore recording(kStore, shape, store, static_cast<Byte*>(to) + done,
                          std::min(bytes - done, kVectorBytes), carried, *src, caller);
    recording.use(vectors[done / kVectorBytes]).reach(bytes - done);
    recording.carry_on();
  }
}

void record_flush(Shape shape, const void* end, bool known, UnalignedRegister& carried, const void* caller) {
  StreamStore(kFlush, shape, known ? flush<false> : flush<true>, end, known ? 0 : StreamStore::kSomewhere,
              carried, carried.variable != nullptr ? *carried.variable : carried.reg, caller)
      .use_carried();
  carried = {};
}

constexpr const char* kAlternate =
    "let each Squeeze<T, GatherMaskMode::STORE_REG> be followed by one StoreUnAlign";

}  // namespace

void prime_load(Shape shape, UnalignedRegister& carried, const void* from) {
  record_prime(shape, carried, from, carried.reg, ASCSIM_CALLER);
}

void load_unaligned(Shape shape, Register* dst, UnalignedRegister& carried, const void* from,
                    std::uint64_t step) {
  record_loads(shape, dst, carried, from, step, ASCSIM_CALLER);
}

void load_anywhere(Shape shape, Register* dst, const void* from) {
  UnalignedRegister carried;
  record_prime(shape, carried, from, *dst, ASCSIM_CALLER);
  record_loads(shape, dst, carried, from, shape.paired() ? kVectorBytes : 0, ASCSIM_CALLER);
}

void store_unaligned(Shape shape, void* to, const Register* src, UnalignedRegister& carried,
                     std::uint32_t count) {
  record_stores(shape, to, src, carried, count, ASCSIM_CALLER);
}

void store_mask_unaligned(Shape shape, void* to, const Register& mask, UnalignedRegister& carried) {
  StreamStore recording(kStoreMask, shape, store_mask, to, shape.lanes() / 8, carried, mask, ASCSIM_CALLER);
  recording.use(mask);
  recording.carry_on();
}

void store_squeezed(Shape shape, void* base, const Register& src, UnalignedRegister& carried, bool advance) {
  StreamStore recording(kStoreSqueezed, shape, advance ? store_at_ar<true> : store_at_ar<false>, base,
                        StreamStore::kSomewhere, carried, src, ASCSIM_CALLER);
  const Register squeezed = std::exchange(block_local<Squeezing>().pending, {});
  if (squeezed.value == 0) {
    breach(kStoreAfterSqueeze, "Reg::StoreUnAlign without a count has no Squeeze before it to give one",
           kAlternate);
  }
  recording.use(src).use(squeezed);
  recording.carry_on();
}

void flush_store(Shape shape, void* end, UnalignedRegister& carried) {
  record_flush(shape, end, true, carried, ASCSIM_CALLER);
}

void flush_store_after(Shape shape, void* base, UnalignedRegister& carried) {
  const bool known = carried.next != nullptr;
  record_flush(shape, known ? carried.next : base, known, carried, ASCSIM_CALLER);
}

void store_anywhere(Shape shape, void* to, const Register* src, std::uint32_t count) {
  UnalignedRegister carried;
  record_stores(shape, to, src, carried, count, ASCSIM_CALLER);
  record_flush(shape, carried.next, true, carried, ASCSIM_CALLER);
}

void report_empty_store() {
  breach(kSomeElement, "asc_store: count is 0, for which the chip's behaviour is undefined");
}

void squeeze(Shape shape, bool counted, Register& dst, const Register& src, const Register& mask) {
  Recording recording(kSqueeze, shape.type, compact, ASCSIM_CALLER, shape.lane_bytes());
  recording.use(src).gate(mask, Flow::any).define(dst);
  if (!counted) return;
  auto& [pending, cleared] = block_local<Squeezing>();
  if (pending.value != 0) {
    breach(kSqueezeAfterStore, "Reg::Squeeze with STORE_REG follows another whose result was not stored",
           kAlternate);
  }
  if (!std::exchange(cleared, true)) {
    breach(kClearedAr,
           "Reg::Squeeze with STORE_REG adds to AR, which still holds what an earlier kernel left there",
           "call ClearSpr<SpecialPurposeReg::AR>() first");
  }
  recording.define(pending, RegisterClass::unaligned);
}

void clear_ar() {
  Recorder(kClearAr, DType::none, zero_ar, ASCSIM_CALLER);
  block_local<Squeezing>().cleared = true;
}

}  // namespace ascsim::isa::reg
