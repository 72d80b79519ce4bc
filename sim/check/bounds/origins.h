// The buffers that a block's pointers came from, as its rewritten code tells them through ascsim/origins.h.
#pragma once

#include <array>
#include <bit>
#include <boost/container/static_vector.hpp>
#include <optional>
#include <set>
#include <unordered_set>
#include <vector>

#include "ascsim/origins.h"
#include "models/machine/machine.h"
#include "sim/check/bounds/pointer_walk.h"

namespace ascsim::check {

class Origins {
 public:
  using Home = origins::Home;

  /// That an access to come is through a pointer from `home`.
  struct Claim {
    Home home{};
    std::uint32_t offset = 0;
    std::uint32_t bytes = 0;  // of an element; 0 for an operand
    std::uint32_t op = 0;     // in a vector function, the number of the next instruction

    bool holds(std::uint64_t byte) const { return byte - offset < bytes; }
  };

  /// A statement makes its claims first, and then its accesses. Two of its pointers may have the same value,
  /// and then the one that has left its buffer counts.
  class RecentClaims {
   public:
    /// A blank one, to be filled in.
    Claim& add();
    /// For a scalar access.
    Home take(Range bytes, Mode mode);
    Home of_operand(Range bytes) const;
    void drop_operands();

   private:
    boost::container::static_vector<Claim, 8> open_;
    std::array<Claim, 2> read_{};  // `+=` or a swap writes these next
    std::size_t reads_ = 0;
  };

  /// A claim that can be relied on.
  struct Known {
    Range home;
    bool inferred = false;
  };

  /// Null until the running block has taken an address, and without the checker.
  static Origins* running();

  Targets targets;

  /// The running block has made a pointer into `buffer`, or from a number if that is empty.
  void take(Range buffer);
  Home last_taken() const { return last_taken_; }
  Home starting_at(std::uint32_t offset) const;
  bool hand_over(Home home, std::uint32_t offset, unsigned key);
  Home take_over(std::uint32_t offset, unsigned key);
  void note_difference(std::uint32_t offset);

  RecentClaims& recent() { return recent_; }

  /// A blank one, to be filled in.
  Claim& claim_in_function(Home home) {
    digest_ = (std::rotl(digest_, 7) + std::bit_cast<std::uint64_t>(home)) * 0x9E3779B97F4A7C15ULL;
    return in_function_.emplace_back();
  }
  const std::vector<Claim>& in_function() const { return in_function_; }
  /// Equal for functions with equal claims, in blocks with equal buffers.
  std::uint64_t digest() const { return digest_ + targets.digest() + subtracted_digest_; }
  void end_function();

  /// Nothing if the pointer may rightly have left its buffer.
  std::optional<Known> weigh(Home home, Range bytes) const;

 private:
  struct Argument {
    unsigned key = 0;
    std::uint32_t offset = 0;
    Home home{};
  };

  Home last_taken_{};
  std::array<Argument, 64> arguments_{};  // by key
  std::unordered_set<std::uint32_t>
      kept_;  // values of pointers that were passed on while inside their buffer
  std::unordered_set<std::uint32_t> ambiguous_;  // and of those that were outside it
  std::set<std::uint32_t> subtracted_;
  std::uint64_t subtracted_digest_ = 0;
  RecentClaims recent_;
  std::vector<Claim> in_function_;
  std::uint64_t digest_ = 0;
};

}  // namespace ascsim::check
