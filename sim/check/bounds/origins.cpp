#include "sim/check/bounds/origins.h"

#include <algorithm>
#include <utility>

#include "models/isa/issuer.h"
#include "models/vf/vector_function.h"

namespace ascsim::check {
namespace {

struct Link {
  Origins* origins = nullptr;
};

Range range_of(origins::Home home) { return {home.begin, home.end}; }

origins::Home home_of(Range buffer, bool inferred) {
  return {static_cast<unsigned>(buffer.begin), static_cast<unsigned>(buffer.end), inferred};
}

}  // namespace

Origins* Origins::running() {
  return isa::Issuer::running != nullptr ? isa::block_local<Link>().origins : nullptr;
}

void Origins::take(Range buffer) {
  isa::block_local<Link>().origins = this;
  last_taken_ = home_of(buffer, false);
}

Origins::Home Origins::starting_at(std::uint32_t offset) const {
  // With pointers made from numbers, a buffer's start may be the base of all that follows.
  if (targets.anywhere() || ambiguous_.contains(offset)) return {};
  const Targets::Target* target = targets.holding({offset, offset + 1ULL});
  return target != nullptr && (target->bytes.begin == offset || kept_.contains(offset))
             ? home_of(target->bytes, true)
             : Home{};
}

bool Origins::hand_over(Home home, std::uint32_t offset, unsigned key) {
  if (home.end == 0) return false;
  arguments_[key % arguments_.size()] = {key, offset, home};
  const bool has_left = offset < home.begin || offset >= home.end;
  if (has_left) ambiguous_.insert(offset);
  if (!has_left && offset != home.begin) kept_.insert(offset);
  return has_left;
}

Origins::Home Origins::take_over(std::uint32_t offset, unsigned key) {
  Argument& argument = arguments_[key % arguments_.size()];
  return argument.key == key && argument.offset == offset ? std::exchange(argument, {}).home
                                                          : starting_at(offset);
}

std::optional<Origins::Known> Origins::weigh(Home home, Range bytes) const {
  if (home.end == 0) return std::nullopt;
  const Known known{range_of(home), home.inferred != 0};
  if (known.home.covers(bytes)) return known;
  // The start of one buffer is also the end of the one before.
  if (known.inferred && bytes.begin < home.begin) return std::nullopt;
  const auto subtracted = subtracted_.lower_bound(home.begin);
  if (subtracted != subtracted_.end() && *subtracted < home.end && !known.home.overlaps(bytes))
    return std::nullopt;
  return known;
}

void Origins::note_difference(std::uint32_t offset) {
  if (subtracted_.insert(offset).second) subtracted_digest_ += (offset + 1ULL) * 0xBF58476D1CE4E5B9ULL;
}

Origins::Claim& Origins::RecentClaims::add() {
  if (open_.size() == open_.capacity()) open_.erase(open_.begin());
  return open_.emplace_back();
}

Origins::Home Origins::RecentClaims::take(Range bytes, Mode mode) {
  Claim* found = nullptr;
  for (Claim& claim : open_) {
    if (claim.holds(bytes.begin) && (found == nullptr || range_of(found->home).covers(bytes))) found = &claim;
  }
  if (found == nullptr) {
    const auto written =
        std::ranges::find_if(read_, [&](const Claim& claim) { return claim.holds(bytes.begin); });
    return mode != Mode::read && written != read_.end() ? std::exchange(*written, {}).home : Home{};
  }
  const Home home = found->home;
  if (mode == Mode::read && range_of(home).covers(bytes)) read_[reads_++ % read_.size()] = *found;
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
  digest_ = 0;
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

[[gnu::always_inline]] inline void claim(Home home, Word address, Word bytes) {
  Origins* const origins = Origins::running();
  if (origins == nullptr) return;
  isa::VectorFunction* const function = isa::Issuer::running->recording;
  Origins::Claim& made = function != nullptr ? origins->claim_in_function(home) : origins->recent().add();
  made.home = home;
  made.offset = static_cast<std::uint32_t>(address);
  made.bytes = static_cast<std::uint32_t>(bytes);
  if (function != nullptr) made.op = function->draft().size();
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

void claim_operand(Home home, Word address) noexcept { claim(home, address, 0); }

void claim_element(Home home, Word address, Word bytes) noexcept {
  if (for_address(address) != nullptr) claim(home, address, bytes);
}

void note_difference(Word address) noexcept {
  if (Origins* const origins = Origins::running()) origins->note_difference(address);
}

}  // namespace ascsim::origins
