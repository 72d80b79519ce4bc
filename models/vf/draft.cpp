#include "models/vf/draft.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "models/isa/fault.h"

namespace ascsim::isa {
namespace {

constexpr std::size_t kRecentPrograms = 16;
constexpr std::size_t kLargestShared = 1 << 14;  // instructions

/// Not const, since copying it is quicker than the clearing that the compiler would then prefer.
RegisterOp blank_op;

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

/// Padding can at worst prevent sharing.
bool same(const RegisterOp* a, const RegisterOp* b, std::size_t count) {
  return count == 0 || std::memcmp(a, b, count * sizeof(RegisterOp)) == 0;
}

[[noreturn]] void stop_for_length() {
  stop(Kind::limit, fmt::format("a vector function ran more than {} register instructions", VfDraft::kMaxOps),
       "check its loop bounds: a uint16_t counter never reaches a bound above 65535");
}

}  // namespace

VfDraft::VfDraft() {
  if (!recent_programs().empty()) followed_ = recent_programs().front();
}

RegisterOp& VfDraft::append() {
  check();
  if (size_++ == kMaxOps) stop_for_length();
  if (!followed_) return own_->ops.emplace_back(blank_op);
  unchecked_ = true;
  known_recipes_ = 0;
  std::memcpy(&last_, &blank_op, sizeof last_);
  return last_;
}

template <class Fits>
bool VfDraft::follow_another(std::uint32_t count, Fits&& fits) {
  for (const std::shared_ptr<VfProgram>& known : recent_programs()) {
    if (!fits(*known) || !same(known->ops.data(), followed_->ops.data(), count)) continue;
    followed_ = known;
    return true;
  }
  return false;
}

void VfDraft::compare() {
  const std::uint32_t number = size_ - 1;
  const auto has_it = [&](const VfProgram& known) {
    return number < known.ops.size() && same(&known.ops[number], &last_, 1);
  };
  if (!has_it(*followed_) && !follow_another(number, has_it)) return stop_following();
  unchecked_ = false;
  recipes_ = followed_->recipes.data();
  known_recipes_ = static_cast<std::uint32_t>(followed_->recipes.size());
}

void VfDraft::learn(const Recipe& recipe) {
  check();
  if (!followed_) return;
  // Once only, since other recordings may be pointing into it.
  followed_->recipes.resize(followed_->ops.size());
  followed_->recipes[size_ - 1] = recipe;
}

void VfDraft::stop_following() {
  if (!followed_) return;
  own_->ops.assign(followed_->ops.begin(), followed_->ops.begin() + size_ - (unchecked_ ? 1 : 0));
  if (unchecked_) own_->ops.push_back(last_);
  followed_.reset();
  unchecked_ = false;
  known_recipes_ = 0;
}

const std::shared_ptr<VfProgram>& VfDraft::so_far() {
  stop_following();
  return own_;
}

std::shared_ptr<VfProgram> VfDraft::finish(bool may_share) {
  check();
  const auto ends_here = [&](const VfProgram& known) {
    return known.ops.size() == size_ && known.marks == marks();
  };
  if (may_share && followed_ && (ends_here(*followed_) || follow_another(size_, ends_here))) {
    own_ = std::move(followed_);
  } else {
    stop_following();
  }
  if (may_share && size_ <= kLargestShared) note_use(own_);
  return std::move(own_);
}

}  // namespace ascsim::isa
