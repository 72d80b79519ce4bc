#include "models/isa/rearrange/transpose.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <vector>

#include "models/isa/fault.h"
#include "models/isa/instruction.h"
#include "models/isa/rearrange/elements.h"
#include "models/isa/scalar.h"
#include "models/isa/vector/enforce.h"

namespace ascsim::isa {
namespace {

constexpr TypeSet kMatrixTypes{DType::i16, DType::u16, DType::f16};
constexpr TypeSet kLayoutTypes = kMoved8 | kMatrixTypes | TypeSet{DType::i32, DType::u32, DType::f32};
constexpr std::uint32_t kMatrixSide = 16;
constexpr std::uint32_t kMatrixBytes = kMatrixSide * kBlockBytes;
constexpr std::int64_t kMaxImageAxis = 4095;

const Definition& kTranspose = define({.api = "Transpose",
                                       .mnemonic = "vtranspose",
                                       .summary = "transposes a 16 x 16 matrix",
                                       .cost = CostClass::transpose,
                                       .on_2201 = kMatrixTypes,
                                       .on_3510 = kMatrixTypes});
const Definition& kTransposeImage =
    define({.api = "Transpose",
            .mnemonic = "vtranspose.image",
            .summary = "moves the channel axis of an image to the end, or back",
            .cost = CostClass::transpose,
            .on_2201 = kLayoutTypes,
            .on_3510 = kLayoutTypes | kMovedMinifloats | TypeSet{DType::i4, DType::bf16, DType::c32}});
const Definition& kTransDataTo5HD = define({.api = "TransDataTo5HD",
                                            .mnemonic = "vnchwconv",
                                            .summary = "transposes 16 scattered blocks per repeat",
                                            .cost = CostClass::transpose,
                                            .on_2201 = kLayoutTypes,
                                            .on_3510 = kLayoutTypes | TypeSet{DType::bf16}});
const Definition& kInterleave = define({.api = "Interleave",
                                        .mnemonic = "vintlv",
                                        .summary = "dst0, dst1 = src0[0], src1[0], src0[1], src1[1], ...",
                                        .cost = CostClass::interleave,
                                        .on_3510 = kMoved8To64});
const Definition& kDeInterleave = define({.api = "DeInterleave",
                                          .mnemonic = "vdintlv",
                                          .summary = "dst0 = the even elements, dst1 = the odd ones",
                                          .cost = CostClass::interleave,
                                          .on_3510 = kMoved8To64});

const Constraint& kMatrixApart =
    constrain({.calls = "Transpose",
               .rule = "For a 16 x 16 matrix, dst and src are the same bytes or share none",
               .kind = Kind::overlap});
const Constraint& kShape =
    constrain({.calls = "Transpose",
               .rule = "transposeType is one of three; a matrix has an hSize and wSize of 16; an image has "
                       "at most 4095 channels and 4095 pixels",
               .breach = Breach::stop});
const Constraint& kWholeBlocks = constrain({.calls = "Transpose",
                                            .rule = "One channel of an image is a multiple of 32 bytes",
                                            .kind = Kind::misaligned});
const Constraint& kImageApart = constrain({.calls = "Transpose",
                                           .rule = "For an image, dst, src and sharedTmpBuffer share no byte",
                                           .kind = Kind::overlap});
const Constraint& kListsOverlap =
    constrain({.calls = "TransDataTo5HD",
               .rule = "Within a repeat, the two lists name the same blocks or have none in common, and no "
                       "repeat reads what an earlier one wrote",
               .kind = Kind::overlap});
const Constraint& kListsAligned = constrain({.calls = "TransDataTo5HD",
                                             .rule = "A tensor of addresses starts on a 32-byte boundary",
                                             .kind = Kind::misaligned});
const Constraint& kEvenCount = constrain({.calls = "Interleave, DeInterleave",
                                          .rule = "The count is even and not negative",
                                          .breach = Breach::stop});
const Constraint& kInterleavedApart = constrain({.calls = "Interleave, DeInterleave",
                                                 .rule = "A destination overlaps no other operand",
                                                 .kind = Kind::overlap});

void transpose_matrix(std::uint8_t* to, const std::uint8_t* from, std::uint32_t rows, std::uint32_t columns,
                      std::uint32_t size) {
  for (std::uint32_t row = 0; row < rows; ++row) {
    for (std::uint32_t column = 0; column < columns; ++column, from += size) {
      move_element(to + (column * rows + row) * size, from, size);
    }
  }
}

class MatrixTranspose final : public Instruction {
 public:
  MatrixTranspose(DType type, UbRef dst, UbRef src)
      : Instruction(kTranspose, type), dst_(dst.offset), src_(src.offset) {
    access(Mode::write, "dst", dst, {.bytes = kMatrixBytes});
    access(Mode::read, "src", src, {.bytes = kMatrixBytes});
    if (dst_ != src_) enforce::apart(kMatrixApart, *this, "dst", "src");
    work_.repeats = kMatrixBytes / kVectorBytes;
  }

  void execute(Memory& memory) const override {
    std::uint8_t matrix[kMatrixBytes];
    std::memcpy(matrix, memory.ub + src_, kMatrixBytes);
    transpose_matrix(memory.ub + dst_, matrix, kMatrixSide, kMatrixSide, 2);
  }

 private:
  std::uint32_t dst_, src_;
};

/// On the chip this is a sequence of block transposes through the scratch buffer, whose contents are lost.
class ImageTranspose final : public Instruction {
 public:
  ImageTranspose(DType type, UbRef dst, UbRef src, UbRef scratch, bool channels_last, ImageShape shape)
      : Instruction(kTransposeImage, type), dst_(dst.offset), src_(src.offset), images_(shape.n) {
    const std::uint32_t size = size_of(type);
    const std::uint32_t pixels = shape.h * shape.w;
    enforce::range(kShape, "Transpose", "cSize", shape.c, 0, kMaxImageAxis);
    enforce::range(kShape, "Transpose", "hSize * wSize", pixels, 0, kMaxImageAxis);
    if (pixels * size % kBlockBytes != 0) {
      breach(kWholeBlocks, fmt::format("Transpose: hSize * wSize is {} bytes of {}, not a multiple of 32",
                                       pixels * size, name(type)));
    }
    rows_ = channels_last ? shape.c : pixels;
    columns_ = channels_last ? pixels : shape.c;
    const std::uint64_t bytes = std::uint64_t{images_} * rows_ * columns_ * size;
    const std::uint64_t tile_bytes = (size == 1 ? 2 : 1) * kMatrixBytes;
    const std::uint64_t tiles = channels_last ? shape.c + 2 : shape.c * 2 + 1;
    scratch_ = {scratch.offset, scratch.offset + tiles * tile_bytes};
    access(Mode::write, "dst", dst, {.bytes = bytes});
    access(Mode::read, "src", src, {.bytes = bytes});
    access(Mode::write, "sharedTmpBuffer", scratch, {.bytes = scratch_.size()});
    enforce::apart(kImageApart, *this, "dst", "src");
    enforce::apart(kImageApart, *this, "sharedTmpBuffer", "src");
    enforce::apart(kImageApart, *this, "sharedTmpBuffer", "dst");
    work_.repeats = 2 * ceil_div(bytes, kVectorBytes);  // into the scratch buffer, and out of it
    writes_undefined_ = true;
  }

  void execute(Memory& memory) const override {
    const std::uint32_t size = size_of(type());
    for (std::uint32_t image = 0; image < images_; ++image) {
      const std::uint32_t at = image * rows_ * columns_ * size;
      transpose_matrix(memory.ub + dst_ + at, memory.ub + src_ + at, rows_, columns_, size);
    }
    std::memset(memory.ub + scratch_.begin, memory.undefined_byte, scratch_.size());
  }

 private:
  std::uint32_t dst_, src_, images_, rows_ = 0, columns_ = 0;
  Range scratch_;
};

class BlockTranspose final : public Instruction {
 public:
  BlockTranspose(const BlockTransposeArgs& args, const UbRef* dst, const UbRef* src)
      : Instruction(kTransDataTo5HD, args.type), args_(args) {
    declare(Mode::write, "dstList", dst, args.dst_stride, args.dst_high_half, dst_);
    declare(Mode::read, "srcList", src, args.src_stride, args.src_high_half, src_);
    if (enforce::users_call()) check_overlap();
    work_.repeats = args.repeats * (kTransposedBlocks * moved_bytes() / kVectorBytes);
  }

  void execute(Memory& memory) const override {
    const std::uint32_t size = size_of(type());
    const std::uint32_t bytes = moved_bytes();
    std::uint8_t in[kMatrixBytes];
    std::uint8_t out[kMatrixBytes];
    for (std::uint32_t repeat = 0; repeat < args_.repeats; ++repeat) {
      for (int i = 0; i < kTransposedBlocks; ++i) {
        std::memcpy(in + i * bytes, memory.ub + src_[i] + repeat * args_.src_stride * kBlockBytes, bytes);
      }
      transpose_matrix(out, in, kTransposedBlocks, bytes / size, size);
      for (int i = 0; i < kTransposedBlocks; ++i) {
        std::memcpy(memory.ub + dst_[i] + repeat * args_.dst_stride * kBlockBytes, out + i * bytes, bytes);
      }
    }
  }

 private:
  using Offsets = std::array<std::uint32_t, kTransposedBlocks>;

  std::uint32_t moved_bytes() const { return size_of(type()) == 1 ? kBlockBytes / 2 : kBlockBytes; }

  void declare(Mode mode, const char* operand, const UbRef* list, std::uint32_t stride, bool high_half,
               Offsets& offsets) {
    // A lone repeat starts one stride on: a documented quirk of the instruction.
    const std::uint32_t start =
        (args_.repeats == 1 ? stride * kBlockBytes : 0) + (high_half ? kBlockBytes - moved_bytes() : 0);
    for (int i = 0; i < kTransposedBlocks; ++i) {
      access(mode, operand, list[i], {start, moved_bytes(), args_.repeats, stride * kBlockBytes});
      offsets[i] = list[i].offset + start;
    }
  }

  Range hull(Offsets offsets, std::uint32_t stride) const {
    const auto [least, most] = std::ranges::minmax(offsets);
    return {least, most + std::uint64_t{args_.repeats - 1} * stride * kBlockBytes + moved_bytes()};
  }

  void check_overlap() const {
    const Range all_written = hull(dst_, args_.dst_stride);
    if (!all_written.overlaps(hull(src_, args_.src_stride))) return;
    const auto sorted = [&](Offsets offsets, std::uint32_t shift) {
      for (std::uint32_t& offset : offsets) offset = (offset + shift * kBlockBytes) / moved_bytes();
      std::ranges::sort(offsets);
      return offsets;
    };
    std::vector<bool> written(core().ub_physical_bytes / moved_bytes());
    for (std::uint32_t repeat = 0; repeat < args_.repeats; ++repeat) {
      const Offsets writes = sorted(dst_, repeat * args_.dst_stride);
      const Offsets reads = sorted(src_, repeat * args_.src_stride);
      for (const std::uint32_t unit : reads) {
        if (!written[unit] && (writes == reads || !std::ranges::binary_search(writes, unit))) continue;
        return breach(
            kListsOverlap,
            fmt::format(
                "TransDataTo5HD: repeat {} reads UB {:#x}, which {}", repeat, unit * moved_bytes(),
                written[unit] ? "an earlier repeat writes" : "it also writes, though the lists differ"),
            "write to another buffer");
      }
      for (const std::uint32_t unit : writes) written[unit] = true;
    }
  }

  BlockTransposeArgs args_;
  Offsets dst_{}, src_{};
};

/// Pairs `count` even and odd elements with one sequence that lies in two halves.
class Interleaving final : public Instruction {
 public:
  struct Operand {
    const char* name;
    UbRef place;
  };

  Interleaving(const Definition& definition, DType type, std::array<Operand, 2> dst,
               std::array<Operand, 2> src, std::uint32_t count)
      : Instruction(definition, type), count_(count) {
    const bool merges = &definition == &kInterleave;
    const std::uint64_t bytes = std::uint64_t{count} * size_of(type);
    for (int i = 0; i < 2; ++i) {
      access(Mode::write, dst[i].name, dst[i].place, {.bytes = bytes});
      // The second half of a lone source may start anywhere.
      const bool follows = i == 1 && src[0].name == src[1].name;
      access(Mode::read, src[i].name, src[i].place, {.bytes = bytes}, follows ? 1 : kBlockBytes);
      halves_[i] = (merges ? dst : src)[i].place.offset;
      parities_[i] = (merges ? src : dst)[i].place.offset;
    }
    enforce::apart(kInterleavedApart, *this, dst[0].name, dst[1].name);
    for (const Operand& to : dst) {
      for (const Operand& from : src) enforce::apart(kInterleavedApart, *this, to.name, from.name);
    }
    work_.repeats = 2 * ceil_div(bytes, kVectorBytes);
  }

  void execute(Memory& memory) const override {
    const std::uint32_t size = size_of(type());
    const bool merges = &definition() == &kInterleave;
    for (std::uint32_t i = 0; i < 2 * count_; ++i) {
      std::uint8_t* merged =
          memory.ub + (i < count_ ? halves_[0] + i * size : halves_[1] + (i - count_) * size);
      std::uint8_t* split = memory.ub + parities_[i % 2] + i / 2 * size;
      move_element(merges ? merged : split, merges ? split : merged, size);
    }
  }

 private:
  std::uint32_t count_;
  std::uint32_t halves_[2]{};
  std::uint32_t parities_[2]{};
};

void require_even(const char* api, const char* argument, std::int32_t count) {
  enforce::range(kEvenCount, api, argument, count, 0, INT32_MAX);
  if (count % 2 != 0) {
    breach(kEvenCount, fmt::format("{}: {} is {}, but it must be even", api, argument, count));
  }
}

void issue_interleaving(const Definition& definition, DType type, UbRef dst0, UbRef dst1,
                        std::array<Interleaving::Operand, 2> src, std::int32_t count) {
  require_supported(definition, core().arch, type);
  if (count == 0) return;
  const std::array<Interleaving::Operand, 2> dst{{{"dst0", dst0}, {"dst1", dst1}}};
  issue(std::make_unique<Interleaving>(definition, type, dst, src, count));
}

}  // namespace

void transpose(DType type, UbRef dst, UbRef src) { issue(std::make_unique<MatrixTranspose>(type, dst, src)); }

void transpose(DType type, UbRef dst, UbRef src, UbRef scratch, TransposeKind kind, ImageShape shape) {
  switch (kind) {
    case TransposeKind::none: return;
    case TransposeKind::matrix:
      enforce::range(kShape, "Transpose", "hSize", shape.h, kMatrixSide, kMatrixSide);
      enforce::range(kShape, "Transpose", "wSize", shape.w, kMatrixSide, kMatrixSide);
      return transpose(type, dst, src);
    case TransposeKind::nchw_to_nhwc:
    case TransposeKind::nhwc_to_nchw:
      if (shape.n == 0 || shape.c == 0 || shape.h == 0 || shape.w == 0) return;
      return issue(std::make_unique<ImageTranspose>(type, dst, src, scratch,
                                                    kind == TransposeKind::nchw_to_nhwc, shape));
  }
  breach(kShape,
         fmt::format("Transpose: TransposeParamsExt does not take transposeType {}", static_cast<int>(kind)),
         "use TRANSPOSE_ND2ND_B16, TRANSPOSE_NCHW2NHWC or TRANSPOSE_NHWC2NCHW");
}

void transpose_blocks(const BlockTransposeArgs& args, const UbRef* dst, const UbRef* src) {
  if (args.repeats == 0) return;
  enforce::repeat_count(kTransDataTo5HD.api, "repeatTimes", args.repeats);
  issue(std::make_unique<BlockTranspose>(args, dst, src));
}

void transpose_blocks(const BlockTransposeArgs& args, const std::uint64_t* dst, const std::uint64_t* src) {
  const auto place = [](std::uint64_t address) {
    // On the chip an address in UB is an offset, so kernels also keep them in 32 bits or compute them.
    if (address <= UINT32_MAX) return UbRef::at(static_cast<std::uint32_t>(address));
    return UbRef::at(ub_offset(reinterpret_cast<const void*>(address), "TransDataTo5HD"));
  };
  UbRef to[kTransposedBlocks];
  UbRef from[kTransposedBlocks];
  for (int i = 0; i < kTransposedBlocks; ++i) {
    to[i] = place(dst[i]);
    from[i] = place(src[i]);
  }
  transpose_blocks(args, to, from);
}

void transpose_blocks(const BlockTransposeArgs& args, UbRef dst_list, UbRef src_list) {
  for (const UbRef list : {dst_list, src_list}) {
    if (list.offset % kBlockBytes == 0) continue;
    breach(
        kListsAligned,
        fmt::format("TransDataTo5HD: a tensor of addresses starts at UB {:#x}, which is not a multiple of 32",
                    list.offset));
  }
  // The scalar unit reads the lists, to fill the instruction's address registers.
  std::uint64_t dst[kTransposedBlocks];
  std::uint64_t src[kTransposedBlocks];
  std::memcpy(dst, access_ub(dst_list, sizeof dst, Mode::read), sizeof dst);
  std::memcpy(src, access_ub(src_list, sizeof src, Mode::read), sizeof src);
  transpose_blocks(args, dst, src);
}

void interleave(DType type, UbRef dst0, UbRef dst1, UbRef src0, UbRef src1, std::int32_t count) {
  require_even("Interleave", "count", count);
  issue_interleaving(kInterleave, type, dst0, dst1, {{{"src0", src0}, {"src1", src1}}}, count);
}

void deinterleave(DType type, UbRef dst0, UbRef dst1, UbRef src0, UbRef src1, std::int32_t count) {
  require_even("DeInterleave", "count", count);
  issue_interleaving(kDeInterleave, type, dst0, dst1, {{{"src0", src0}, {"src1", src1}}}, count);
}

void deinterleave(DType type, UbRef dst0, UbRef dst1, UbRef src, std::int32_t count) {
  require_even("DeInterleave", "srcCount", count);
  const char* const operand = "src";
  const UbRef second_half = src + std::uint64_t{size_of(type)} * (count / 2);
  issue_interleaving(kDeInterleave, type, dst0, dst1, {{{operand, src}, {operand, second_half}}}, count / 2);
}

}  // namespace ascsim::isa
