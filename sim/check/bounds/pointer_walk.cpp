#include "sim/check/bounds/pointer_walk.h"

#include <algorithm>
#include <utility>

namespace ascsim::check {
namespace {

Range byte_at(std::uint64_t offset) { return {offset, offset + 1}; }

}  // namespace

void Targets::take(Range buffer) {
  ++now_;
  for (Target& known : all_) {
    if (!known.bytes.covers(buffer)) continue;
    known.taken = now_;
    return;
  }
  all_.push_back({buffer, now_});
  const std::uint64_t mixed = (buffer.begin << 32 | buffer.end) * 0x9E3779B97F4A7C15ULL;
  digest_ += (mixed ^ mixed >> 29) * 0xBF58476D1CE4E5B9ULL;
}

const Targets::Target* Targets::holding(Range bytes) const {
  const Target* found = nullptr;
  for (const Target& each : all_) {
    if (each.bytes.covers(bytes) && (found == nullptr || each.bytes.end > found->bytes.end)) found = &each;
  }
  return found;
}

Range Targets::nearest(std::uint64_t offset) const {
  const auto distance = [&](const Target& each) {
    return offset < each.bytes.begin ? each.bytes.begin - offset : offset - each.bytes.end;
  };
  return std::ranges::min(all_, {}, distance).bytes;
}

PointerWalk::Verdict PointerWalk::step(const Targets& targets, std::uint64_t offset, std::uint64_t level) {
  const std::uint64_t since = std::exchange(time_, targets.now());
  stride_ = static_cast<std::int64_t>(offset - std::exchange(offset_, offset));
  if (home_.size() == 0) return outside_ = start(targets);
  const Move move{level, stride_};
  if (!home_.covers(byte_at(offset))) return outside_ = leave(targets, move, since);
  if (std::exchange(outside_, Verdict::inside) != Verdict::inside || stride_ == 0) return Verdict::inside;

  // What looked like a change of pointer was the first of equal strides.
  if (std::exchange(hop_, {}) == move) {
    home_ = last_home_;
    return outside_ = Verdict::ran_on;
  }
  if (std::ranges::find(moves_, move) == moves_.end()) moves_[move_count_++ % moves_.size()] = move;
  return Verdict::inside;
}

PointerWalk::Verdict PointerWalk::start(const Targets& targets) {
  if (const Targets::Target* target = targets.holding(byte_at(offset_))) {
    home_ = target->bytes;
    first_place_ = offset_ - home_.begin;
    return Verdict::inside;
  }
  if (targets.anywhere()) return Verdict::inside;
  home_ = targets.nearest(offset_);
  return Verdict::strayed;
}

PointerWalk::Verdict PointerWalk::leave(const Targets& targets, Move move, std::uint64_t since) {
  const std::uint64_t before = offset_ - stride_;
  const bool same_stride = stride_ != 0 && std::ranges::find(moves_, move) != moves_.end();
  const Targets::Target* target = targets.holding(byte_at(offset_));
  if (target == nullptr) {
    if (!targets.anywhere()) return Verdict::strayed;
    if (same_stride || outside_ != Verdict::inside) return Verdict::ran_on;
    home_ = {};
    return Verdict::inside;
  }

  const Targets::Target* own = targets.holding(home_);
  const bool same_buffer = target->bytes.covers(home_) || target->bytes.covers(byte_at(before));
  const bool fresh_pointer = target->taken > since && (own == nullptr || own->taken <= since);
  if (outside_ != Verdict::inside && !fresh_pointer) return outside_;
  if (!same_buffer && !fresh_pointer) {
    const std::uint64_t place = offset_ - target->bytes.begin;
    if (same_stride) return Verdict::ran_on;
    if (place != first_place_ && place != before - home_.begin && target->bytes != last_home_)
      return Verdict::jumped;
    hop_ = move;
  }
  last_home_ = std::exchange(home_, target->bytes);
  return Verdict::inside;
}

void PointerWalk::move_home(const Targets& targets) {
  const Targets::Target* target = targets.holding(byte_at(offset_));
  last_home_ = std::exchange(home_, target != nullptr ? target->bytes : Range{});
  outside_ = Verdict::inside;
  hop_ = {};
}

}  // namespace ascsim::check
