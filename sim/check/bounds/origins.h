// The buffers that a block's pointers came from, as its rewritten code tells them through ascsim/origins.h,
// or in a replay their tags.
#pragma once

#include <array>
#include <boost/container/flat_map.hpp>
#include <boost/container/static_vector.hpp>
#include <optional>
#include <set>
#include <vector>

#include "ascsim/origins.h"
#include "models/support/region.h"
#include "sim/check/bounds/trails.h"

namespace ascsim::check {

class Origins {
 public:
  using Home = origins::Home;

  /// That an access to come is through a pointer from `home`.
  struct Claim {
    Home home{};
    std::uint32_t offset = 0;
    std::uint32_t bytes = 0;  // of an element; 0 for an operand
    std::uint32_t op = 0;     // in a vector function, the number of the instruction

    bool holds(std::uint64_t byte) const { return byte - offset < bytes; }
  };

  /// A statement makes its claims first, and then its accesses. Two of its pointers may have the same value,
  /// and then the one that has left its buffer counts.
  class RecentClaims {
   public:
    /// A blank one, to be filled in.
    Claim& add();
    /// For a scalar access.
    Home take(Range bytes);
    Home of_operand(Range bytes) const;
    void drop_operands();

   private:
    boost::container::static_vector<Claim, 8> open_;
  };

  /// Where pointers have tags, the rewritten code is told no buffers, and so claims none.
  explicit Origins(bool by_tags = false) : by_tags_(by_tags) {}

  /// Null until the running block has taken an address, and without the checker.
  static Origins* running();

  /// The running block has made a pointer into `buffer`, or from a number if that is empty.
  void take(Range buffer);
  bool has_numbers() const { return has_numbers_; }
  Home last_taken() const { return last_taken_; }
  Home starting_at(std::uint32_t offset) const;
  bool hand_over(Home home, std::uint32_t offset, unsigned key);
  Home take_over(std::uint32_t offset, unsigned key);
  void note_difference(std::uint32_t offset);

  /// In a vector function, it is for the instruction to come, or for the last if that `is_recorded`.
  void claim(Home home, std::uint32_t offset, std::uint32_t bytes, bool is_recorded = false);
  RecentClaims& recent() { return recent_; }
  const std::vector<Claim>& in_function() const { return in_function_; }
  void end_function();

  /// Equal for blocks that have taken the same addresses.
  std::uint64_t buffers_digest() const { return buffers_digest_; }
  /// Equal for functions with equal claims, in such blocks.
  std::uint64_t digest() const { return claims_digest_ + buffers_digest_ + subtracted_digest_; }

  /// The buffer that the access must stay in. Nothing if that is not certain.
  std::optional<Range> weigh(Home claimed, Range bytes) const;

 private:
  struct Argument {
    unsigned key = 0;
    std::uint32_t offset = 0;
    Home home{};
  };

  bool by_tags_;
  bool has_numbers_ = false;
  Home last_taken_{};
  boost::container::flat_map<std::uint32_t, std::uint32_t> ends_;  // of the buffers taken, by their starts
  Range in_all_{0, UINT64_MAX};                                    // of them
  std::uint64_t taken_ = 0;
  std::uint64_t buffers_digest_ = 0;
  std::array<Argument, 64> arguments_{};  // by key
  std::set<std::uint32_t> subtracted_;
  std::uint64_t subtracted_digest_ = 0;
  RecentClaims recent_;
  std::vector<Claim> in_function_;
  std::uint64_t claims_digest_ = 0;
};

}  // namespace ascsim::check
