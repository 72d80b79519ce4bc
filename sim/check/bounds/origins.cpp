#include "sim/check/bounds/origins.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "models/isa/issuer.h"
#include "models/vf/vector_function.h"

namespace ascsim::check {
namespace {

struct Link {
  Origins* origins = nullptr;
};

Range range_of(origins::Home home) { return {home.begin, home.end}; }

}  // namespace

Origins* Origins::running() {
  return isa::Issuer::running != nullptr ? isa::block_local<Link>().origins : nullptr;
}

void Origins::take(Range buffer) {
  isa::block_local<Link>().origins = this;
  const Home home{static_cast<unsigned>(buffer.begin), static_cast<unsigned>(buffer.end)};
  last_taken_ = by_tags_ ? Home{} : home;
  has_numbers_ |= home.end == 0;
  const auto [known, is_new] = ends_.try_emplace(home.begin, home.end);
  if (!is_new && std::exchange(known->second, home.end) == home.end) return;
  in_all_ = {std::max(in_all_.begin, buffer.begin), std::min(in_all_.end, buffer.end)};
  buffers_digest_ += fold(home.end, home.begin);
  ++taken_;
}

Origins::Home Origins::starting_at(std::uint32_t offset) const {
  const auto found = ends_.find(offset);
  return found != ends_.end() && !by_tags_ ? Home{offset, found->second} : Home{};
}

bool Origins::hand_over(Home home, std::uint32_t offset, unsigned key) {
  arguments_[key % arguments_.size()] = {key, offset, home};
  return offset < home.begin || offset >= home.end;
}

Origins::Home Origins::take_over(std::uint32_t offset, unsigned key) {
  Argument& argument = arguments_[key % arguments_.size()];
  return argument.key == key && argument.offset == offset ? std::exchange(argument, {}).home : Home{};
}

std::optional<Range> Origins::weigh(Home claimed, Range bytes) const {
  const Range home = range_of(claimed);
  if (claimed.end == 0) {
    // Where the bytes are in every buffer taken, it does not matter which one the pointer came from.
    const bool is_certain = taken_ != 0 && !has_numbers_ && (taken_ == 1 || in_all_.covers(bytes));
    return is_certain ? std::optional(in_all_) : std::nullopt;
  }
  if (home.overlaps(bytes)) return home;
  const auto subtracted = subtracted_.lower_bound(claimed.begin);
  return subtracted != subtracted_.end() && *subtracted < claimed.end ? std::nullopt : std::optional(home);
}

void Origins::note_difference(std::uint32_t offset) {
  if (!by_tags_ && subtracted_.insert(offset).second) subtracted_digest_ = fold(subtracted_digest_, offset);
}

void Origins::claim(Home home, std::uint32_t offset, std::uint32_t bytes, bool is_recorded) {
  isa::VectorFunction* const function = isa::Issuer::running->recording;
  Claim& made = function != nullptr ? in_function_.emplace_back() : recent_.add();
  made.home = home;
  made.offset = offset;
  made.bytes = bytes;
  if (function == nullptr) return;
  made.op = function->draft().size() - (is_recorded ? 1 : 0);
  claims_digest_ = fold(claims_digest_, std::bit_cast<std::uint64_t>(home) + made.op);
}

Origins::Claim& Origins::RecentClaims::add() {
  if (open_.size() == open_.capacity()) open_.erase(open_.begin());
  return open_.emplace_back();
}

Origins::Home Origins::RecentClaims::take(Range bytes) {
  Claim* found = nullptr;
  for (Claim& claim : open_) {
    if (claim.holds(bytes.begin) && (found == nullptr || range_of(found->home).covers(bytes))) found = &claim;
  }
  if (found == nullptr) return {};
  const Home home = found->home;
  *found = open_.back();
  open_.pop_back();
  return home;
}

Origins::Home Origins::RecentClaims::of_operand(Range bytes) const {
  Home found{};
  for (const Claim& claim : open_) {
    if (claim.bytes != 0 || claim.home.end == 0 || claim.offset != bytes.begin) continue;
    if (found.end == 0 || range_of(found).covers(bytes)) found = claim.home;
  }
  return found;
}

void Origins::RecentClaims::drop_operands() {
  const auto is_operand = [](const Claim& claim) { return claim.bytes == 0; };
  open_.erase(std::remove_if(open_.begin(), open_.end(), is_operand), open_.end());
}

void Origins::end_function() {
  in_function_.clear();
  claims_digest_ = 0;
}

}  // namespace ascsim::check

namespace ascsim::origins {
namespace {

using check::Origins;

/// Null unless the address is in UB's 4 GiB, where its low half is the offset.
[[gnu::always_inline]] inline Origins* for_address(Word address) {
  const isa::Issuer* core = isa::Issuer::running;
  if (core == nullptr || address - reinterpret_cast<Word>(core->state.ub) > UINT32_MAX) return nullptr;
  return Origins::running();
}

}  // namespace

Home last_taken(Word address) noexcept {
  const Origins* const origins = for_address(address);
  return origins != nullptr ? origins->last_taken() : Home{};
}

Home starting_at(Word address) noexcept {
  const Origins* const origins = for_address(address);
  return origins != nullptr ? origins->starting_at(address) : Home{};
}

bool hand_over(Home home, Word address, unsigned key) noexcept {
  Origins* const origins = for_address(address);
  return origins != nullptr && origins->hand_over(home, address, key);
}

Home take_over(Word address, unsigned key) noexcept {
  Origins* const origins = for_address(address);
  return origins != nullptr ? origins->take_over(address, key) : Home{};
}

void claim_operand(Home home, Word address) noexcept {
  if (Origins* const origins = Origins::running()) origins->claim(home, address, 0);
}

void claim_element(Home home, Word address, Word bytes) noexcept {
  if (Origins* const origins = for_address(address)) origins->claim(home, address, bytes);
}

void note_difference(Word address) noexcept {
  if (Origins* const origins = Origins::running()) origins->note_difference(address);
}

}  // namespace ascsim::origins
