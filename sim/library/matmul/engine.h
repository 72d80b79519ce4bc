// The work of Matmul objects on the cube core: one block of a result at a time, in basic instructions.
#pragma once

#include <map>

#include "sim/library/matmul/arena.h"
#include "sim/library/matmul/operand.h"

namespace ascsim::api::matmul {

/// A part of the result, and the part of k that is summed for it.
struct Block {
  Range m, n, k;
};

/// One problem, as the engine gets it.
struct Pass {
  MatmulProblem problem;
  std::uint64_t number = 0;      // what is in L1 and L0 serves only this pass
  const void* owner = nullptr;   // of the sums
  std::uint32_t tscm_bytes = 0;  // at the top of L1
};

/// Where a block goes, in elements: its first row and column, in a matrix of these extents.
struct Target {
  MatmulTensor place;
  std::uint64_t row = 0, column = 0, rows = 0, columns = 0;
  std::uint8_t atomic = 0;
  std::uint8_t halves = 0;
};

/// Use it through `block_local`, inside a `LibraryCall`.
class Engine {
 public:
  /// False if other objects hold so much of L0C that `compute` would overwrite their sums.
  bool has_room(const Pass& pass, const Block& block) const;
  /// With `adds`, onto the owner's last sums. `own_sums` is a place in L0C that the kernel has chosen, or
  /// none.
  void compute(const Pass& pass, const Block& block, bool adds, const MatmulTensor& own_sums = {});
  /// Stores a part of the block that its owner computed last.
  void store(const Pass& pass, const Block& part, const Target& target);
  void end(const void* owner);

 private:
  /// How one operand is cut for L1.
  struct Cut {
    std::uint64_t outer = 0, k = 0, slots = 0, bytes = 0, begin = 0;
  };
  struct Stream {
    std::uint64_t turn = 0, l0_turn = 0;
    Arena::Key in_use{};
  };
  struct Sums {
    Block block;
    isa::UbRef place;
    std::uint64_t rows = 0;
    Arena::Key key{};
  };

  static std::array<Cut, 2> cut(const Pass& pass, const std::array<Operand, 2>& operands,
                                std::uint64_t base_k);
  std::optional<Range> room_for_sums(const Pass& pass, const Block& block) const;
  /// Returns its place in L0, and the key that it has there.
  std::pair<isa::UbRef, Arena::Key> bring(const Pass& pass, const Operand& operand, std::size_t side,
                                          const Cut& cut, const Window& part, std::uint64_t base_k);
  /// For a bias or quantisation words. Returns where `reader` finds them in L1.
  isa::UbRef bring_row(const Pass& pass, const MatmulTensor& row, Range bytes, Pipe reader);
  isa::UbRef bring_bias(const Pass& pass, Range columns, std::uint64_t padded);

  Arena l1_{Pipe::mte2};
  std::array<Arena, 2> l0_{Arena(Pipe::mte1), Arena(Pipe::mte1)};
  Arena bias_table_{Pipe::mte1};
  Arena l0c_{Pipe::m};
  std::array<Stream, 2> streams_;
  std::uint64_t sums_turn_ = 0, row_turn_ = 0;
  std::map<const void*, Sums> sums_;  // by owner
};

}  // namespace ascsim::api::matmul
