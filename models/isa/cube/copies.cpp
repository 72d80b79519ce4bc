#include "models/isa/cube/copies.h"

#include <fmt/core.h>

#include <cstring>

#include "models/isa/cube/composed.h"
#include "models/isa/numbers/formats.h"
#include "models/isa/vector/enforce.h"

namespace ascsim::isa::cube {
namespace {

constexpr TypeSet kBiasTypes{DType::f16, DType::f32, DType::i32};

const Definition& kLoad =
    define_transfer("DataCopy", "MOV_OUT_TO_L1", "GM to L1 in whole blocks", Unit::cube_mte2);
const Definition& kPaddedLoad =
    define_transfer("DataCopyPad", "MOV_OUT_TO_L1_ALIGN", "GM to L1, any length", Unit::cube_mte2, {});
const Definition& kStore = define_transfer("DataCopy", "MOV_L1_TO_OUT", "L1 to GM in whole blocks",
                                           Unit::cube_mte3, TypeSet::any(), {});
const Definition& kNdToNz =
    define_transfer("DataCopy", "MOV_OUT_TO_L1_ND2NZ", "GM to L1, from ND to NZ", Unit::cube_mte2);
const Definition& kDnToNz =
    define_transfer("DataCopy", "MOV_OUT_TO_L1_DN2NZ", "GM to L1, from DN to NZ", Unit::cube_mte2, {});
const Definition& kFromUb =
    define_transfer("DataCopy", "MOV_UB_TO_L1", "UB to L1, as it is or from ND to NZ", Unit::mte3);
const Definition& kToUb =
    define_transfer("DataCopyL1ToUB", "MOV_L1_TO_UB", "L1 to the UB of one vector core", Unit::mte1, {});
const Definition& kToBiasTable =
    define_transfer("DataCopy", "MOV_L1_TO_BT", "L1 to the bias table, widened to 32 bits", Unit::mte1,
                    kBiasTypes, kBiasTypes | TypeSet{DType::bf16});
const Definition& kToFixpipe =
    define_transfer("DataCopy", "MOV_L1_TO_FB", "L1 to the fixpipe buffer", Unit::fix);
constexpr std::uint32_t kFixpipeBlockBytes = 128;

const Definition& kFillL1 = define_transfer("Fill", "SET_L1", "Fills blocks of L1", Unit::cube_mte2);
const Definition& kFillL0 =
    define_transfer("Fill", "SET_L0", "Fills fractals of L0A or L0B", Unit::mte1, TypeSet::any(), {});

const Constraint& kShape = constrain(
    {.calls = "DataCopy to L1 with Nd2NzParams or Dn2NzParams",
     .rule = "There are at most 4095 matrices of at most 16384 rows, and the strides in L1 are at most 16384",
     .breach = Breach::stop});
const Constraint& kNarrowSource =
    constrain({.calls = "DataCopy to L1 with Nd2NzParams",
               .rule = "dValue, srcDValue and srcNdMatrixStride are below 65536",
               .breach = Breach::stop,
               .only_on = Arch::dav_2201});

Region side(const Nest& nest, std::uint64_t Loop::*stride) {
  return {0, nest.bytes, nest.loops[0].count, nest.loops[0].*stride};
}

void copy_runs(const Definition& definition, DType type, UbRef dst, UbRef src, const Nest& nest, double rate,
               std::uint32_t alignment = kBlockBytes) {
  if (nest.empty()) return;
  auto copy = make(definition, type);
  const bool widens = &definition == &kToBiasTable && size_of(type) == 2;
  Region written = side(nest, &Loop::dst_stride);
  written.bytes *= widens ? 2 : 1;
  copy->uses(Mode::read, "src", src, side(nest, &Loop::src_stride));
  copy->uses(Mode::write, "dst", dst, written, alignment);
  copy->takes(as_double(nest.bytes * nest.runs()) / rate);
  if (widens) copy->types[Space::l1] = type;
  issue(copy, [=](Memory& memory) {
    for (std::uint64_t run = 0; run < nest.runs(); ++run) {
      std::uint8_t* const to = memory.at(dst.offset) + run * nest.loops[0].dst_stride;
      const std::uint8_t* const from = memory.at(src.offset) + run * nest.loops[0].src_stride;
      if (!widens) std::memcpy(to, from, nest.bytes);
      for (std::uint64_t i = 0; widens && i < nest.bytes / 2; ++i) {
        const std::uint16_t code = reinterpret_cast<const std::uint16_t*>(from)[i];
        reinterpret_cast<float*>(to)[i] =
            type == DType::f16 ? numbers::Half::decode(code) : numbers::Bfloat16::decode(code);
      }
    }
  });
}

void check(const NdToNz& shape) {
  enforce::range(kShape, "DataCopy", "ndNum", shape.ndNum, 0, 4095);
  enforce::range(kShape, "DataCopy", "nValue", shape.nValue, 0, 16384);
  enforce::range(kShape, "DataCopy", "dstNzC0Stride", shape.dstNzC0Stride, 0, 16384);
  enforce::range(kShape, "DataCopy", "dstNzNStride", shape.dstNzNStride, 0, 16384);
  // The Matmul object would cut such a copy into rows.
  if (issuer().library_call != nullptr) return;
  enforce::range(kNarrowSource, "DataCopy", "dValue", shape.dValue, 0, UINT16_MAX);
  if (shape.nValue > 1)
    enforce::range(kNarrowSource, "DataCopy", "srcDValue", shape.srcDValue, 0, UINT16_MAX);
  if (shape.ndNum > 1)
    enforce::range(kNarrowSource, "DataCopy", "srcNdMatrixStride", shape.srcNdMatrixStride, 0, UINT16_MAX);
}

/// A conversion to NZ, in bytes.
struct Conversion {
  std::uint64_t size, c0, rows, row_bytes, src_line, dst_row, dst_column;
  bool by_columns;

  void run(std::uint8_t* to, const std::uint8_t* from) const {
    const std::uint64_t whole = row_bytes / c0;
    for (std::uint64_t row = 0; row < rows; ++row, to += dst_row) {
      if (row_bytes % c0 != 0) std::memset(to + whole * dst_column, 0, c0);
      if (by_columns) {
        for (std::uint64_t at = 0; at < row_bytes; at += size)
          std::memcpy(to + at / c0 * dst_column + at % c0, from + at / size * src_line + row * size, size);
        continue;
      }
      const std::uint8_t* const line = from + row * src_line;
      for (std::uint64_t column = 0; column < whole; ++column) {
        c0 == kBlockBytes ? std::memcpy(to + column * dst_column, line + column * c0, kBlockBytes)
                          : std::memcpy(to + column * dst_column, line + column * c0, c0);
      }
      if (row_bytes % c0 != 0) std::memcpy(to + whole * dst_column, line + whole * c0, row_bytes % c0);
    }
  }
};

template <class Source>
void convert(const Definition& definition, UbRef dst, Source src, DType type, const NdToNz& shape,
             bool small_c0) {
  require_in({"DataCopy", "dst", Mode::write}, dst, {Space::l1});
  check(shape);
  if (shape.ndNum == 0 || shape.nValue == 0 || shape.dValue == 0) return;
  const std::uint64_t size = size_of(type);
  const std::uint64_t c0 = small_c0 && shape.dValue <= 4 ? 4 * size : kBlockBytes;
  const Conversion each{size,
                        c0,
                        shape.nValue,
                        shape.dValue * size,
                        shape.srcDValue * size,
                        c0 == kBlockBytes ? shape.dstNzNStride * c0 : c0,
                        shape.dstNzC0Stride * c0,
                        &definition == &kDnToNz};
  const std::uint64_t src_matrix = shape.srcNdMatrixStride * size;
  const std::uint64_t dst_matrix = shape.dstNzMatrixStride * size;
  const std::uint64_t columns = ceil_div(each.row_bytes, c0);
  auto copy = make(definition, type);
  const Region read =
      each.by_columns ? Region{0, each.rows * size, shape.dValue} : Region{0, each.row_bytes, each.rows};
  copy->uses(Mode::read, "src", src, {0, read.bytes, read.rows, each.src_line, shape.ndNum, src_matrix}, 1);
  const Axis axes[] = {{each.rows, each.dst_row}, {columns, each.dst_column}, {shape.ndNum, dst_matrix}};
  Lattice(c0, axes).for_each_region(
      [&](const Region& region) { copy->uses(Mode::write, "dst", dst, region); });
  if (&definition == &kFromUb) copy->takes(as_double(copy->local_bytes()) / 2 / cube_spec().link_rate);
  issue(copy, [=, count = shape.ndNum](Memory& memory) {
    for (std::uint64_t i = 0; i < count; ++i)
      each.run(bytes_of(memory, dst) + i * dst_matrix, bytes_of(memory, src) + i * src_matrix);
  });
}

}  // namespace

void require_partner(const char* api, bool second) {
  const CoreMix mix = issuer().state.mix;
  if (mix.is_mixed() && (!second || mix.vectors == 2)) return;
  stop(Kind::unsupported,
       fmt::format("{} needs {}, and this kernel starts none", api,
                   mix.cubes == 0 ? "a cube core"
                   : second       ? "a second vector core"
                                  : "a vector core"),
       "declare the kernel __mix__(1, 2)");
}

void copy(UbRef dst, GmRef src, DType type, const Nest& nest) {
  require_in({"DataCopy", "dst", Mode::write}, dst, {Space::l1});
  issue_load(kLoad, type, dst, src, nest, 1);
}

void copy_padded(UbRef dst, GmRef src, DType type, const Nest& nest, const Fill& fill) {
  require_in({"DataCopyPad", "dst", Mode::write}, dst, {Space::l1});
  issue_load(kPaddedLoad, type, dst, src, nest, 1, fill);
}

void copy(GmRef dst, UbRef src, DType type, const Nest& nest) {
  issue_store(kStore, type, dst, src, nest, 1);
}

void copy(UbRef dst, UbRef src, DType type, const Nest& nest) {
  Nest whole = nest;
  switch (dst.space()) {
    case Space::bias_table: return copy_runs(kToBiasTable, type, dst, src, nest, cube_spec().table_rate, 64);
    case Space::fixpipe_buffer:
      whole.bytes = round_up(nest.bytes, kFixpipeBlockBytes);
      return copy_runs(kToFixpipe, type, dst, src, whole, cube_spec().table_rate, kFixpipeBlockBytes);
    case Space::ub:
    case Space::second_ub:
      require_partner("a copy from L1 to UB", dst.space() == Space::second_ub);
      return copy_runs(kToUb, type, dst, src, nest, cube_spec().link_rate);
    default:
      require_in({"DataCopy", "src", Mode::read}, src, {Space::ub});
      require_partner("a copy from UB to L1", false);
      return copy_runs(kFromUb, type, dst, src, nest, cube_spec().link_rate);
  }
}

void copy(UbRef dst, DType dst_type, UbRef src, DType src_type, const Bursts& bursts) {
  const bool to_bias = dst.space() == Space::bias_table;
  if (dst_type != src_type && !(to_bias && dst_type == DType::f32 && size_of(src_type) == 2)) {
    stop(Kind::unsupported,
         fmt::format("DataCopy cannot turn {} into {} on the way from {} to {}", name(src_type),
                     name(dst_type), name(src.space()), name(dst.space())));
  }
  const std::uint64_t block = hardware().table_block_bytes;
  const std::uint64_t unit = to_bias                                ? block
                             : dst.space() == Space::fixpipe_buffer ? kFixpipeBlockBytes
                                                                    : kBlockBytes;
  const std::uint64_t bytes = bursts.length * unit;
  const std::uint64_t written = to_bias && size_of(src_type) == 2 ? 2 * bytes : bytes;
  copy(dst, src, src_type,
       {bytes, {Loop{bursts.count, bytes + bursts.src_gap * kBlockBytes, written + bursts.dst_gap * unit}}});
}

void copy_to_ub(UbRef dst, UbRef src, DType type, const Bursts& bursts, int sub_block) {
  require_in({kToUb.api, "dst", Mode::write}, dst, {Space::ub});
  require_range(kToUb.api, "subBlockId", sub_block, 0, 1);
  copy(sub_block == 0 ? dst : dst.in(Space::second_ub), type, src, type, bursts);
}

void to_nz(UbRef dst, GmRef src, DType type, const NdToNz& shape, bool by_columns, bool small_c0) {
  if (small_c0) require(&Capabilities::small_c0, "DataCopy", kNoSuchCopy, "enableSmallC0");
  convert(by_columns ? kDnToNz : kNdToNz, dst, src, type, shape, small_c0);
}

void to_nz(UbRef dst, UbRef src, DType type, const NdToNz& shape) {
  require_partner("a copy from UB to L1", false);
  convert(kFromUb, dst, src, type, shape, false);
}

void fill(UbRef dst, DType type, std::uint32_t repeats, std::uint32_t blocks, std::uint32_t gap,
          std::uint64_t value) {
  require_in({"Fill", "dst", Mode::write}, dst, {Space::l1, Space::l0a, Space::l0b});
  const bool in_l1 = dst.space() == Space::l1;
  const std::uint64_t unit = in_l1 ? kBlockBytes : kFractalBytes;
  const Region region{0, blocks * unit, repeats, (blocks + gap) * unit};
  if (region.empty()) return;
  auto instruction = make(in_l1 ? kFillL1 : kFillL0, type);
  instruction->uses(Mode::write, "dst", dst, region, unit);
  instruction->takes(as_double(region.bytes * repeats) / cube_spec().l0a_rate);
  issue(instruction, [=](Memory& memory) {
    region.for_each_run([&](Range run) {
      fill_elements(memory.at(dst.offset) + run.begin, run.size(), &value, size_of(type));
    });
  });
}

}  // namespace ascsim::isa::cube
