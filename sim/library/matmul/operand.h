// A or B of one problem: how it lies in memory, and how parts of it get to L1 and on to L0.
#pragma once

#include "ascsim/api/matmul/object.h"
#include "models/support/region.h"

namespace ascsim::api::matmul {

/// Elements along m or n, and along k.
struct Window {
  Range outer;
  Range k;
};

class Operand {
 public:
  /// The elements along k that a pair of MX scales is for.
  static constexpr std::uint64_t kScaleDepth = 64;

  Operand(const MatmulProblem& problem, bool is_b);

  bool is_in_l1() const { return matrix_.is_local; }
  /// What `outer` is rounded up to in L0.
  std::uint64_t outer_unit() const;
  std::uint64_t k_unit() const;
  /// Whether k runs along the rows of the fractals, so that L0 gets them as they are.
  bool is_k_inner() const { return k_inner_; }
  bool has_callback() const { return callback_ != nullptr; }

  /// For a window of these extents, with its scales or indices.
  std::uint64_t l1_bytes(std::uint64_t outer, std::uint64_t k) const;
  /// And without them, as in L0.
  std::uint64_t matrix_bytes(std::uint64_t outer, std::uint64_t k) const;

  /// On MTE2. `base` is the size of a block, by which a callback counts.
  void fetch(isa::UbRef l1, const Window& chunk, std::uint64_t base_outer, std::uint64_t base_k) const;
  /// On MTE1: a part of the chunk that was fetched to `l1`.
  void load(isa::UbRef l0, isa::UbRef l1, const Window& chunk, const Window& part) const;

 private:
  std::uint64_t bytes(std::uint64_t elements) const { return elements * bits_of(type_) / 8; }
  /// As it is stored, with half of k for a sparse B.
  Range stored_k(Range k) const;
  std::uint64_t rows_in_l1(std::uint64_t outer, std::uint64_t k) const;
  void fetch_scales(isa::UbRef l1, const Window& chunk) const;

  const MatmulProblem& problem_;
  const MatmulTraits::Matrix& kind_;
  const MatmulTensor& matrix_;
  const MatmulTensor& scales_;
  AscendC::MatmulCopyIn callback_;
  DType type_;
  bool is_b_, is_sparse_, k_inner_;
  std::uint64_t c0_, whole_outer_, whole_k_, single_outer_;
};

}  // namespace ascsim::api::matmul
