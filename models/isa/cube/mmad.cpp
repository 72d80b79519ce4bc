// Mmad, with its scaled and sparse forms.
#include <fmt/core.h>

#include <cstring>
#include <vector>

#include "models/events/environment.h"
#include "models/isa/cube/fractals.h"
#include "models/isa/cube/unit_flags.h"
#include "models/isa/lanes/matrix.h"
#include "models/isa/numbers/formats.h"
#include "models/isa/vector/enforce.h"

namespace ascsim::isa::cube {
namespace {

using enum DType;
using numbers::as_float, numbers::bits, numbers::kFloatInfinity, numbers::kFloatSign;

constexpr std::uint32_t kSums = kFractalRows * kFractalRows;
/// The elements that share a scale, and the bytes of a fractal of scales.
constexpr std::uint32_t kScaleGroup = 32;

const Definition& kPlain = define({"Mmad",
                                   "MMAD",
                                   "A matrix product, added to zeros, a bias or L0C",
                                   Unit::cube,
                                   CostClass::mul_add,
                                   {i4, i8, f16, bf16, f32},
                                   {i8, f16, bf16, f32, f8_e4m3, f8_e5m2, hif8}});
const Definition& kScaled = define({"MmadMx",
                                    "MMAD_MX",
                                    "The same, with a scale for every 32 elements along k",
                                    Unit::cube,
                                    CostClass::mul_add,
                                    {},
                                    {f8_e4m3, f8_e5m2, f4_e2m1, f4_e1m2}});
const Definition& kSparse = define({"MmadWithSparse",
                                    "MMAD_SP",
                                    "The same, with two elements in four of B",
                                    Unit::cube,
                                    CostClass::mul_add,
                                    {i8},
                                    {}});

const Constraint& kExtents = constrain(
    {.calls = "Mmad, MmadMx, MmadWithSparse", .rule = "m, n and k are at most 4095", .breach = Breach::stop});
const Constraint& kTypes = constrain(
    {.calls = "Mmad, MmadMx",
     .rule =
         "A and B have one type, or are both fp8 or both fp4; C is int32_t for integers and otherwise float",
     .kind = Kind::unsupported,
     .breach = Breach::stop});
const Constraint& kScaledDepth = constrain({.calls = "MmadMx", .rule = "k is a multiple of 64"});

struct Hf32 {
  bool on = false;
  bool ties_to_even = true;
};

/// Everything that execution needs.
struct Plan {
  Product product;
  std::uint32_t c0 = 0;
  std::uint32_t m_fractals = 0, n_fractals = 0, k_fractals = 0;
  std::uint32_t b_fractals = 0;  // along k
  Steps a_steps{};
  bool is_row = false;
  std::uint32_t a_scales = 0, b_beside = 0;
  std::uint32_t dropped_bits = 0;  // by HF32
  bool ties_to_even = true;
  bool saturates = false;

  std::uint64_t a_bytes() const {
    if (is_row) return std::uint64_t{k_fractals} * kBlockBytes;
    return (m_fractals - 1) * a_steps.down + (k_fractals - 1) * a_steps.across + kFractalBytes;
  }
  std::uint32_t scale_fractals() const { return ceil_div(product.k, 2ULL * kScaleGroup); }
  /// Of a byte of L0A, among the widened elements.
  std::size_t place_of(std::int64_t bytes) const { return bytes / kBlockBytes * c0; }
};

void round_to_hf32(std::vector<float>& values, const Plan& plan) {
  const std::uint32_t dropped = (1U << plan.dropped_bits) - 1;
  for (float& value : values) {
    const std::uint32_t code = bits(value);
    const std::uint32_t tie = plan.ties_to_even ? code >> plan.dropped_bits & 1 : 0;
    if ((code & ~kFloatSign) < kFloatInfinity) value = as_float((code + dropped / 2 + tie) & ~dropped);
  }
}

/// Where the scale of `row` lies, from the element `k` on.
std::size_t scale_offset(const Plan& plan, std::size_t row, std::size_t k) {
  const std::size_t fractal = row / kFractalRows * plan.scale_fractals() + k / kScaleGroup / 2;
  return fractal * kScaleGroup + row % kFractalRows * 2 + k / kScaleGroup % 2;
}

float scale_at(const std::uint8_t* scales, const Plan& plan, std::size_t row, std::size_t k) {
  return numbers::E8m0::decode(scales[scale_offset(plan, row, k)]);
}

/// In the layout that it has in L0A.
void widen_left(std::vector<float>& a, const Plan& plan, const Memory& memory) {
  const Product& product = plan.product;
  const std::uint8_t* const bytes = memory.at(product.a.offset);
  if (plan.is_row) {
    a.assign(plan.place_of(std::int64_t{plan.k_fractals} * kFractalBytes), 0);
    for (std::size_t i = 0; i < plan.k_fractals; ++i)
      lanes::widen(&a[i * kFractalRows * plan.c0], bytes + i * kBlockBytes, plan.c0, product.a_type);
  } else {
    a.resize(plan.place_of(static_cast<std::int64_t>(plan.a_bytes())));
    lanes::widen(a.data(), bytes, a.size(), product.a_type);
  }
  if (plan.dropped_bits != 0) round_to_hf32(a, plan);
  if (product.kind != Product::Kind::scaled) return;
  const std::uint8_t* const scales = memory.at(plan.a_scales);
  for (std::int64_t row = 0; row < (plan.is_row ? 1 : plan.m_fractals * kFractalRows); ++row) {
    for (std::int64_t k = 0; k < product.k; k += kScaleGroup) {
      const float scale =
          plan.is_row ? numbers::E8m0::decode(scales[k / kScaleGroup]) : scale_at(scales, plan, row, k);
      float* const group =
          &a[plan.place_of(row / kFractalRows * plan.a_steps.down + k / plan.c0 * plan.a_steps.across) +
             row % kFractalRows * plan.c0 + k % plan.c0];
      for (std::uint32_t i = 0; i < kScaleGroup; ++i) group[i] *= scale;
    }
  }
}

/// One column of fractals of B, as rows of 16 floats.
void widen_right(std::vector<float>& b, const Plan& plan, const Memory& memory, std::size_t column) {
  const Product& product = plan.product;
  const bool sparse = product.kind == Product::Kind::sparse;
  const std::size_t c0 = plan.c0;
  const std::size_t elements = kFractalRows * c0;
  sparse ? b.assign(std::size_t{2} * plan.b_fractals * elements, 0) : b.resize(plan.b_fractals * elements);
  float values[kFractalRows * 64];
  for (std::size_t row = 0; row < plan.b_fractals; ++row) {
    const std::size_t fractal = row * plan.n_fractals + column;
    lanes::widen(values, memory.at(product.b.offset) + fractal * kFractalBytes, elements, product.b_type);
    for (std::size_t i = 0; product.kind == Product::Kind::scaled && i < elements; i += kScaleGroup) {
      const float scale =
          scale_at(memory.at(plan.b_beside), plan, column * kFractalRows + i / c0, row * c0 + i % c0);
      for (std::uint32_t j = 0; j < kScaleGroup; ++j) values[i + j] *= scale;
    }
    if (sparse) {
      // The first of a pair names one of the first three places of its four, and the second one of the last
      // three.
      const std::uint8_t* const indices = memory.at(plan.b_beside) + fractal * kFractalBytes / 4;
      for (std::size_t i = 0; i < elements; ++i) {
        const std::size_t place = std::min<std::size_t>((indices[i / 4] >> i % 4 * 2 & 3) + i % 2, 3);
        b[((row * c0 + i % c0) / 2 * 4 + place) * kFractalRows + i / c0] += values[i];
      }
      continue;
    }
    float* to = &b[row * elements];
    for (std::size_t k = 0; k < c0; ++k, to += kFractalRows) {
#pragma GCC unroll 16
      for (std::size_t n = 0; n < kFractalRows; ++n) to[n] = values[n * c0 + k];
    }
  }
  if (plan.dropped_bits != 0) round_to_hf32(b, plan);
}

/// Floats hold these sums exactly for 256 steps.
void accumulate_integers(std::int32_t* sums, lanes::Strip a, const float* b, std::size_t k) {
  constexpr std::size_t kSteps = 256;
  for (std::size_t done = 0; done < k; done += kSteps, a.first += kSteps / a.c0 * a.fractal_step) {
    float part[kSums] = {};
    lanes::accumulate(part, a, b + done * kFractalRows, std::min(kSteps, k - done));
    for (std::size_t i = 0; i < kSums; ++i)
      sums[i] = static_cast<std::int32_t>(
          std::clamp<std::int64_t>(sums[i] + static_cast<std::int64_t>(part[i]), INT32_MIN, INT32_MAX));
  }
}

/// Hosts differ in the NaN that they make.
void settle_specials(float* sums, bool saturates) {
  std::uint32_t any = 0;
  for (std::size_t i = 0; i < kSums; ++i) any |= (bits(sums[i]) & kFloatInfinity) + (1U << 23);
  for (std::size_t i = 0; i < kSums && (any & kFloatSign) != 0; ++i) {
    const std::uint32_t magnitude = bits(sums[i]) & ~kFloatSign;
    if (magnitude > kFloatInfinity) sums[i] = as_float(saturates ? 0 : numbers::kFloatNan);
    if (magnitude == kFloatInfinity && saturates) sums[i] = as_float(bits(sums[i]) - 1);
  }
}

void multiply(const Plan& plan, const Memory& memory) {
  static std::vector<float> a;
  static std::vector<float> b;
  const Product& product = plan.product;
  widen_left(a, plan, memory);
  std::uint8_t* sums = memory.at(product.c.offset);
  for (std::size_t column = 0; column < plan.n_fractals; ++column) {
    widen_right(b, plan, memory, column);
    for (std::int64_t row = 0; row < plan.m_fractals; ++row, sums += kResultFractalBytes) {
      constexpr std::size_t kRowBytes = kResultFractalBytes / kFractalRows;
      if (product.start == Product::Start::zero) std::memset(sums, 0, kResultFractalBytes);
      for (std::size_t i = 0; product.start == Product::Start::bias && i < kFractalRows; ++i)
        std::memcpy(sums + i * kRowBytes, memory.at(product.bias.offset) + column * kRowBytes, kRowBytes);
      const lanes::Strip strip{&a[plan.place_of(row * plan.a_steps.down)], plan.c0,
                               plan.place_of(plan.a_steps.across)};
      if (product.c_type == i32) {
        accumulate_integers(reinterpret_cast<std::int32_t*>(sums), strip, b.data(), product.k);
      } else {
        lanes::accumulate(reinterpret_cast<float*>(sums), strip, b.data(), product.k);
        settle_specials(reinterpret_cast<float*>(sums), plan.saturates);
      }
    }
  }
}

/// What the sum starts from, a row of A and a column of B.
std::vector<CubeInstruction::Element> sources_of(const Plan& plan, std::uint64_t offset) {
  const Product& product = plan.product;
  const std::uint64_t sum = (offset - product.c.address()) / sizeof(float);
  const std::uint64_t row = sum / kFractalRows % (std::uint64_t{plan.m_fractals} * kFractalRows);
  const std::uint64_t column = sum / kSums / plan.m_fractals * kFractalRows + sum % kFractalRows;
  std::vector<CubeInstruction::Element> sources;
  if (product.start == Product::Start::result) sources.push_back({Space::l0c, offset, product.c_type});
  if (product.start == Product::Start::bias)
    sources.push_back({Space::bias_table, product.bias.address() + column * sizeof(float), product.c_type});
  const bool is_sparse = product.kind == Product::Kind::sparse;
  for (std::uint64_t k = 0; k < product.k; k += std::max(plan.c0 / kBlockBytes, 1U)) {
    const std::uint64_t fractal = k / plan.c0;
    const std::uint64_t within = k % plan.c0 * kBlockBytes / plan.c0;
    const std::uint64_t a = plan.is_row
                                ? fractal * kBlockBytes
                                : row / kFractalRows * plan.a_steps.down + fractal * plan.a_steps.across +
                                      row % kFractalRows * kBlockBytes;
    const std::uint64_t b = (fractal * plan.n_fractals + column / kFractalRows) * kFractalBytes +
                            column % kFractalRows * kBlockBytes;
    sources.push_back({Space::l0a, product.a.address() + a + within, product.a_type});
    if (!is_sparse || 2 * k < product.k)
      sources.push_back({Space::l0b, product.b.address() + b + within, product.b_type});
    if (product.kind != Product::Kind::scaled || k % kScaleGroup != 0) continue;
    const std::uint64_t of_a = plan.is_row ? k / kScaleGroup : scale_offset(plan, row, k);
    sources.push_back({Space::l0a, plan.a_scales % UbRef::kSpaceBytes + of_a, f8_e8m0});
    sources.push_back(
        {Space::l0b, plan.b_beside % UbRef::kSpaceBytes + scale_offset(plan, column, k), f8_e8m0});
  }
  return sources;
}

void check(const Definition& definition, const Product& product) {
  const char* const api = definition.api;
  require_in({api, "dst", Mode::write}, product.c, {Space::l0c});
  require_in({api, "fm", Mode::read}, product.a, {Space::l0a});
  require_in({api, "filter", Mode::read}, product.b, {Space::l0b});
  if (product.start == Product::Start::bias)
    require_in({api, "bias", Mode::read}, product.bias, {Space::bias_table});
  for (const auto& [axis, extent] : {std::pair("m", product.m), {"n", product.n}, {"k", product.k}})
    enforce::range(kExtents, api, axis, extent, 0, 4095);
  const auto family = [](DType type) { return type == f8_e5m2 ? f8_e4m3 : type == f4_e1m2 ? f4_e2m1 : type; };
  if (family(product.a_type) != family(product.b_type) ||
      product.c_type != (product.a_type == i8 || product.a_type == i4 ? i32 : f32))
    breach(kTypes, fmt::format("{} cannot make {} of {} and {}", api, name(product.c_type),
                               name(product.a_type), name(product.b_type)));
  if (product.kind == Product::Kind::scaled && product.k % (2 * kScaleGroup) != 0 &&
      issuer().library_call == nullptr)
    breach(kScaledDepth, fmt::format("MmadMx: k is {}", product.k), "pad both matrices with zeros along k");
}

Plan plan_for(const Product& product) {
  Plan plan{product, c0_of(product.a_type)};
  plan.m_fractals = ceil_div(product.m, kFractalRows);
  plan.n_fractals = ceil_div(product.n, kFractalRows);
  plan.k_fractals = ceil_div(product.k, plan.c0);
  plan.b_fractals = product.kind == Product::Kind::sparse ? ceil_div(plan.k_fractals, 2) : plan.k_fractals;
  plan.is_row = product.m == 1 && product.gemv;
  const bool in_pairs = product.k_aligned && product.a_type == f32;
  plan.a_steps = steps_in(Space::l0a, plan.m_fractals, round_up(plan.k_fractals, in_pairs ? 2 : 1));
  const Hf32 hf32 = block_local<Hf32>();
  plan.dropped_bits = hf32.on && product.a_type == f32 ? 23 - hardware().hf32_mantissa_bits : 0;
  plan.ties_to_even = hf32.ties_to_even;
  plan.saturates = (core().ctrl >> 48 & 1) == 0;
  return plan;
}

double cycles_for(const Plan& plan) {
  const CubeSpec& spec = cube_spec();
  const double rate = plan.c0 == 64            ? spec.nibble_macs
                      : plan.c0 == 32          ? spec.byte_macs
                      : plan.c0 == 16          ? spec.half_macs
                      : plan.dropped_bits != 0 ? spec.hf32_macs
                                               : spec.float_macs;
  return as_double(std::uint64_t{kSums} * plan.m_fractals * plan.n_fractals * plan.b_fractals * plan.c0) /
         rate;
}

}  // namespace

void set_hf32(bool on) { block_local<Hf32>().on = on; }
void set_hf32_rounding(bool ties_to_even) { block_local<Hf32>().ties_to_even = ties_to_even; }

void mmad(const Product& product) {
  const Definition& definition = product.kind == Product::Kind::plain    ? kPlain
                                 : product.kind == Product::Kind::scaled ? kScaled
                                                                         : kSparse;
  auto instruction = make(definition, product.a_type);
  check(definition, product);
  if (product.m == 0 || product.n == 0 || product.k == 0) return;
  Plan plan = plan_for(product);
  const std::uint64_t b_bytes = std::uint64_t{kFractalBytes} * plan.b_fractals * plan.n_fractals;
  instruction->uses(Mode::read, "fm", product.a, {0, plan.a_bytes()}, kFractalBytes);
  instruction->uses(Mode::read, "filter", product.b, {0, b_bytes}, kFractalBytes);
  if (product.start == Product::Start::bias)
    instruction->uses(Mode::read, "bias", product.bias,
                      {0, std::uint64_t{plan.n_fractals} * kFractalRows * 4}, 64);
  if (product.kind == Product::Kind::scaled) {
    const std::uint64_t strip = std::uint64_t{kScaleGroup} * plan.scale_fractals();
    plan.a_scales =
        instruction->uses_beside(Mode::read, "MX scales", product.a, 16,
                                 {0, plan.is_row ? strip / kFractalRows : strip * plan.m_fractals});
    plan.b_beside =
        instruction->uses_beside(Mode::read, "MX scales", product.b, 16, {0, strip * plan.n_fractals});
  }
  if (product.kind == Product::Kind::sparse)
    plan.b_beside = instruction->uses_beside(Mode::read, "indices", product.b, 4, {0, b_bytes / 4});
  Region result{0, std::uint64_t{kResultFractalBytes} * plan.m_fractals * plan.n_fractals};
  instruction->uses(product.start == Product::Start::result ? Mode::atomic : Mode::write, "dst", product.c,
                    result, kResultFractalBytes);
  instruction->takes(cycles_for(plan));
  if (Environment::current->keeper != nullptr)
    instruction->sources = [plan](std::uint64_t offset) { return sources_of(plan, offset); };
  result.offset = product.c.address();
  UnitFlags& flags = block_local<UnitFlags>();
  flags.before(Pipe::m, result, product.unit_flag);
  issue(instruction, [plan](Memory& memory) { multiply(plan, memory); });
  flags.after(Pipe::m, result, product.unit_flag);
}

}  // namespace ascsim::isa::cube
