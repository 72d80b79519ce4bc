// Runs the instructions of a recorded VF against its core's register file.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "models/support/region.h"
#include "models/vf/cache.h"

namespace ascsim::isa {

class VectorFunction;

/// For a rehearsal: the load numbered `op` finds `garbage` outside the bytes `kept`.
struct SpoiledLoad {
  std::uint32_t op = 0;
  Range kept;
  std::uint8_t garbage = 0;
};

/// An unaligned store that has left bytes in its register.
struct Hold {
  std::uint32_t op = 0;
  std::uint32_t bytes = 0;

  bool operator==(const Hold&) const = default;
};

/// How far a function has come that scalar code makes execute in parts. Its values stay in the register file
/// meanwhile, since nothing else runs on its pipe.
struct VfProgress {
  Renaming names;
  std::vector<Hold> holds;
};

/// Executes those of `ops`, the recording so far, that `progress` does not cover.
void execute_part(const VectorFunction& function, std::span<const RegisterOp> ops, VfProgress& progress,
                  Memory& memory);
/// The same for the last part, once the function is sealed.
void execute_rest(const VectorFunction& function, VfProgress& progress, Memory& memory);

/// For a function that was not interrupted. `spoiled` is in program order.
void execute_whole(const VectorFunction& function, Memory& memory, std::span<const SpoiledLoad> spoiled = {});

bool same_touches(std::span<const Touch> a, std::span<const Touch> b);

}  // namespace ascsim::isa
