#include "models/isa/movement/transfer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "models/isa/fault.h"
#include "models/isa/scalar.h"
#include "models/isa/vector/enforce.h"

namespace ascsim::isa {
namespace {

const Constraint& kWrittenOnce = constrain({.calls = "DataCopy, DataCopyPad",
                                            .rule = "Strides and loops write no byte twice",
                                            .kind = Kind::overlap});
const Constraint& kAtomicElements =
    constrain({.calls = "DataCopy, DataCopyPad",
               .rule = "In an atomic mode, each run is whole elements of the atomic type"});
const Constraint& kLocalOverlap =
    constrain({.calls = "DataCopy within UB",
               .rule = "dst and src are the same bytes with the same gaps, or share none",
               .kind = Kind::overlap});
const Constraint& kLocalShift = constrain({.calls = "DataCopy within UB",
                                           .rule = "dst does not overlap src even where it trails by 256 "
                                                   "bytes or more, which element-wise calls may do",
                                           .kind = Kind::overlap,
                                           .breach = Breach::warning});

}  // namespace

Lattice::Lattice(std::uint64_t bytes, std::span<const Axis> axes) : bytes_(bytes) {
  std::array<Axis, 5> sorted;
  std::size_t loops = 0;
  for (const Axis& axis : axes) {
    if (axis.count == 1) continue;
    std::size_t at = loops++;
    for (; at > 0 && sorted[at - 1].stride > axis.stride; --at) sorted[at] = sorted[at - 1];
    sorted[at] = axis;
  }
  for (const Axis& axis : std::span(sorted).first(loops)) {
    if (rank_ == 0 && axis.stride <= bytes_) {
      folded_overlap_ |= axis.stride < bytes_;
      bytes_ += (axis.count - 1) * axis.stride;
    } else if (rank_ > 0 && axis.stride == axes_[rank_ - 1].count * axes_[rank_ - 1].stride) {
      axes_[rank_ - 1].count *= axis.count;
    } else {
      axes_[rank_++] = axis;
    }
  }
}

bool Lattice::repeats_a_byte() const {
  if (folded_overlap_) return true;
  std::uint64_t extent = bytes_;
  std::uint64_t total = bytes_;
  bool interleaved = false;
  for (const Axis& axis : std::span(axes_).first(rank_)) {
    interleaved |= axis.stride < extent;
    extent += (axis.count - 1) * axis.stride;
    total *= axis.count;
  }
  if (!interleaved) return false;
  if (total > extent) return true;
  std::vector<std::uint64_t> starts;
  unroll(0, 0, [&](std::uint64_t offset) { starts.push_back(offset); });
  std::sort(starts.begin(), starts.end());
  return std::adjacent_find(starts.begin(), starts.end(), [this](std::uint64_t a, std::uint64_t b) {
           return b - a < bytes_;
         }) != starts.end();
}

void Transfer::report_repeated_write() const {
  breach(kWrittenOnce,
         fmt::format("{}: the strides make it write some bytes of dst twice, in no defined order",
                     definition().api),
         "make each destination stride at least as long as the data that it steps over");
}

void fill_elements(std::uint8_t* to, std::uint64_t bytes, const void* element, std::uint32_t size) {
  std::uint8_t block[kBlockBytes];
  for (std::uint32_t i = 0; i < kBlockBytes; ++i)
    block[i] = static_cast<const std::uint8_t*>(element)[i & (size - 1)];
  for (; bytes >= kBlockBytes; bytes -= kBlockBytes, to += kBlockBytes) std::memcpy(to, block, kBlockBytes);
  std::memcpy(to, block, bytes);
}

namespace {

Lattice side(const Nest& nest, std::uint64_t Loop::*stride) {
  const auto& [a, b, c] = nest.loops;
  const Axis axes[] = {{a.count, a.*stride}, {b.count, b.*stride}, {c.count, c.*stride}};
  return {nest.bytes, axes};
}

/// Calls `visit(dst offset, src offset, is it the last run of the innermost loop)`.
template <class Visit>
void for_each_run(const Nest& nest, Visit&& visit) {
  const auto& [inner, middle, outer] = nest.loops;
  for (std::uint64_t k = 0; k < outer.count; ++k) {
    for (std::uint64_t j = 0; j < middle.count; ++j) {
      std::uint64_t dst = k * outer.dst_stride + j * middle.dst_stride;
      std::uint64_t src = k * outer.src_stride + j * middle.src_stride;
      for (std::uint64_t left = inner.count; left > 0;
           --left, dst += inner.dst_stride, src += inner.src_stride) {
        visit(dst, src, left == 1);
      }
    }
  }
}

lanes::Call copy_call(void* to, const void* from, std::uint64_t bytes) {
  const lanes::Kernel copy = [](void* dst, const void* src, const void* /*b*/, const void* /*c*/,
                                std::size_t count, lanes::Flags /*flags*/) { std::memcpy(dst, src, count); };
  return {.kernel = copy, .dst = to, .sources = {from}, .lanes = static_cast<std::uint32_t>(bytes)};
}

class Load final : public Transfer {
 public:
  Load(const Definition& definition, DType type, UbRef dst, GmRef src, const Nest& nest,
       std::uint32_t gm_alignment, const Fill& fill)
      : Transfer(definition, type),
        dst_(dst.offset),
        src_(static_cast<const std::uint8_t*>(src.address)),
        nest_(nest),
        fill_(fill) {
    if (nest.runs() == 1) {
      access(Mode::write, "dst", dst, {.bytes = nest.bytes + fill.left + fill.right});
      access(Mode::read, "src", src, {.bytes = nest.bytes}, gm_alignment);
    } else {
      Nest written = nest;
      if (fill.last_run_only) {
        written.bytes *= written.loops[0].count;
        written.loops[0].count = 1;
      }
      written.bytes += fill.left + fill.right;
      declare(Mode::write, "dst", dst, side(written, &Loop::dst_stride), kBlockBytes);
      declare(Mode::read, "src", src, side(nest, &Loop::src_stride), gm_alignment);
    }
    work_.bursts = nest.runs();
    work_.bypass_l2 = src.bypass_l2;
    writes_undefined_ = fill.with == Fill::With::undefined;
  }

  void execute(Memory& memory) const override {
    for_each_run(nest_, [&](std::uint64_t dst, std::uint64_t src, bool last) {
      std::uint8_t* data = memory.at(dst_) + dst + fill_.left;
      std::memcpy(data, src_ + src, nest_.bytes);
      if (fill_.left != 0) pad(memory, data - fill_.left, fill_.left, data);
      if (fill_.right != 0 && (last || !fill_.last_run_only))
        pad(memory, data + nest_.bytes, fill_.right, data);
    });
  }

  lanes::Call as_call(std::uint8_t* ub) const override {
    if (nest_.runs() != 1 || fill_.left != 0 || fill_.right != 0 || uses_cube_memory()) return {};
    return copy_call(ub + dst_, src_, nest_.bytes);
  }

 private:
  void pad(const Memory& memory, std::uint8_t* to, std::uint32_t bytes, const std::uint8_t* data) const {
    switch (fill_.with) {
      case Fill::With::value: return fill_elements(to, bytes, &fill_.value, size_of(type()));
      case Fill::With::first_element: return fill_elements(to, bytes, data, size_of(type()));
      case Fill::With::undefined: return fill_elements(to, bytes, &memory.undefined_byte, 1);
    }
  }

  std::uint32_t dst_;
  const std::uint8_t* src_;
  Nest nest_;
  Fill fill_;
};

class Store final : public Transfer {
 public:
  Store(const Definition& definition, DType type, GmRef dst, UbRef src, const Nest& nest,
        std::uint32_t gm_alignment)
      : Transfer(definition, type),
        dst_(static_cast<std::uint8_t*>(dst.address)),
        src_(src.offset),
        atomic_op_(core().atomic_op),
        atomic_type_(core().atomic_type),
        nest_(nest) {
    const bool atomic = atomic_op_ != AtomicOp::none;
    if (atomic && nest.bytes % size_of(atomic_type_) != 0) {
      breach(kAtomicElements,
             fmt::format(
                 "{}: atomic mode is on for {}, but a run of {} bytes is not whole elements of that type",
                 definition.api, name(atomic_type_), nest.bytes),
             "call DisableDmaAtomic() after the last atomic copy");
    }
    const Mode mode = atomic ? Mode::atomic : Mode::write;
    if (nest.runs() == 1) {
      access(Mode::read, "src", src, {.bytes = nest.bytes});
      access(mode, "dst", dst, {.bytes = nest.bytes}, gm_alignment);
    } else {
      declare(Mode::read, "src", src, side(nest, &Loop::src_stride), kBlockBytes);
      declare(mode, "dst", dst, side(nest, &Loop::dst_stride), gm_alignment);
    }
    work_.bursts = nest.runs();
    work_.bypass_l2 = dst.bypass_l2;
  }

  void execute(Memory& memory) const override {
    if (memory.rehearsal) return;
    for_each_run(nest_, [&](std::uint64_t dst, std::uint64_t src, bool /*last*/) {
      if (atomic_op_ == AtomicOp::none) {
        std::memcpy(dst_ + dst, memory.at(src_) + src, nest_.bytes);
      } else {
        apply_atomic(atomic_op_, atomic_type_, dst_ + dst, memory.at(src_) + src, nest_.bytes);
      }
    });
  }

  lanes::Call as_call(std::uint8_t* ub) const override {
    if (nest_.runs() != 1 || atomic_op_ != AtomicOp::none || uses_cube_memory()) return {};
    return copy_call(dst_, ub + src_, nest_.bytes);
  }

 private:
  std::uint8_t* dst_;
  std::uint32_t src_;
  AtomicOp atomic_op_;
  DType atomic_type_;
  Nest nest_;
};

class LocalCopy final : public Transfer {
 public:
  LocalCopy(const Definition& definition, DType type, UbRef dst, UbRef src, const Nest& nest)
      : Transfer(definition, type), dst_(dst.offset), src_(src.offset), nest_(nest) {
    declare(Mode::read, "src", src, side(nest, &Loop::src_stride), kBlockBytes);
    declare(Mode::write, "dst", dst, side(nest, &Loop::dst_stride), kBlockBytes);
    const Loop& runs = nest.loops[0];
    const bool same_gaps = runs.count == 1 || runs.dst_stride == runs.src_stride;
    if (dst_ != src_ || !same_gaps) {
      const bool trails = dst_ + kVectorBytes <= src_ && (same_gaps || runs.dst_stride < runs.src_stride);
      enforce::apart(trails ? kLocalShift : kLocalOverlap, *this, "dst", "src");
    }
    work_.repeats = nest.runs() * ceil_div(nest.bytes, kVectorBytes);
    work_.add({.offset = src_, .mode = Mode::read});
    work_.add({.offset = dst_, .mode = Mode::write});
  }

  void execute(Memory& memory) const override {
    for_each_run(nest_, [&](std::uint64_t dst, std::uint64_t src, bool /*last*/) {
      std::memmove(memory.ub + dst_ + dst, memory.ub + src_ + src, nest_.bytes);
    });
  }

 private:
  std::uint32_t dst_;
  std::uint32_t src_;
  Nest nest_;
};

}  // namespace

void issue_load(const Definition& definition, DType type, UbRef dst, GmRef src, const Nest& nest,
                std::uint32_t gm_alignment, const Fill& fill) {
  if (!nest.empty()) issue(std::make_unique<Load>(definition, type, dst, src, nest, gm_alignment, fill));
}

void issue_store(const Definition& definition, DType type, GmRef dst, UbRef src, const Nest& nest,
                 std::uint32_t gm_alignment) {
  if (!nest.empty()) issue(std::make_unique<Store>(definition, type, dst, src, nest, gm_alignment));
}

void issue_local_copy(const Definition& definition, DType type, UbRef dst, UbRef src, const Nest& nest) {
  if (!nest.empty()) issue(std::make_unique<LocalCopy>(definition, type, dst, src, nest));
}

}  // namespace ascsim::isa
