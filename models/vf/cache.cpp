#include "models/vf/cache.h"

#include <algorithm>
#include <utility>

namespace ascsim::isa {
namespace {

constexpr std::size_t kRecentPlans = 16;
constexpr std::size_t kLargestShared = 1 << 14;  // instructions

}  // namespace

std::shared_ptr<VfPlan> VfCache::make_plan(VfListing listing) {
  // NOLINTNEXTLINE(modernize-make-shared): a program cannot be moved
  return std::shared_ptr<VfPlan>(new VfPlan{VfProgram(++programs_, std::move(listing), spares_)});
}

void VfCache::share(const std::shared_ptr<VfPlan>& plan) {
  if (plan->program.ops.size() > kLargestShared) return;
  plan->shared = true;
  auto place = std::ranges::find(recent_, plan);
  if (place == recent_.end()) {
    if (recent_.size() == kRecentPlans) recent_.pop_back();
    place = recent_.insert(recent_.end(), plan);
  }
  std::rotate(recent_.begin(), place, place + 1);
}

}  // namespace ascsim::isa
