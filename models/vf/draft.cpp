#include "models/vf/draft.h"

#include <fmt/core.h>

#include <cstring>
#include <utility>

#include "models/isa/fault.h"
#include "models/support/memo.h"

namespace ascsim::isa {
namespace {

/// Never written. It is not const, since copying it is quicker than the clearing that the compiler would
/// then prefer.
RegisterOp blank_op;

[[noreturn]] void stop_for_length() {
  stop(Kind::limit, fmt::format("a vector function ran more than {} register instructions", VfDraft::kMaxOps),
       "check its loop bounds: a uint16_t counter never reaches a bound above 65535");
}

}  // namespace

VfDraft::VfDraft(VfCache& cache)
    : serial_(cache.count_function() << 32), cache_(cache), own_(cache.spares().take()) {
  if (!cache.recent().empty()) followed_ = cache.recent().front();
}

RegisterOp& VfDraft::append() {
  check();
  if (size_++ == kMaxOps) stop_for_length();
  if (!followed_) return own_.ops.emplace_back(blank_op);
  unchecked_ = true;
  next_recipe_ = &kNoRecipe;
  std::memcpy(&last_, &blank_op, sizeof last_);
  return last_;
}

template <class Fits>
bool VfDraft::follow_another(std::uint32_t count, Fits&& fits) {
  for (const std::shared_ptr<VfPlan>& known : cache_.recent()) {
    if (!fits(known->program) || !same_ops(known->program.ops.data(), followed_->program.ops.data(), count))
      continue;
    followed_ = known;
    return true;
  }
  return false;
}

void VfDraft::compare() {
  const std::uint32_t number = size_ - 1;
  const auto has_it = [&](const VfProgram& known) {
    return number < known.ops.size() && same_ops(&known.ops[number], &last_, 1);
  };
  if (!has_it(followed_->program) && !follow_another(number, has_it)) return stop_following();
  unchecked_ = false;
  if (cache_.verifies()) return own_.ops.push_back(last_);
  if (!followed_->recipes.empty()) next_recipe_ = &followed_->recipes[size_];
}

bool VfDraft::begin_call(const Recipe& recipe) {
  check();
  if (repeat(recipe)) return true;
  in_call_ = true;
  call_ = KnownRecipe::of(recipe, serial_);
  if (cache_.verifies() && followed_ && size_ < followed_->recipes.size() &&
      followed_->recipes[size_].is(recipe, serial_))
    expected_ = std::make_unique<Expected>(Expected{size_, followed_->program.ops[size_]});
  return false;
}

void VfDraft::learn(bool repeatable) {
  in_call_ = false;
  if (expected_) {
    const bool agrees = repeatable && size_ == expected_->number + 1 && same_ops(&last_, &expected_->op, 1);
    expected_.reset();
    if (!agrees) stop_for_stale("instruction of a register call");
  }
  check();
  if (!followed_ || !repeatable || !call_) return;
  // Once only, since other recordings may be pointing into it. A blank one ends the list.
  followed_->recipes.resize(followed_->program.ops.size() + 1);
  followed_->recipes[size_ - 1] = *call_;
}

void VfDraft::stop_following() {
  if (!followed_) return;
  const auto known = followed_->program.ops.begin();
  own_.ops.assign(known, known + size_ - (unchecked_ ? 1 : 0));
  if (unchecked_) own_.ops.push_back(last_);
  followed_.reset();
  unchecked_ = false;
  next_recipe_ = &kNoRecipe;
}

const std::vector<RegisterOp>& VfDraft::so_far() {
  stop_following();
  return own_.ops;
}

std::shared_ptr<VfPlan> VfDraft::finish(bool may_share) {
  check();
  const auto ends_here = [&](const VfProgram& known) {
    return known.ops.size() == size_ && known.marks == marks();
  };
  if (!may_share || !followed_ || !(ends_here(followed_->program) || follow_another(size_, ends_here))) {
    stop_following();
    followed_ = cache_.make_plan(std::move(own_));
  } else if (cache_.verifies()) {
    const bool agrees = cache_.make_plan(std::move(own_))->program == followed_->program;
    if (!agrees) stop_for_stale("program of a vector function");
  } else {
    cache_.spares().keep(std::move(own_));
  }
  if (may_share) cache_.share(followed_);
  return std::move(followed_);
}

}  // namespace ascsim::isa
