// The buffers that a block's pointers came from, as its rewritten code tells them through ascsim/origins.h.
#pragma once

#include <array>
#include <optional>
#include <set>
#include <vector>

#include "ascsim/origins.h"
#include "models/isa/machine.h"
#include "sim/check/pointer_walk.h"

namespace ascsim::check {

class Origins {
 public:
  using Home = origins::Home;

  /// That an access to come is through a pointer from `home`.
  struct Claim {
    Home home{};
    std::uint32_t offset = 0;
    std::uint32_t bytes = 0;  // of an element; 0 for an operand
    std::uint32_t turn = 0;   // in a vector function, the number of the next instruction
    bool was_read = false;
  };

  /// A statement makes its claims first, and then its accesses. Two of its pointers may have the same value,
  /// and then the one that has left its buffer counts.
  class RecentClaims {
   public:
    void add(const Claim& claim) { claims_[count_++ % claims_.size()] = claim; }
    /// For a scalar access.
    Home take(Range bytes, Mode mode);
    Home of_operand(Range bytes) const;
    void drop_operands();

   private:
    std::array<Claim, 8> claims_{};
    std::uint32_t count_ = 0;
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

  void claim(const Claim& claim) { recent_.add(claim); }
  std::optional<Known> of_element(Range bytes, Mode mode) { return weigh(recent_.take(bytes, mode), bytes); }
  std::optional<Known> of_operand(Range bytes) const { return weigh(recent_.of_operand(bytes), bytes); }
  void end_call() { recent_.drop_operands(); }

  void claim_in_function(const Claim& claim) {
    in_function_.push_back(claim);
    const std::uint64_t bounds =
        std::uint64_t{claim.home.end} << 33 | claim.home.begin << 1 | claim.home.inferred;
    digest_ = ((digest_ << 7 | digest_ >> 57) + bounds) * 0x9E3779B97F4A7C15ULL;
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
  std::set<std::uint32_t> ambiguous_;     // starts of buffers, which pointers from others have had as values
  std::set<std::uint32_t> subtracted_;
  std::uint64_t subtracted_digest_ = 0;
  RecentClaims recent_;
  std::vector<Claim> in_function_;
  std::uint64_t digest_ = 0;
};

}  // namespace ascsim::check
