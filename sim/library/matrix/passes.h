// The frame of a high-level call on matrices: its checks, and passes that fit its scratch space.
#pragma once

#include <functional>
#include <vector>

#include "graph/tensor.h"
#include "models/isa/definition.h"
#include "sim/library/matrix/steps.h"

namespace ascsim::matrix {

const isa::Definition& composed(const char* api, const char* summary, TypeSet on_2201, TypeSet on_3510);

/// Hands out scratch space, piece after piece.
class Arena {
 public:
  explicit Arena(isa::UbRef start = {}) : start_(start) {}

  Tile take(DType type, Count columns, Count rows = 1);
  Count used() const { return used_; }

 private:
  isa::UbRef start_;
  Count used_ = 0;
};

/// Work of `total` items, done in passes of a multiple of `granule`. `carve` takes the scratch space for a
/// pass of so many items. The kernel and the host's size functions share it, so they cannot disagree.
struct Passes {
  Count total = 1, granule = 1;
  std::function<void(Arena&, Count)> carve;

  Count bytes(Count items) const;
  /// Neither is less than a block, so that a buffer of either size can be allocated.
  void sizes(std::uint32_t& most, std::uint32_t& least) const;
};

class MatrixCall : public Call {
 public:
  MatrixCall(const isa::Definition& definition, DType type, const api::LocalView* scratch);

  /// A `pitch` of 0 means a vector. An operand that is no tensor gives a tile that is not `present`.
  Tile in(const char* name, Typed tensor, Count columns, Count rows = 1, Count pitch = 0);
  Tile out(const char* name, Typed tensor, Count columns, Count rows = 1, Count pitch = 0);
  /// Lets the vectors that are declared from here on start anywhere.
  void allow_unaligned() { aligned_ = false; }
  /// Breaks `rule` if an output so far overlaps an input. `in_place` may be the very place of `source`.
  void keep_apart(const Constraint& rule, const Tile& in_place = {}, const Tile& source = {}) const;

  /// Carves the largest pass that fits, and returns its number of items.
  Count plan(const Passes& passes);

  /// For the fields of a tiling, which are 0 if the host never filled it in.
  void require_tiling(Count elements, const char* host_function) const;

 private:
  struct Declared {
    const char* name;
    Mode mode;
    Tile tile;
  };

  Tile declare(const char* name, Mode mode, Typed tensor, Tile shape);

  bool aligned_ = true;
  std::vector<Declared> declared_;
};

struct Size {
  Count rows = 1, columns = 0;
};

/// For the host functions: the extents of a shape of the given rank, or of any rank if that is 0.
std::vector<std::uint32_t> extents(const char* api, const ge::Shape& shape, std::size_t rank = 0);
/// All axes but the last as rows.
Size size_of_shape(const char* api, const ge::Shape& shape);
DType dtype_from(const char* api, ge::DataType type);
/// half or float.
DType float_of_size(const char* api, std::uint32_t bytes);

}  // namespace ascsim::matrix
