// The frame of a high-level call: the checks of its tensors, and its scratch space.
#pragma once

#include <functional>
#include <span>

#include "ascsim/api/typed.h"
#include "models/isa/definition.h"
#include "sim/library/compose/compose.h"

namespace ascsim::compose {

/// Far beyond UB, and small enough that products of two do not wrap round.
inline constexpr std::uint64_t kMostElements = 1 << 24;

/// Constraints that all high-level calls share.
extern const Constraint& kNotShifted;
extern const Constraint& kEnoughScratch;

/// Enters a high-level call among the definitions.
const isa::Definition& composed(const char* api, const char* summary, TypeSet on_2201, TypeSet on_3510);

/// The user's tensors. They are checked once, under the user's names, so that no step reports them again.
class Tensors : public Rules {
 public:
  using Rules::Rules;

  /// These check bounds and alignment, and return the tensor ready for use.
  Tile input(const char* name, const Tile& tile) { return declare(name, Mode::read, tile); }
  Tile output(const char* name, const Tile& tile) { return declare(name, Mode::write, tile); }
  /// A `pitch` of 0 means a vector. An operand that is no tensor gives a tile without a type.
  Tile input(const char* name, api::Typed tensor, std::uint64_t columns, std::uint64_t rows = 1,
             std::uint64_t pitch = 0);
  Tile output(const char* name, api::Typed tensor, std::uint64_t columns, std::uint64_t rows = 1,
              std::uint64_t pitch = 0);
  /// Lets the vectors that are declared from here on start anywhere.
  void allow_unaligned() { aligned_ = false; }

  /// Breaks `rule` if the two share a byte; with `may_coincide`, unless they start at the same place.
  void forbid_overlap(const Constraint& rule, const char* name, const Tile& tile, const char* other_name,
                      const Tile& other, bool may_coincide = false) const;
  /// Breaks `rule` if an output so far overlaps an input. `in_place` may be the very place of `source`.
  void keep_apart(const Constraint& rule, const Tile& in_place = {}, const Tile& source = {}) const;

 protected:
  struct Declared {
    const char* name = nullptr;
    Mode mode = Mode::read;
    Tile tile;
    Tile from_block;  // widened back to the start of its block
  };

  std::span<const Declared> declared() const { return {declared_, count_}; }

 private:
  Tile declare(const char* name, Mode mode, Tile tile);
  Tile declare(const char* name, Mode mode, api::Typed tensor, const Tile& tile);

  bool aligned_ = true;
  Declared declared_[16];
  std::size_t count_ = 0;
};

/// Lays out scratch space, piece after piece. One that starts nowhere only measures.
struct Arena {
  isa::UbRef start{};
  std::uint64_t used = 0;

  /// Rows are padded to whole blocks.
  Tile take(DType type, std::uint64_t columns, std::uint64_t rows = 1);
};

/// Work of `total` items, done in passes of a multiple of `granule`. `carve` takes the scratch space for a
/// pass of so many items. The kernel and the host's size functions share it, so they cannot disagree.
struct Passes {
  std::uint64_t total = 1, granule = 1;
  std::function<void(Arena&, std::uint64_t)> carve;

  std::uint64_t bytes(std::uint64_t items) const;
  /// Neither is less than a block, so that a buffer of either size can be allocated.
  void sizes(std::uint32_t& most, std::uint32_t& least) const;
};

/// The scope of one high-level call. Declare its tensors before taking scratch space.
class Call : public Tensors {
 public:
  /// For a call that only moves elements: it leaves the mask registers alone, and works in no other room.
  struct OnlyIn {
    api::LocalView room;
  };

  /// With a null `scratch` it works in the UB that has not been handed out.
  Call(const char* api, const api::LocalView* scratch);
  /// Also stops the run unless the architecture has the call for `type`.
  Call(const isa::Definition& definition, DType type, const api::LocalView* scratch);
  Call(const char* api, const OnlyIn& scratch);
  ~Call();
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  /// For a call whose page forbids any overlap with `sharedTmpBuffer`, even with bytes that it leaves unused.
  void keep_scratch_apart() const;

  /// Returns the bytes of scratch space, and stops the run if they are fewer than `least`. A core with vector
  /// registers keeps temporaries there, so that programs may give it none: the UB that is reserved for the
  /// library then stands in when it is larger.
  std::uint64_t reserve(std::uint64_t least);
  /// Reserves `fixed + items * each` bytes for as many items as fit, and returns that number: `total`, or a
  /// multiple of `granule`.
  std::uint64_t fit(std::uint64_t total, std::uint64_t each, std::uint64_t granule = 1,
                    std::uint64_t fixed = 0);
  /// Carves the largest pass that fits, and returns its number of items.
  std::uint64_t plan(const Passes& passes);

  /// One piece. A single row is a vector.
  Tile take(DType type, std::uint64_t columns, std::uint64_t rows = 1);
  /// Room for the result of `compare` on `count` elements.
  Tile take_bits(std::uint64_t count) { return take(DType::u8, ceil_div(count, 8)); }

  /// Gives back, at the end of its scope, what was taken in it.
  class Frame {
   public:
    explicit Frame(Call& call) : arena_(call.arena_), used_(arena_.used) {}
    ~Frame() { arena_.used = used_; }
    Frame(const Frame&) = delete;
    Frame& operator=(const Frame&) = delete;

   private:
    Arena& arena_;
    std::uint64_t used_;
  };

 private:
  /// Checks the `bytes` that `arena_` will hand out next. Those after the first `in_use` are padding.
  void claim(std::uint64_t bytes, std::uint64_t in_use);

  isa::LibraryCall scope_;
  api::LocalView room_;
  Arena arena_;
  bool given_ = true;
  bool only_moves_ = false;
  bool has_taken_ = false;
};

}  // namespace ascsim::compose
