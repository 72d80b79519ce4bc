#include "models/isa/reg/transfer.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "models/isa/issuer.h"
#include "models/isa/reg/plain_forms.h"
#include "models/isa/reg/support.h"

namespace ascsim::isa::reg {
namespace {

constexpr TypeSet kAny = TypeSet::any();
constexpr TypeSet kUpTo32Bits =
    kInt8 | kInt16 | kInt32 | kFloats | kBfloat | TypeSet{DType::boolean, DType::i4,      DType::f8_e4m3,
                                                          DType::f8_e5m2, DType::f8_e8m0, DType::hif8,
                                                          DType::c32,     DType::f4_e2m1, DType::f4_e1m2};

const Definition& kLoad =
    instruction("Reg::LoadAlign", "vlds", "loads a vector", CostClass::load, kAny, Unit::vf_load);
const Definition& kLoadTwo = instruction("Reg::LoadAlign", "vldsx2", "loads even and odd elements apart",
                                         CostClass::strided_load, kAny, Unit::vf_load);
const Definition& kLoadBlocks = instruction("Reg::LoadAlign", "vsldb", "loads eight strided blocks",
                                            CostClass::strided_load, kUpTo32Bits, Unit::vf_load);
const Definition& kLoadMask =
    instruction("Reg::LoadAlign", "plds", "loads a mask", CostClass::load, kAny, Unit::vf_load);
const Definition& kStore =
    instruction("Reg::StoreAlign", "vsts", "stores a vector", CostClass::store, kAny, Unit::vf_store);
const Definition& kStoreTwo = instruction("Reg::StoreAlign", "vstsx2", "stores two vectors interleaved",
                                          CostClass::strided_store, kAny, Unit::vf_store);
const Definition& kStoreBlocks = instruction("Reg::StoreAlign", "vsstb", "stores eight strided blocks",
                                             CostClass::strided_store, kUpTo32Bits, Unit::vf_store);
const Definition& kStoreMask =
    instruction("Reg::StoreAlign", "psts", "stores a mask", CostClass::store, kAny, Unit::vf_store);

const Constraint& kModeFits = constrain(
    {.calls = "Reg::LoadAlign, Reg::StoreAlign",
     .rule = "The DINTLV and INTLV modes take two registers and the others one; a mask is not stored with "
             "DIST_DS",
     .breach = Breach::stop,
     .only_on = Arch::dav_3510});
const Constraint& kPairModes =
    constrain({.calls = "Reg::LoadAlign, Reg::StoreAlign",
               .rule = "A RegTraitNumTwo register moves alone, contiguously and with DIST_NORM",
               .breach = Breach::stop,
               .only_on = Arch::dav_3510});
const Constraint& kPairForms = constrain(
    {.calls = "Reg::Load, Reg::LoadAlign, Reg::StoreAlign, Reg::LoadUnAlign, Reg::StoreUnAlign",
     .rule = "A RegTraitNumTwo register is not used with Load or with an AddrReg, and in an unaligned "
             "transfer only with a post-update stride",
     .kind = Kind::unsupported,
     .only_on = Arch::dav_3510});
const Constraint& kWideModes = constrain(
    {.calls = "Reg::LoadAlign, Reg::StoreAlign",
     .rule = "One register of 64-bit elements is loaded with DIST_NORM, and stored with DIST_NORM or "
             "DIST_PACK_B64",
     .kind = Kind::unsupported,
     .only_on = Arch::dav_3510});
const Constraint& kAlignedStep = constrain(
    {.calls = "Reg::LoadAlign, Reg::StoreAlign, asc_loadalign_deintlv_postupdate",
     .rule = "A post-update stride or AddrReg offset has the alignment of the address: the size of the "
             "access, up to 32 bytes",
     .kind = Kind::non_portable,
     .breach = Breach::warning,
     .only_on = Arch::dav_3510});
const Constraint& kUpdateMode =
    constrain({.calls = "Reg::LoadAlign, Reg::StoreAlign, Reg::StoreUnAlign, Reg::StoreUnAlignPost",
               .rule = "A contiguous transfer with a stride takes POST_MODE_UPDATE",
               .kind = Kind::non_portable,
               .breach = Breach::warning,
               .only_on = Arch::dav_3510});
[[maybe_unused]] const Constraint& kUpdateModeOfLoad = constrain({.calls = "Reg::LoadUnAlign",
                                                                  .rule = "The mode is POST_MODE_UPDATE",
                                                                  .breach = Breach::compile_error,
                                                                  .only_on = Arch::dav_3510});
const Constraint& kBarrierPairs = constrain(
    {.calls = "Reg::LocalMemBar",
     .rule = "A store is paired with a load or a store, at least one of them VEC_, or VEC_ALL with VEC_ALL"
             " or SCALAR_ALL",
     .only_on = Arch::dav_3510});
const Constraint& kNoCompareBarrier = constrain({.calls = "Reg::LocalMemBar",
                                                 .rule = "There is no MemType::VEC_CMP",
                                                 .kind = Kind::non_portable,
                                                 .breach = Breach::warning,
                                                 .only_on = Arch::dav_3510});

// In the kernels of this file, `scalar` is the number of bytes that the instruction spans in UB.

void load_plain(const RegisterOp& op, const Operands& operands) {
  operands.ub.load(op.address, operands.result[0], op.scalar);
}

/// Loads, then lets `Distribute` fill the results.
template <void (*Distribute)(const RegisterOp& op, Byte* const* results, const Byte* loaded)>
void load_and(const RegisterOp& op, const Operands& operands) {
  alignas(64) Byte loaded[kPairBytes];
  operands.ub.load(op.address, loaded, op.scalar);
  Distribute(op, operands.result, loaded);
}

void broadcast(const RegisterOp& op, Byte* const* results, const Byte* loaded) {
  fill(results[0], element_bits(loaded, 0, lane_bytes(op)), lane_bytes(op));
}

void repeat_each(const RegisterOp& op, Byte* const* results, const Byte* loaded) {
  with_width(lane_bytes(op), [&](auto zero) {
    const int shift = std::countr_zero(kVectorBytes / op.scalar);
    for (std::uint32_t i = 0; i < kVectorBytes / sizeof zero; ++i) {
      set_element(results[0], i, element<decltype(zero)>(loaded, i >> shift));
    }
  });
}

void repeat_block(const RegisterOp& /*op*/, Byte* const* results, const Byte* loaded) {
  for (std::uint32_t at = 0; at < kVectorBytes; at += kBlockBytes) {
    std::memcpy(results[0] + at, loaded, kBlockBytes);
  }
}

void zero_extend(const RegisterOp& op, Byte* const* results, const Byte* loaded) {
  widen(results[0], loaded, lane_bytes(op) * (op.scalar == kVectorBytes / 2 ? 2 : 4), lane_bytes(op));
}

void separate(const RegisterOp& op, Byte* const* results, const Byte* loaded) {
  alignas(64) Byte dropped[kVectorBytes];
  unzip(results[0], op.result_count == 2 ? results[1] : dropped, loaded, lane_bytes(op));
}

void repeat_bits(const RegisterOp& /*op*/, Byte* const* results, const Byte* loaded) {
  spread_bits(results[0], loaded, kMaskBytes, true);
}

void drop_odd_bits(const RegisterOp& /*op*/, Byte* const* results, const Byte* loaded) {
  keep_even_bits(results[0], loaded, kMaskBytes);
}

std::uint64_t block_address(const RegisterOp& op, std::uint32_t block) {
  return op.address + std::uint64_t{block} * op.block_stride * kBlockBytes;
}

void load_strided(const RegisterOp& op, const Operands& operands) {
  const Mask mask(operands.source[0], lane_bytes(op));
  for (std::uint32_t block = 0; block < kBlocksPerVector; ++block) {
    Byte* const to = operands.result[0] + block * kBlockBytes;
    if (mask.any_in_block(block)) {
      operands.ub.load(block_address(op, block), to, kBlockBytes);
    } else {
      std::memset(to, 0, kBlockBytes);
    }
  }
}

/// `data` has one byte for every 2^`shift` bytes of the register.
void store_active(const RegisterOp& op, const Operands& operands, const Byte* data, int shift) {
  const Mask mask(operands.source[1], lane_bytes(op));
  if (mask.full()) return operands.ub.store(op.address, data, kVectorBytes >> shift);
  mask.for_each_run([&](std::uint32_t begin, std::uint32_t end) {
    operands.ub.store(op.address + (begin >> shift), data + (begin >> shift), (end - begin) >> shift);
  });
}

void store_masked(const RegisterOp& op, const Operands& operands) {
  store_active(op, operands, operands.source[0], 0);
}

void store_packed(const RegisterOp& op, const Operands& operands) {
  alignas(64) Byte packed[kVectorBytes / 2];
  const int shift = op.scalar == kVectorBytes / 2 ? 1 : 2;
  narrow(packed, operands.source[0], lane_bytes(op), lane_bytes(op) >> shift);
  store_active(op, operands, packed, shift);
}

void store_plain(const RegisterOp& op, const Operands& operands) {
  operands.ub.store(op.address, operands.source[0], op.scalar);
}

void store_zipped(const RegisterOp& op, const Operands& operands) {
  alignas(64) Byte both[kPairBytes];
  zip(both, operands.source[0], operands.source[1], lane_bytes(op));
  operands.ub.store(op.address, both, kPairBytes);
}

void store_even_bits(const RegisterOp& op, const Operands& operands) {
  Byte packed[kMaskBytes / 2];
  keep_even_bits(packed, operands.source[0], sizeof packed);
  operands.ub.store(op.address, packed, sizeof packed);
}

void store_strided(const RegisterOp& op, const Operands& operands) {
  Mask(operands.source[1], lane_bytes(op)).for_each_run([&](std::uint32_t begin, std::uint32_t end) {
    for (std::uint32_t next = 0; begin < end; begin = next) {
      next = std::min(end, (begin / kBlockBytes + 1) * kBlockBytes);
      operands.ub.store(block_address(op, begin / kBlockBytes) + begin % kBlockBytes,
                        operands.source[0] + begin, next - begin);
    }
  });
}

/// One distribution mode. An access is aligned to its own size, up to a block.
struct Distribution {
  RegisterKernel kernel;
  std::uint32_t lane_bytes;  // 0: those of the element type
  std::uint32_t ub_bytes;
};

// In the order of LoadDist, StoreDist and MaskDist.
// clang-format off
constexpr Distribution kLoadModes[] = {
    {load_plain, 0, 256},
    {load_and<broadcast>, 1, 1},      {load_and<broadcast>, 2, 2},     {load_and<broadcast>, 4, 4},
    {load_and<repeat_each>, 1, 128},  {load_and<repeat_each>, 2, 128},
    {load_and<separate>, 1, 512},     {load_and<separate>, 2, 512},
    {load_and<zero_extend>, 1, 128},  {load_and<zero_extend>, 2, 128}, {load_and<zero_extend>, 4, 128},
    {load_and<zero_extend>, 1, 64},
    {load_and<repeat_block>, 0, 32},
    {load_and<repeat_each>, 2, 16},   {load_and<repeat_each>, 4, 32},
    {load_and<separate>, 1, 512},     {load_and<separate>, 2, 512},    {load_and<separate>, 4, 512}};
constexpr Distribution kStoreModes[] = {
    {store_masked, 0, 256}, {store_masked, 1, 256}, {store_masked, 2, 256}, {store_masked, 4, 256},
    {store_plain, 1, 1},    {store_plain, 2, 2},    {store_plain, 4, 4},
    {store_packed, 2, 128}, {store_packed, 4, 128}, {store_packed, 8, 128}, {store_packed, 4, 64},
    {store_zipped, 1, 512}, {store_zipped, 2, 512}, {store_zipped, 4, 512}};
constexpr Distribution kMaskLoadModes[] = {
    {load_plain, 1, 32}, {load_and<repeat_bits>, 1, 16}, {load_and<drop_odd_bits>, 1, 64}};
constexpr Distribution kMaskStoreModes[] = {{store_plain, 1, 32}, {store_even_bits, 1, 16}};
// clang-format on

class Transfer : public Recording {
 public:
  Transfer(const Definition& definition, Shape shape, const Distribution& mode, const void* pointer,
           const Register& variable, const void* caller)
      : Recording(definition, shape.type, mode.kernel, caller,
                  mode.lane_bytes != 0 ? mode.lane_bytes : shape.lane_bytes(), 0, mode.ub_bytes) {
    at(pointer, mode.ub_bytes, std::min(mode.ub_bytes, kBlockBytes), variable);
    if (definition.unit == Unit::vf_load && mode.kernel != load_and<repeat_block>) flow(Flow::load);
  }
};

class StridedTransfer : public Recording {
 public:
  StridedTransfer(const Definition& definition, Shape shape, RegisterKernel kernel, const void* pointer,
                  std::uint32_t block_stride, const Register& variable, const void* caller)
      : Recording(definition, shape.type, kernel, caller, shape.lane_bytes()) {
    if (block_stride > UINT16_MAX)
      require_range(definition.api, "dataBlockStride", block_stride, 0, UINT16_MAX);
    op().block_stride = static_cast<std::uint16_t>(block_stride);
    // Blocks that the mask leaves out may lie beyond UB.
    const std::uint32_t span = ((kBlocksPerVector - 1) * block_stride + 1) * kBlockBytes;
    at(pointer, std::min(span, rest_of_ub(pointer, definition)), kBlockBytes, variable);
  }
};

void require_form(bool holds, const Constraint& constraint, const Definition& definition, const char* rule) {
  if (!holds) breach(constraint, fmt::format("{}: {}", definition.api, rule));
}

void check_step(const Distribution& mode, std::int64_t bytes) {
  const std::int64_t alignment = std::min(mode.ub_bytes, kBlockBytes);
  if ((bytes & (alignment - 1)) == 0) return;
  breach(kAlignedStep,
         fmt::format("this load or store moves its address by {} bytes, which is not a multiple of {}", bytes,
                     alignment));
}

struct BarrierSide {
  const char* name;
  MemClass accesses;
};

constexpr BarrierSide kBarrierSides[] = {
    {"VEC_STORE", MemClass::vec_store},       {"VEC_LOAD", MemClass::vec_load},
    {"SCALAR_STORE", MemClass::scalar_store}, {"SCALAR_LOAD", MemClass::scalar_load},
    {"VEC_ALL", MemClass::vec_all},           {"SCALAR_ALL", MemClass::scalar_all}};

/// The chip has a barrier between two single classes if one is a store and one is a vector access, and
/// between two whole classes if one is VEC_ALL.
bool is_legal(MemClass earlier, MemClass later) {
  const bool single = std::has_single_bit(static_cast<unsigned>(earlier));
  if (single != std::has_single_bit(static_cast<unsigned>(later))) return false;
  const auto either = [&](MemClass member) { return includes(earlier, member) || includes(later, member); };
  return either(MemClass::vec_all) && (either(MemClass::vec_store) || either(MemClass::scalar_store));
}

/// What an earlier LocalMemBar<..., VEC_CMP> has put before the compares.
struct BeforeCompares {
  MemType accesses = MemType::VEC_CMP;
};

void record_load(Shape shape, LoadDist dist, Register* dst, const void* from, const void* caller) {
  if (dist != LoadDist::DIST_NORM) {
    require_form(dist < LoadDist::DIST_DINTLV_B8, kModeFits, kLoad,
                 "a DIST_DINTLV mode needs two destination registers");
    require_form(!shape.paired(), kPairModes, kLoad, "a RegTraitNumTwo register takes only DIST_NORM");
    require_form(shape.element_bytes != 8, kWideModes, kLoad, "64-bit elements take only DIST_NORM");
  }
  if (shape.paired()) {
    Transfer(kLoadTwo, shape, {load_and<separate>, 0, kPairBytes}, from, *dst, caller).define_all(dst, shape);
  } else {
    Transfer(kLoad, shape, kLoadModes[static_cast<int>(dist)], from, *dst, caller).define(*dst);
  }
}

void record_store(Shape shape, StoreDist dist, void* to, const Register* src, const Register& mask,
                  const void* caller) {
  if (dist != StoreDist::DIST_NORM) {
    require_form(dist < StoreDist::DIST_INTLV_B8, kModeFits, kStore,
                 "a DIST_INTLV mode needs two source registers");
    require_form(!shape.paired(), kPairModes, kStore, "a RegTraitNumTwo register takes only DIST_NORM");
    require_form(shape.element_bytes != 8 || dist == StoreDist::DIST_PACK_B64, kWideModes, kStore,
                 "64-bit elements take only DIST_NORM and DIST_PACK_B64");
  }
  const Distribution& mode = kStoreModes[static_cast<int>(dist)];
  if (!shape.paired()) {
    Transfer transfer(kStore, shape, mode, to, *src, caller);
    transfer.use(*src);
    if (mode.kernel == store_plain) {
      transfer.reach(mode.ub_bytes);
    } else {
      transfer.gate(mask, Flow::any);
    }
    return;
  }
  // An interleaving store takes no mask, so a pair is put in memory order first.
  Register vectors[2];
  Register masks[2];
  record_interleave(DType::u32, shape.lane_bytes(), false, vectors[0], vectors[1], src[0], src[1], caller);
  record_mask_interleave(shape.lane_bytes(), false, masks[0], masks[1], mask, mask, caller);
  for (int i = 0; i < 2; ++i) {
    Transfer(kStore, shape, mode, static_cast<Byte*>(to) + i * kVectorBytes, *src, caller)
        .use(vectors[i])
        .use(masks[i]);
  }
}

/// A call of `load` or `store`.
struct VectorAccess {
  Family family;
  Shape shape;
  std::uint8_t dist;
  const void* pointer;
  const Register* variable;
  const Register* mask;  // of a store
  const void* caller;

  /// In the UB that the kernel may use. For any other pointer, the largest number.
  [[gnu::always_inline]] std::uint64_t offset() const {
    const CoreState& state = Issuer::running->state;
    const std::uint64_t distance =
        reinterpret_cast<std::uintptr_t>(pointer) - reinterpret_cast<std::uintptr_t>(state.ub);
    return distance <= state.ub_bytes ? distance : UINT64_MAX;
  }

  [[gnu::always_inline]] Recipe operator()(const VectorFunction& function) const {
    return {caller,
            form_of(family, shape, dist),
            function.name_of(*variable),
            offset(),
            {family == Family::store ? variable : nullptr, mask}};
  }

  [[gnu::always_inline]] bool repeat(Register* result) const {
    VectorFunction* const function = function_being_recorded();
    return function != nullptr && isa::repeat(*function, (*this)(*function), result);
  }

  /// Whether it is one instruction, about which there is nothing to report.
  bool is_plain(const Distribution& mode) const {
    return !shape.paired() && (dist == 0 || shape.element_bytes != 8) && offset() != UINT64_MAX &&
           (offset() & (std::min(mode.ub_bytes, kBlockBytes) - 1)) == 0;
  }
};

[[gnu::noinline]] void load_anew(const VectorAccess& access, Register* dst) {
  record_repeatable(dst, access, [&] {
    record_load(access.shape, static_cast<LoadDist>(access.dist), dst, access.pointer, access.caller);
    return access.is_plain(kLoadModes[access.dist]);
  });
}

[[gnu::noinline]] void store_anew(const VectorAccess& access, void* to) {
  record_repeatable(nullptr, access, [&] {
    record_store(access.shape, static_cast<StoreDist>(access.dist), to, access.variable, *access.mask,
                 access.caller);
    return access.is_plain(kStoreModes[access.dist]);
  });
}

}  // namespace

bool loads_whole_vector(const RegisterOp& op) { return op.kernel == load_plain && op.scalar == kVectorBytes; }
bool stores_active_lanes(const RegisterOp& op) { return op.kernel == store_masked; }

void load(Shape shape, LoadDist dist, Register* dst, const void* from) {
  const VectorAccess access{Family::load, shape,        static_cast<std::uint8_t>(dist), from, dst,
                            nullptr,      ASCSIM_CALLER};
  if (!access.repeat(dst)) load_anew(VectorAccess(access), dst);
}

void load_two(Shape shape, LoadDist dist, Register& even, Register& odd, const void* from) {
  require_form(dist >= LoadDist::DIST_DINTLV_B8, kModeFits, kLoadTwo,
               "two destinations need a DIST_DINTLV mode");
  require_form(!shape.paired(), kPairModes, kLoadTwo, "two destinations need RegTraitNumOne");
  Transfer(kLoadTwo, shape, kLoadModes[static_cast<int>(dist)], from, even, ASCSIM_CALLER)
      .define(even)
      .define(odd);
}

void load_blocks(Shape shape, Register& dst, const void* from, std::uint32_t block_stride,
                 const Register& mask) {
  require_form(!shape.paired(), kPairModes, kLoadBlocks, "DATA_BLOCK_COPY needs RegTraitNumOne");
  StridedTransfer(kLoadBlocks, shape, load_strided, from, block_stride, dst, ASCSIM_CALLER)
      .use(mask)
      .define(dst);
}

void load_mask(MaskDist dist, Register& dst, const void* from) {
  Transfer(kLoadMask, {}, kMaskLoadModes[static_cast<int>(dist)], from, dst, ASCSIM_CALLER)
      .define(dst, RegisterClass::mask);
}

void store(Shape shape, StoreDist dist, void* to, const Register* src, const Register& mask) {
  const VectorAccess access{Family::store, shape,        static_cast<std::uint8_t>(dist), to, src,
                            &mask,         ASCSIM_CALLER};
  if (!access.repeat(nullptr)) store_anew(VectorAccess(access), to);
}

void store_two(Shape shape, StoreDist dist, void* to, const Register& even, const Register& odd) {
  require_form(dist >= StoreDist::DIST_INTLV_B8, kModeFits, kStoreTwo, "two sources need a DIST_INTLV mode");
  require_form(!shape.paired(), kPairModes, kStoreTwo, "two sources need RegTraitNumOne");
  Transfer(kStoreTwo, shape, kStoreModes[static_cast<int>(dist)], to, even, ASCSIM_CALLER).use(even).use(odd);
}

void store_blocks(Shape shape, void* to, const Register& src, std::uint32_t block_stride,
                  const Register& mask) {
  require_form(!shape.paired(), kPairModes, kStoreBlocks, "DATA_BLOCK_COPY needs RegTraitNumOne");
  StridedTransfer(kStoreBlocks, shape, store_strided, to, block_stride, src, ASCSIM_CALLER)
      .use(src)
      .gate(mask, Flow::any);
}

void store_mask(MaskDist dist, void* to, const Register& src) {
  require_form(dist != MaskDist::DIST_DS, kModeFits, kStoreMask,
               "a mask is stored with DIST_NORM or DIST_PACK, not DIST_DS");
  Transfer(kStoreMask, {}, kMaskStoreModes[static_cast<int>(dist)], to, src, ASCSIM_CALLER).use(src);
}

void warn_of_normal_mode() {
  breach(kUpdateMode,
         "this load or store is documented only with POST_MODE_UPDATE; ascsim leaves the pointer as it is",
         "add the offset to the pointer yourself, or use PostLiteral::POST_MODE_UPDATE");
}

void check_step(LoadDist dist, std::int64_t bytes) { check_step(kLoadModes[static_cast<int>(dist)], bytes); }
void check_step(StoreDist dist, std::int64_t bytes) {
  check_step(kStoreModes[static_cast<int>(dist)], bytes);
}
// A mask's stores are as long as its loads of the same number.
void check_step(MaskDist dist, std::int64_t bytes) {
  check_step(kMaskLoadModes[static_cast<int>(dist)], bytes);
}

void report_pair(const char* form) {
  breach(kPairForms, fmt::format("{} takes no RegTraitNumTwo register", form));
}

void local_barrier(MemType earlier, MemType later) {
  const bool on_compares = earlier == MemType::VEC_CMP || later == MemType::VEC_CMP;
  if (on_compares) {
    breach(kNoCompareBarrier,
           "the chip has no MemType::VEC_CMP: compares work on registers, which are always in order",
           "remove this barrier; to order UB accesses write LocalMemBar<MemType::VEC_STORE, "
           "MemType::VEC_LOAD>()");
    // Accesses are ordered only through the compares, by one barrier before them and one after.
    MemType& before = block_local<BeforeCompares>().accesses;
    if (later == MemType::VEC_CMP) {
      if (earlier != MemType::VEC_CMP) before = earlier;
      return;
    }
    earlier = std::exchange(before, MemType::VEC_CMP);
    if (earlier == MemType::VEC_CMP) return;
  }
  const BarrierSide& first = kBarrierSides[static_cast<int>(earlier)];
  const BarrierSide& second = kBarrierSides[static_cast<int>(later)];
  record_barrier(first.accesses, second.accesses, ASCSIM_CALLER);
  if (!on_compares && !is_legal(first.accesses, second.accesses)) {
    breach(kBarrierPairs, fmt::format("the chip has no Reg::LocalMemBar<{}, {}>", first.name, second.name));
  }
}

}  // namespace ascsim::isa::reg
