#include "sim/advise/unit_roles.h"

namespace ascsim::advise {

using isa::Sync;
using isa::SyncKind;
using Verdict = Judgement::Verdict;

bool is_event(const SyncGroup& unit) {
  return !any_call(unit, [](const Call& call) {
    return call.sync.kind != SyncKind::set_flag && call.sync.kind != SyncKind::wait_flag;
  });
}

bool is_replaceable(const SyncGroup& unit) {
  const SyncKind kind = unit.first().sync.kind;
  if (unit.first().in_sync_all) return false;
  if (is_event(unit)) return unit.written.size() == 2 && !any_call(unit, &Call::split);
  return unit.written.size() == 1 &&
         (kind == SyncKind::barrier || kind == SyncKind::barrier_all || kind == SyncKind::none);
}

std::optional<Verdict> never_tried(const SyncGroup& unit) {
  if (unit.paired_with_library) return Verdict::paired_with_library;
  if (!any_call(unit, [](const Call& call) { return !call.compiled_away; })) return Verdict::compiled_away;
  const Sync& sync = unit.first().sync;
  const bool drains_scalar = sync.kind == SyncKind::barrier_all || (is_event(unit) && sync.to() == Pipe::s);
  if (drains_scalar && !unit.first().in_sync_all && !any_call(unit, &Call::precedes_work))
    return Verdict::closing;
  return std::nullopt;
}

std::optional<Verdict> excused(const SyncGroup& unit) {
  if (!is_event(unit)) return std::nullopt;
  if (unit.first().sync.from() == Pipe::s && any_call(unit, &Call::after_scalar_read))
    return Verdict::scalar_value;
  const auto primes = [&](const SyncGroup::Written& written) {
    return written.calls.front().sync.kind == SyncKind::set_flag &&
           (std::ranges::none_of(written.calls, &Call::follows_work) ||
            (unit.written.size() > 2 && std::ranges::none_of(written.calls, &Call::reopens)));
  };
  const bool around_a_loop = unit.written.size() > 2 || !any_call(unit, &Call::precedes_work);
  if (around_a_loop && std::ranges::any_of(unit.written, primes)) return Verdict::priming;
  return std::nullopt;
}

}  // namespace ascsim::advise
