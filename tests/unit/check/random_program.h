// Random kernels for the checker's property tests, and a brute-force judge of their races.
#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <random>
#include <vector>

#include "models/machine/ai_core.h"
#include "models/machine/sync.h"

namespace ascsim::test {

inline constexpr std::uint32_t kUbWords = 512;
inline constexpr std::uint32_t kGmWords = 1024;
inline constexpr std::uint32_t kFractals = 3;
using Words = std::bitset<kGmWords>;

struct Op {
  // From `stage` on they are the cube core's: GM to L1, on to L0A or L0B, Mmad, and L0C to GM or UB.
  enum class Kind : std::uint8_t {
    load,
    store,
    atomic_store,
    adds,
    get_value,
    set_value,
    sync,
    sync_all,
    to_l1,
    stage,
    load_a,
    load_b,
    mmad,
    drain,
    drain_to_ub
  };
  Kind kind = Kind::sync;
  std::uint32_t block = 0;
  Pipe pipe = Pipe::s;
  isa::Sync sync{};

  // Places are in 32-bit words. A copy moves `rows` rows; Adds takes the lanes of `mask` in one repeat.
  // In the cube core's memories they are in fractals, and Mmad takes that at `src` of both L0A and L0B.
  std::uint32_t dst = 0;
  std::uint32_t src = 0;
  std::uint32_t rows = 1;
  std::uint32_t row_words = 8;
  std::uint32_t dst_stride = 8;
  std::uint32_t src_stride = 8;
  std::uint64_t mask = 0;
  bool raw_pointer = false;

  /// The memory that it reads or writes, if any.
  std::optional<Space> memory(bool written) const;
  Words words(Space space, bool written) const;
};

struct Program {
  Arch arch = Arch::dav_2201;
  bool auto_sync = false;
  std::uint32_t blocks = 1;  // of vector cores. That of the one cube core comes after them
  bool has_cube = false;
  std::vector<Op> ops;  // each block runs its own, and every `sync_all`

  CoreMix mix() const { return has_cube ? CoreMix{1, static_cast<std::uint8_t>(blocks)} : CoreMix{}; }
};

/// Mostly synchronised, so that about half have no race and the rest have few.
Program random_program(std::mt19937& random);

/// Inside a kernel.
void run_block(const Program& program, std::int32_t* gm);

/// A graph with a node for the issue, start and end of every instruction, and an edge for every rule.
class Oracle {
 public:
  struct Conflict {
    Op first;
    Op second;
  };

  explicit Oracle(const Program& program);

  void add(const Op& op);
  /// The earlier operations that `op` would race with, were it added now.
  std::vector<Op> unordered(const Op& op) const;
  const std::vector<Conflict>& races() const { return races_; }

 private:
  using Nodes = std::bitset<4096>;
  struct Placed {
    Op op;
    std::size_t end;
  };
  struct Lane {
    std::vector<std::size_t> holds_back;  // nodes that every later start on the pipe follows
    std::vector<std::size_t> ends;
  };
  struct Block {
    PerPipe<Lane> pipes;
    std::size_t flags[kMaxPipes][kMaxPipes][8] = {};
    std::size_t unlock[4] = {};
    Pipe unlocked_by[4] = {};
    std::vector<std::size_t> cross_sets[16];  // that have come to it
  };

  std::size_t node(const std::vector<std::size_t>& after);
  std::vector<std::size_t> before_start(std::uint32_t block, Pipe pipe) const;
  std::vector<std::size_t> everything(std::uint32_t block) const;
  void add_sync(std::uint32_t block, const isa::Sync& sync);
  bool compiler_orders(const Op& earlier, const Op& later) const;

  Arch arch_;
  bool auto_sync_;
  std::vector<Nodes> ancestors_;  // of each node, itself included
  std::vector<Block> blocks_;
  std::vector<Placed> accesses_;
  std::vector<Conflict> races_;
};

}  // namespace ascsim::test
