#include "traces/profile/path_forest.h"

#include <algorithm>
#include <utility>

namespace ascsim::traces {

void PathForest::grow() { nodes_.resize(capacity_ += 1024); }

void PathForest::compact(const std::function<void(const EndVisitor&)>& for_each_end) {
  // A node with one use is in the middle of a stretch. Ends and forks have more, and must stay.
  std::vector<std::uint32_t> uses(size_);
  for_each_end([&](PathEnd& end) { uses[end.node] = 2; });
  std::vector<std::uint32_t> staying;
  for (auto at = static_cast<std::uint32_t>(size_ - 1); at != 0; --at) {
    if (uses[at] == 0) continue;
    ++uses[nodes_[at].parent];
    if (uses[at] > 1) staying.push_back(at);
  }
  uses[0] = 2;

  std::vector<Node> kept(1);
  std::vector<std::uint32_t> moved_to(size_);
  std::vector<std::uint32_t> node_of_key;
  for (auto last = staying.rbegin(); last != staying.rend(); ++last) {
    const auto first_new = static_cast<std::uint32_t>(kept.size());
    std::uint32_t at = *last;
    do {
      const Node& node = nodes_[at];
      if (node_of_key.size() <= node.key) node_of_key.resize(node.key + 1);
      if (node_of_key[node.key] < first_new) {
        node_of_key[node.key] = static_cast<std::uint32_t>(kept.size());
        kept.push_back({0, node_of_key[node.key] - 1, node.key});
      }
      kept[node_of_key[node.key]].cycles += node.cycles;
      at = node.parent;
    } while (uses[at] == 1);
    kept[first_new].parent = moved_to[at];
    moved_to[*last] = static_cast<std::uint32_t>(kept.size() - 1);
  }

  for_each_end([&](PathEnd& end) { end.node = moved_to[end.node]; });
  std::ranges::copy(kept, nodes_.begin());
  size_ = kept.size();
  room_ = std::max(room_, 4 * size_);
}

}  // namespace ascsim::traces
