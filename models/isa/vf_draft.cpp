#include "models/isa/vf_draft.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "models/isa/fault.h"

namespace ascsim::isa {
namespace {

constexpr std::size_t kRecentPrograms = 16;
// In instructions.
constexpr std::size_t kChunk = 64;
constexpr std::size_t kLargestShared = 1 << 14;

constexpr std::array<RegisterOp, kChunk> kBlanks{};

/// The last used first.
std::vector<std::shared_ptr<VfProgram>>& recent_programs() {
  static auto* const recent = new std::vector<std::shared_ptr<VfProgram>>;
  return *recent;
}

void note_use(std::shared_ptr<VfProgram> program) {
  auto& recent = recent_programs();
  std::erase(recent, program);
  if (recent.size() == kRecentPrograms) recent.pop_back();
  recent.insert(recent.begin(), std::move(program));
}

}  // namespace

bool VfDraft::continues(const VfProgram& known) const {
  // Padding can at worst prevent sharing.
  return known.ops.size() >= size() &&
         (kept() == 0 || std::memcmp(&known.ops[dropped_], program_->ops.data(), kept() * sizeof(RegisterOp)) == 0);
}

void VfDraft::stop_following() {
  std::vector<RegisterOp>& ops = program_->ops;
  ops.resize(kept());
  if (dropped_ != 0) ops.insert(ops.begin(), followed_[0]->ops.begin(), followed_[0]->ops.begin() + dropped_);
  next_ = chunk_end_ = ops.data() + ops.size();
  following_ = false;
  dropped_ = 0;
  followed_.clear();
}

void VfDraft::next_chunk() {
  if (size() >= kMaxOps) {
    stop(Kind::limit, fmt::format("a vector function ran more than {} register instructions", kMaxOps),
         "check its loop bounds: a uint16_t counter never reaches a bound above 65535");
  }
  std::vector<RegisterOp>& ops = program_->ops;
  if (following_ && !ops.empty()) {
    if (dropped_ == 0) followed_ = recent_programs();
    const auto others = std::ranges::partition(followed_, [&](const auto& known) { return continues(*known); });
    if (others.size() == followed_.size()) {
      stop_following();
    } else {
      followed_.erase(others.begin(), others.end());
      dropped_ += kChunk;
      ops.clear();
    }
  }
  const std::size_t count = std::min<std::size_t>(kChunk, kMaxOps - dropped_ - ops.size());
  ops.insert(ops.end(), kBlanks.begin(), kBlanks.begin() + count);
  chunk_end_ = ops.data() + ops.size();
  next_ = chunk_end_ - count;
}

const std::shared_ptr<VfProgram>& VfDraft::so_far() {
  stop_following();
  return program_;
}

std::shared_ptr<VfProgram> VfDraft::finish(bool may_share) {
  if (may_share && following_) {
    for (std::shared_ptr<VfProgram> known : dropped_ == 0 ? recent_programs() : followed_) {
      if (known->ops.size() != size() || !continues(*known) || known->marks != marks()) continue;
      note_use(known);
      program_.reset();
      followed_.clear();
      return known;
    }
  }
  stop_following();
  if (may_share && size() <= kLargestShared) note_use(program_);
  return std::move(program_);
}

}  // namespace ascsim::isa
