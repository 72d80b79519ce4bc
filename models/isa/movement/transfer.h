// What every copy comes down to: one run of bytes, repeated by a nest of loops.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "models/isa/hardware.h"
#include "models/isa/instruction.h"
#include "models/isa/movement/data_copy.h"

namespace ascsim::isa {

/// One loop, as one side of a copy sees it.
struct Axis {
  std::uint64_t count = 1;
  std::uint64_t stride = 0;
};

/// The bytes that one side of a copy touches, in a form with as few loops as possible.
class Lattice {
 public:
  Lattice(std::uint64_t bytes, std::span<const Axis> axes);

  bool repeats_a_byte() const;

  /// Covers the bytes exactly. Loops beyond a region's two are unrolled.
  template <class Visit>
  void for_each_region(Visit&& visit) const {
    unroll(2, 0, [&](std::uint64_t offset) {
      visit(Region{offset, bytes_, axes_[0].count, axes_[0].stride, axes_[1].count, axes_[1].stride});
    });
  }

 private:
  template <class Visit>
  void unroll(std::size_t axis, std::uint64_t offset, const Visit& visit) const {
    if (axis >= rank_) return visit(offset);
    for (std::uint64_t i = 0; i < axes_[axis].count; ++i)
      unroll(axis + 1, offset + i * axes_[axis].stride, visit);
  }

  std::uint64_t bytes_;
  std::array<Axis, 5> axes_{};
  std::size_t rank_ = 0;
  bool folded_overlap_ = false;
};

class Transfer : public Instruction {
 public:
  using Instruction::Instruction;

 protected:
  /// Checks the alignment of `place` alone, since the parts of a lattice may start anywhere.
  template <class Place>
  void declare(Mode mode, const char* operand, Place place, const Lattice& lattice, std::uint32_t alignment) {
    lattice.for_each_region([&](const Region& region) {
      access(mode, operand, place, region, alignment);
      alignment = 1;
    });
    if (mode == Mode::write && lattice.repeats_a_byte()) report_repeated_write();
  }

 private:
  void report_repeated_write() const;
};

struct Nest {
  std::uint64_t bytes = 0;
  std::array<Loop, 3> loops{};  // innermost first

  std::uint64_t runs() const { return loops[0].count * loops[1].count * loops[2].count; }
  bool empty() const { return bytes == 0 || runs() == 0; }
};

/// What a load writes around each run.
struct Fill {
  enum class With : std::uint8_t { value, first_element, undefined };

  std::uint32_t left = 0;  // in bytes
  std::uint32_t right = 0;
  With with = With::value;
  bool last_run_only = false;  // of the innermost loop
  std::uint64_t value = 0;
};

/// These issue nothing for an empty nest.
void issue_load(const Definition& definition, DType type, UbRef dst, GmRef src, const Nest& nest,
                std::uint32_t gm_alignment, const Fill& fill = {});
void issue_store(const Definition& definition, DType type, GmRef dst, UbRef src, const Nest& nest,
                 std::uint32_t gm_alignment);
void issue_local_copy(const Definition& definition, DType type, UbRef dst, UbRef src, const Nest& nest);

/// Repeats one element of `size` bytes over `bytes` bytes.
void fill_elements(std::uint8_t* to, std::uint64_t bytes, const void* element, std::uint32_t size);

/// Combines `from` into `to`, element by element.
void apply_atomic(AtomicOp op, DType type, std::uint8_t* to, const std::uint8_t* from, std::uint64_t bytes);

/// For a form of a copy that the architecture lacks.
inline constexpr Refusal kNoSuchCopy{.message = "{call} needs {there}, and this run is on {here}"};

}  // namespace ascsim::isa
