// Where the rewriter could not follow a pointer, its buffer is inferred: from the buffers whose address the
// kernel has taken, and from how the addresses of one access move from trip to trip.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "models/support/region.h"

namespace ascsim::check {

/// The buffers that a block has made pointers into.
class Targets {
 public:
  struct Target {
    Range bytes;
    std::uint64_t taken = 0;  // when, as `now` counts
  };

  void take(Range buffer);
  /// A pointer made from a number may point between the buffers too.
  void allow_anywhere() { anywhere_ = true; }

  bool empty() const { return all_.empty(); }
  bool anywhere() const { return anywhere_; }
  std::uint64_t now() const { return now_; }
  /// Equal for equal sets of buffers.
  std::uint64_t digest() const { return digest_ + (anywhere_ ? 1 : 0); }

  /// Where several hold the bytes, the one that reaches furthest.
  const Target* holding(Range bytes) const;
  /// The one that ends or begins nearest to an offset that is in none.
  Range nearest(std::uint64_t offset) const;

 private:
  std::vector<Target> all_;
  std::uint64_t now_ = 0;
  std::uint64_t digest_ = 0;
  bool anywhere_ = false;
};

/// The addresses of one access in the source.
class PointerWalk {
 public:
  enum class Verdict : std::uint8_t {
    inside,
    strayed,  // to bytes that no pointer leads to
    ran_on,   // into another buffer, by the stride that it had in its own
    jumped,   // to a place in another buffer that does not match its place in its own
  };

  /// `level` tells apart the loops that move the address. Unless the verdict is `inside`, `home` stays.
  Verdict step(const Targets& targets, std::uint64_t offset, std::uint64_t level);
  /// Accepts that the last step followed another pointer.
  void move_home(const Targets& targets);

  /// Its buffer; empty if that is unknown.
  Range home() const { return home_; }
  std::int64_t last_stride() const { return stride_; }

 private:
  struct Move {
    std::uint64_t level = 0;
    std::int64_t stride = 0;

    bool operator==(const Move&) const = default;
  };

  Verdict start(const Targets& targets);
  Verdict leave(const Targets& targets, Move move, std::uint64_t since);

  Range home_;
  Range last_home_;
  std::uint64_t offset_ = 0;
  std::int64_t stride_ = 0;
  std::uint64_t first_place_ = 0;  // counted from the start of its first buffer
  std::uint64_t time_ = 0;
  std::array<Move, 4> moves_{};  // the latest within a buffer
  std::uint8_t move_count_ = 0;
  Move hop_;  // the one that led from `last_home_`
  Verdict outside_ = Verdict::inside;
};

}  // namespace ascsim::check
