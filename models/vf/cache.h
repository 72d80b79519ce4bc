// All that a chip keeps from one VF to the next.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "models/vf/calls.h"
#include "models/vf/program.h"
#include "models/vf/recipe.h"
#include "models/vf/registers.h"
#include "models/vf/schedule.h"

namespace ascsim::isa {

/// A program, with what its chip has worked out about it. A kernel records the same instructions for tile
/// after tile, on core after core, and such functions share one plan.
struct VfPlan {
  const VfProgram program;
  bool shared = false;
  std::vector<KnownRecipe> recipes{};            // by instruction, as far as later recordings have shown them
  std::shared_ptr<const VfSchedule> schedule{};  // once it has been timed without jitter
  Renaming names{};                              // for execution in program order
  std::uint32_t executions = 0;
  std::optional<VfCalls> calls{};  // once it has run often enough
};

/// A recent store, with the bytes that it replaced.
struct Landing {
  Range bytes;
  std::uint32_t time = 0;
  std::uint32_t latest = 0;  // when this and all earlier stores have landed
  const void* variable = nullptr;
  std::uint8_t old[kVectorBytes];
};

class VfCache {
 public:
  /// With `verify`, whatever is remembered is also worked out again, and a difference stops the run.
  explicit VfCache(bool verify) : verify_(verify) {}

  bool verifies() const { return verify_; }
  /// A number that no other function of the chip has had. Never 0.
  std::uint64_t count_function() { return ++functions_; }

  SpareListings& spares() { return *spares_; }
  std::shared_ptr<VfPlan> make_plan(VfListing listing);

  /// The last used first.
  const std::vector<std::shared_ptr<VfPlan>>& recent() const { return recent_; }
  /// Makes it the first of the recent ones, unless it is too long.
  void share(const std::shared_ptr<VfPlan>& plan);

  // Working space for the function that is executing, or being rehearsed.
  std::vector<Landing> landings;
  std::vector<std::uint8_t> spare_ub;

 private:
  const bool verify_;
  std::uint64_t functions_ = 0;
  std::uint64_t programs_ = 0;
  std::shared_ptr<SpareListings> spares_ = std::make_shared<SpareListings>();
  std::vector<std::shared_ptr<VfPlan>> recent_;
};

}  // namespace ascsim::isa
