#include "sim/check/order/clock.h"

#include <utility>
#include <vector>

namespace ascsim::check {

/// A tree, or a union that is worked out only if someone asks. When thousands of blocks scatter atomics over
/// a table, every word knows another part of them, and hardly any of that knowledge is ever needed.
class BlockStamps {
 public:
  explicit BlockStamps(StampTree tree) : tree_(std::move(tree)), ready_(true) {}
  BlockStamps(SharedStamps first, SharedStamps second) : parts_{std::move(first), std::move(second)} {}
  BlockStamps(SharedStamps base, std::uint32_t block, const Stamps& stamps)
      : parts_{std::move(base), nullptr}, stamps_(stamps), block_(block) {}
  ~BlockStamps() { drop_parts(); }
  BlockStamps(const BlockStamps&) = delete;
  BlockStamps& operator=(const BlockStamps&) = delete;

  const StampTree& tree() {
    if (!ready_) work_out();
    return tree_;
  }

  /// The tree, if no join stands in its way.
  const StampTree* tree_if_cheap() {
    if (!ready_ && !parts_[1] && (!parts_[0] || parts_[0]->ready_)) {
      if (parts_[0]) tree_ = parts_[0]->tree_;
      tree_.raise(block_, stamps_);
      finish();
    }
    return ready_ ? &tree_ : nullptr;
  }

  /// Looks only at the last few steps of its making.
  bool is_made_of(const SharedStamps& part, int steps = 3) const {
    if (parts_[0] == part || parts_[1] == part) return true;
    return steps > 1 && ((parts_[0] && parts_[0]->is_made_of(part, steps - 1)) ||
                         (parts_[1] && parts_[1]->is_made_of(part, steps - 1)));
  }

 private:
  void work_out() {
    if (tree_if_cheap() != nullptr) return;
    std::vector<BlockStamps*> all{this};
    for (std::size_t i = 0; i < all.size(); ++i) {
      for (const SharedStamps& part : all[i]->parts_) {
        if (part && !std::exchange(part->listed_, true)) all.push_back(part.get());
      }
    }
    for (BlockStamps* each : all) {
      each->listed_ = false;
      if (each->ready_) tree_ = tree_.joined(each->tree_).value_or(tree_);
    }
    for (const BlockStamps* each : all) {
      if (!each->ready_ && !each->parts_[1]) tree_.raise(each->block_, each->stamps_);
    }
    finish();
  }

  void finish() {
    ready_ = true;
    drop_parts();
  }

  /// In a loop, since a chain of parts can be too long for the stack.
  void drop_parts() {
    std::vector<SharedStamps> last_owned;
    const auto take = [&](BlockStamps& whole) {
      for (SharedStamps& part : whole.parts_) {
        if (part.use_count() == 1 && !part->ready_) last_owned.push_back(std::move(part));
        part = nullptr;
      }
    };
    take(*this);
    while (!last_owned.empty()) {
      const SharedStamps next = std::move(last_owned.back());
      last_owned.pop_back();
      take(*next);
    }
  }

  StampTree tree_;
  SharedStamps parts_[2];  // without a second, `stamps_` is the other part
  Stamps stamps_{};
  std::uint32_t block_ = 0;
  bool ready_ = false;
  bool listed_ = false;
};

void join(SharedStamps& into, const SharedStamps& from) {
  // Enough for any two clocks of the blocks that a chip runs at once.
  constexpr std::int64_t kEffort = 32;
  if (!from || from == into) return;
  if (!into || from->is_made_of(into)) {
    into = from;
    return;
  }
  if (into->is_made_of(from)) return;
  const StampTree* ours = into->tree_if_cheap();
  const StampTree* theirs = from->tree_if_cheap();
  const auto both = ours != nullptr && theirs != nullptr ? ours->joined(*theirs, kEffort) : std::nullopt;
  if (!both) {
    into = std::make_shared<BlockStamps>(into, from);
  } else if (both->is(*theirs)) {
    into = from;
  } else if (!both->is(*ours)) {
    into = std::make_shared<BlockStamps>(*both);
  }
}

const StampTree& Clock::of_blocks() const {
  static const StampTree kNothing;
  return others ? others->tree() : kNothing;
}

SharedStamps Clock::published(std::uint32_t block) const {
  if (others) others->tree_if_cheap();
  return std::make_shared<BlockStamps>(others, block, own);
}

void Clock::acquire(const SharedStamps& published, std::uint32_t block) {
  if (published) published->tree();
  overhear(published, block);
}

void Clock::overhear(const SharedStamps& published, std::uint32_t block) {
  check::join(others, published);
  if (const StampTree* tree = published ? published->tree_if_cheap() : nullptr)
    ascsim::join(own, tree->at(block));
}

}  // namespace ascsim::check
