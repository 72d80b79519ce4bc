#include "sim/check/bounds/trails.h"

namespace ascsim::check {

void Trails::end_block(std::uint32_t block, const Trail& trail) {
  constexpr std::size_t kMostSeen = 1 << 17;
  if (!trail.doubt) return;
  if (seen_.size() == kMostSeen) seen_.clear();
  if (seen_.insert(trail.accesses).second) doubts_.by_block.emplace(block, trail);
}

}  // namespace ascsim::check
