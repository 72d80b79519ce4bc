#include "sim/check/order/stamp_tree.h"

#include <algorithm>
#include <array>

namespace ascsim::check {

struct StampTree::Node {
  static inline std::uint64_t made = 0;

  std::uint64_t id = ++made;
  /// The last nodes that were found to have no earlier stamp, so that they are not compared again.
  std::array<std::uint64_t, 2> covered_by{};

  bool is_covered_by(const Node& other) const {
    return covered_by[0] == other.id || covered_by[1] == other.id;
  }
  void note_covered_by(const Node& other) { covered_by = {other.id, covered_by[0]}; }
};

namespace {

using Node = StampTree::Node;
using Link = std::shared_ptr<Node>;

constexpr int kDigitBits = 3;
constexpr std::uint32_t kFanOut = 1 << kDigitBits;

template <class Slot>
struct NodeOf : Node {
  explicit NodeOf(const std::array<Slot, kFanOut>& values = {}) : slots(values) {}

  std::array<Slot, kFanOut> slots;
};

template <class Slot>
std::array<Slot, kFanOut>& slots_of(Node& node) {
  return static_cast<NodeOf<Slot>&>(node).slots;
}

std::uint32_t digit(std::uint32_t block, int height) { return (block >> (kDigitBits * height)) % kFanOut; }
bool fits(std::uint64_t block, int height) { return block >> (kDigitBits * (height + 1)) == 0; }

bool same(const Link& a, const Link& b) { return a == b; }
bool same(const Stamps& a, const Stamps& b) { return std::ranges::equal(a.items, b.items); }

/// The slots of a node that no other tree sees.
template <class Slot>
std::array<Slot, kFanOut>& own_slots(Link& node) {
  if (!node) node = std::make_shared<NodeOf<Slot>>();
  if (node.use_count() > 1) node = std::make_shared<NodeOf<Slot>>(slots_of<Slot>(*node));
  node->covered_by = {};
  return slots_of<Slot>(*node);
}

/// Whichever of the two has these slots, or else a new node. Of equals it takes the older, so that trees
/// which learn the same by different ways come to share it.
template <class Slot>
Link node_with(const std::array<Slot, kFanOut>& slots, const Link& a, const Link& b) {
  const auto has_them = [&](const Link& node) {
    return std::ranges::equal(slots, slots_of<Slot>(*node),
                              [](const Slot& x, const Slot& y) { return same(x, y); });
  };
  const Link& older = a->id < b->id ? a : b;
  const Link& newer = a->id < b->id ? b : a;
  Link result = has_them(older) ? older : has_them(newer) ? newer : std::make_shared<NodeOf<Slot>>(slots);
  if (result != a) a->note_covered_by(*result);
  if (result != b) b->note_covered_by(*result);
  return result;
}

/// The result means nothing once `effort` is below 0.
Link join_nodes(const Link& a, const Link& b, int height, std::int64_t& effort) {
  if (!b || a == b) return a;
  if (!a || a->is_covered_by(*b)) return b;
  if (b->is_covered_by(*a) || --effort < 0) return a;
  if (height == 0) {
    std::array stamps = slots_of<Stamps>(*a);
    for (std::uint32_t i = 0; i < kFanOut; ++i) join(stamps[i], slots_of<Stamps>(*b)[i]);
    return node_with(stamps, a, b);
  }
  std::array<Link, kFanOut> children;
  for (std::uint32_t i = 0; i < kFanOut; ++i)
    children[i] = join_nodes(slots_of<Link>(*a)[i], slots_of<Link>(*b)[i], height - 1, effort);
  return effort < 0 ? a : node_with(children, a, b);
}

enum class Within : std::uint8_t { no, excused, yes };

/// `prefix` is the digits that lead to the two nodes.
Within node_within(Node* node, Node* other, int height, std::uint32_t prefix,
                   const StampTree::Excuse& excused) {
  if (node == nullptr || node == other || (other != nullptr && node->is_covered_by(*other)))
    return Within::yes;
  Within all = Within::yes;
  for (std::uint32_t i = 0; i < kFanOut && all != Within::no; ++i) {
    if (height > 0) {
      all = std::min(all, node_within(slots_of<Link>(*node)[i].get(),
                                      other != nullptr ? slots_of<Link>(*other)[i].get() : nullptr,
                                      height - 1, prefix * kFanOut + i, excused));
      continue;
    }
    const Stamps& stamps = slots_of<Stamps>(*node)[i];
    const Stamps limit = other != nullptr ? slots_of<Stamps>(*other)[i] : Stamps{};
    if (!std::ranges::equal(stamps.items, limit.items, std::less_equal{}))
      all = excused(prefix * kFanOut + i, stamps) ? Within::excused : Within::no;
  }
  if (all == Within::yes && other != nullptr) node->note_covered_by(*other);
  return all;
}

}  // namespace

Stamps StampTree::at(std::uint32_t block) const {
  Node* node = fits(block, height_) ? root_.get() : nullptr;
  for (int height = height_; node != nullptr && height > 0; --height)
    node = slots_of<Link>(*node)[digit(block, height)].get();
  return node != nullptr ? slots_of<Stamps>(*node)[digit(block, 0)] : Stamps{};
}

void StampTree::raise(std::uint32_t block, const Stamps& stamps) {
  while (!fits(block, height_)) *this = grown(height_ + 1);
  Link* node = &root_;
  for (int height = height_; height > 0; --height) node = &own_slots<Link>(*node)[digit(block, height)];
  join(own_slots<Stamps>(*node)[digit(block, 0)], stamps);
}

StampTree StampTree::grown(int height) const {
  StampTree tree = *this;
  for (; tree.height_ < height; ++tree.height_) {
    if (tree.root_) tree.root_ = std::make_shared<NodeOf<Link>>(std::array<Link, kFanOut>{tree.root_});
  }
  return tree;
}

std::optional<StampTree> StampTree::joined(const StampTree& other, std::int64_t effort) const {
  StampTree tree = grown(other.height_);
  tree.root_ = join_nodes(tree.root_, other.grown(height_).root_, tree.height_, effort);
  return effort < 0 ? std::nullopt : std::optional(tree);
}

bool StampTree::within(const StampTree& other, const Excuse& excused) const {
  const StampTree tree = grown(other.height_);
  return node_within(tree.root_.get(), other.grown(height_).root_.get(), tree.height_, 0, excused) !=
         Within::no;
}

}  // namespace ascsim::check
