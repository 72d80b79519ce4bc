// Fixpipe, and DataCopy from L0C: where each result goes.
#include <fmt/core.h>

#include <cstring>
#include <vector>

#include "models/isa/cube/composed.h"
#include "models/isa/cube/copies.h"
#include "models/isa/cube/quantisation.h"
#include "models/isa/cube/unit_flags.h"

namespace ascsim::isa::cube {
namespace {

using Layout = Drain::Layout;

constexpr std::uint64_t kSumRowBytes = 64;
constexpr TypeSet kSums{DType::f32, DType::i32};

const Definition& kToGm =
    define_transfer("Fixpipe", "FIX_L0C_TO_OUT", "L0C to GM, converted and laid out anew", Unit::fix);
const Definition& kToL1 = define_transfer("Fixpipe", "FIX_L0C_TO_L1", "The same to L1", Unit::fix);
const Definition& kToUb = define_transfer("Fixpipe", "FIX_L0C_TO_UB",
                                          "The same to the UB of one or both vector cores", Unit::fix, {});

const Constraint& kWholeColumns =
    constrain({.calls = "Fixpipe, DataCopy from L0C",
               .rule = "For an NZ result, nSize is a multiple of 16, or of 8 with channel split",
               .kind = Kind::non_portable,
               .breach = Breach::warning});
const Constraint& kSplitsFloats = constrain({.calls = "Fixpipe, DataCopy from L0C",
                                             .rule = "Channel split is for an NZ result of floats",
                                             .breach = Breach::stop});
const Constraint& kEvenHalves = constrain(
    {.calls = "Fixpipe",
     .rule =
         "To fill both UBs, mSize is even or nSize a multiple of 32, and nothing is converted or transposed",
     .breach = Breach::stop,
     .only_on = Arch::dav_3510});

/// The part of a Fixpipe that goes to one place.
template <class Place>
struct Part {
  Place dst;
  Drain drain;

  std::uint64_t size() const { return size_of(drain.dst_type); }
  /// The columns in one fractal of an NZ result. Of bytes, a last 16 stay on their own.
  std::uint64_t width(std::uint64_t column) const {
    if (size() == 1 && column / 32 * 32 + kFractalRows < drain.n) return 32;
    return drain.split_channels ? 8 : kFractalRows;
  }

  void declare(CubeInstruction& instruction, Mode mode, std::uint32_t alignment) const {
    const auto add = [&](std::uint64_t offset, std::uint64_t bytes, std::uint64_t lines) {
      instruction.uses(mode, "dst", dst,
                       {offset, bytes, lines, drain.dst_stride, drain.matrices, drain.dst_matrix_stride},
                       alignment);
    };
    if (drain.layout == Layout::rows) return add(0, drain.n * size(), drain.m);
    if (drain.layout == Layout::columns) return add(0, drain.m * size(), drain.n);
    const std::uint64_t whole = drain.n / width(0);
    add(0, drain.m * width(0) * size(), whole);
    if (drain.n % width(0) != 0) add(whole * drain.dst_stride, drain.m * width(drain.n - 1) * size(), 1);
  }

  /// The bytes to the first row of a column, and from one row to the next.
  std::pair<std::uint64_t, std::uint64_t> place_of(std::uint64_t column) const {
    if (drain.layout == Layout::rows) return {column * size(), drain.dst_stride};
    if (drain.layout == Layout::columns) return {column * drain.dst_stride, size()};
    return {column / width(0) * drain.dst_stride + column % width(0) * size(), width(column) * size()};
  }

  void run(const Memory& memory, const Quantiser& quantiser, AtomicOp op, DType atomic_type) const {
    static std::vector<std::uint8_t> results;
    const std::uint64_t row_bytes = kFractalRows * size();
    results.resize(drain.m * row_bytes);
    const std::uint64_t piece = drain.layout == Layout::columns ? 1 : drain.split_channels ? 8 : kFractalRows;
    for (std::uint64_t matrix = 0; matrix < drain.matrices; ++matrix) {
      for (std::uint64_t first = 0; first < drain.n; first += kFractalRows) {
        const std::uint8_t* const sums =
            memory.at(drain.src.offset) +
            (matrix * drain.src_matrix_stride + first / kFractalRows * drain.src_stride) * kSumRowBytes;
        const auto* const words =
            quantiser.has_word_for_each_column()
                ? reinterpret_cast<const std::uint64_t*>(memory.at(drain.scales.offset)) + first
                : nullptr;
        const std::uint64_t at_once = drain.src_row_stride == 1 ? drain.m : 1;
        for (std::uint64_t row = 0; row < drain.m; row += at_once)
          quantiser.convert(&results[row * row_bytes], sums + row * drain.src_row_stride * kSumRowBytes,
                            at_once, words);
        for (std::uint64_t column = first; column < std::min<std::uint64_t>(first + kFractalRows, drain.n);
             column += piece) {
          const auto [offset, pitch] = place_of(column);
          std::uint8_t* to = bytes_of(memory, dst) + matrix * drain.dst_matrix_stride + offset;
          const std::uint64_t bytes = std::min(piece, drain.n - column) * size();
          for (std::uint64_t row = 0; row < drain.m; ++row, to += pitch) {
            const std::uint8_t* const from = &results[row * row_bytes + (column - first) * size()];
            op == AtomicOp::none ? void(std::memcpy(to, from, bytes))
                                 : apply_atomic(op, atomic_type, to, from, bytes);
          }
        }
      }
    }
  }
};

/// Declares exactly the sums that it reads, and returns the fractals around them.
Region declare_source(CubeInstruction& instruction, const Drain& drain) {
  const std::uint64_t row_stride = drain.src_row_stride * kSumRowBytes;
  const std::uint64_t column_stride = drain.src_stride * kSumRowBytes;
  const std::uint64_t matrix_stride = drain.src_matrix_stride * kSumRowBytes;
  const auto add = [&](std::uint64_t first, std::uint64_t bytes, std::uint64_t columns) {
    if (bytes == 0 || columns == 0) return;
    const Axis axes[] = {{drain.m, row_stride}, {columns, column_stride}, {drain.matrices, matrix_stride}};
    Lattice(bytes, axes).for_each_region([&](const Region& region) {
      instruction.uses(Mode::read, "src", drain.src + first * column_stride, region, kSumRowBytes);
    });
  };
  add(0, kSumRowBytes, drain.n / kFractalRows);
  add(drain.n / kFractalRows, drain.n % kFractalRows * sizeof(float), 1);
  return {drain.src.address(),
          (drain.m - 1) * row_stride + kSumRowBytes,
          ceil_div(drain.n, kFractalRows),
          column_stride,
          drain.matrices,
          matrix_stride};
}

void check(Drain& drain) {
  require_in({drain.api, "src", Mode::read}, drain.src, {Space::l0c});
  if (!kSums.contains(drain.src_type))
    stop(Kind::unsupported, fmt::format("{} does not take {} from L0C", drain.api, name(drain.src_type)));
  if (drain.layout == Layout::columns)
    require(&Capabilities::transposing_copies, drain.api, kNoSuchCall, "CO2Layout::COLUMN_MAJOR");
  if (drain.split_channels && (drain.layout != Layout::nz || drain.dst_type != DType::f32))
    breach(kSplitsFloats, fmt::format("{} cannot split the channels of this result", drain.api));
  const std::uint32_t unit = drain.split_channels ? 8 : kFractalRows;
  if (drain.layout != Layout::nz || drain.n % unit == 0) return;
  breach(kWholeColumns,
         fmt::format("{}: nSize is {}; ascsim rounds it up to a multiple of {}", drain.api, drain.n, unit));
  drain.n = round_up(drain.n, unit);
}

/// Words that are still in L1 pass through the start of the fixpipe buffer.
UbRef fetch_scales(const Drain& drain) {
  require_in({drain.api, "its quantisation words", Mode::read}, drain.scales,
             {Space::l1, Space::fixpipe_buffer});
  if (drain.scales.space() != Space::l1) return drain.scales;
  const UbRef buffer = UbRef::at(Space::fixpipe_buffer, 0);
  const LibraryCall call(drain.api);
  isa::issue(Sync::barrier(Pipe::fix));
  copy(buffer, drain.scales, DType::u64, {drain.n * sizeof(std::uint64_t)});
  isa::issue(Sync::barrier(Pipe::fix));
  return buffer;
}

template <class Place>
void issue_parts(const Definition& definition, const Drain& drain, std::vector<Part<Place>> parts) {
  constexpr bool kToGlobal = std::is_same_v<Place, GmRef>;
  if (drain.m == 0 || drain.n == 0 || drain.matrices == 0) return;
  const Quantiser quantiser(drain);
  auto instruction = make(definition, drain.dst_type);
  instruction->types[Space::l0c] = drain.src_type;
  instruction->types[Space::fixpipe_buffer] = DType::u64;
  const Region fractals = declare_source(*instruction, drain);
  if (quantiser.has_word_for_each_column()) {
    const UbRef scales = parts[0].drain.scales = fetch_scales(drain);
    instruction->uses(Mode::read, "its quantisation words", scales,
                      {0, round_up(drain.n, kFractalRows) * sizeof(std::uint64_t)});
  }
  const AtomicOp op = kToGlobal ? core().atomic_op : AtomicOp::none;
  for (const Part<Place>& part : parts)
    part.declare(*instruction, op == AtomicOp::none ? Mode::write : Mode::atomic,
                 kToGlobal ? 1 : kBlockBytes);
  const CubeSpec& spec = cube_spec();
  const double elements =
      as_double(std::uint64_t{drain.matrices} * drain.m * round_up(drain.n, kFractalRows));
  const double link =
      kToGlobal ? 0 : elements * size_of(drain.dst_type) / spec.link_rate / as_double(parts.size());
  instruction->takes(std::max(elements / spec.fixpipe_elements, link));
  UnitFlags& flags = block_local<UnitFlags>();
  flags.before(Pipe::fix, fractals, drain.unit_flag);
  issue(instruction, [=, parts = std::move(parts), type = core().atomic_type](Memory& memory) {
    if (kToGlobal && memory.rehearsal) return;
    for (const Part<Place>& part : parts) part.run(memory, quantiser, op, type);
  });
  flags.after(Pipe::fix, fractals, drain.unit_flag);
}

}  // namespace

DrainRegisters& drain_registers() { return block_local<DrainRegisters>(); }
std::uint32_t matrix_stride_rows() { return hardware().transposing_copies ? 1 : kFractalRows; }

void fixpipe(GmRef dst, const Drain& given) {
  Drain drain = given;
  check(drain);
  issue_parts<GmRef>(kToGm, drain, {{dst, drain}});
}

void fixpipe(UbRef dst, const Drain& given) {
  Drain drain = given;
  check(drain);
  require_in({drain.api, "dst", Mode::write}, dst, {Space::l1, Space::ub});
  if (!dst.in_ub()) return issue_parts<UbRef>(kToL1, drain, {{dst, drain}});
  require_partner("a copy from L0C to UB", drain.second_ub || drain.halves != 0);
  const UbRef second = dst.in(Space::second_ub);
  if (drain.halves == 0) return issue_parts<UbRef>(kToUb, drain, {{drain.second_ub ? second : dst, drain}});
  const bool by_rows = drain.halves == 1;
  if (drain.halves > 2 || (by_rows ? drain.m % 2 : drain.n % 32) != 0 || drain.quantisation != NoQuant ||
      drain.layout == Layout::columns) {
    breach(kEvenHalves, fmt::format("Fixpipe cannot halve this result of {} by {} with a dualDstCtl of {}",
                                    drain.m, drain.n, drain.halves));
  }
  Drain half = drain;
  (by_rows ? half.m : half.n) /= 2;
  Drain rest = half;
  rest.src = half.src + (by_rows ? half.m : half.n / kFractalRows * half.src_stride) * kSumRowBytes;
  issue_parts<UbRef>(kToUb, drain, {{dst, half}, {second, rest}});
}

}  // namespace ascsim::isa::cube
