// The checker's part in SIMT functions.
#include "sim/check/checker.h"

namespace ascsim::check {

void Checker::on_thread_sync(Place place, const Step& step, const ThreadSync& sync) {
  if (sync.kind == ThreadSync::Kind::begin) threads_.begin(place, step, ordering_.before(place, step));
  threads_.sync(place, sync);
}

void Checker::on_thread_access(Place place, const ThreadAccess& access) {
  const Mode mode = access.mode();
  const bool written = threads_.access(place, access);
  const auto check_value = [&](Mode as) {
    uninitialized_.scalar_access(
        place, {{access.space, as, isa::ScalarPath::pointer, access.bytes}, access.site}, "a thread");
  };
  const bool needs_value = !written && mode != Mode::write && access.use != simt::Use::exchange;
  if (access.space == Space::ub) {
    if (needs_value) check_value(Mode::read);
    if (mode != Mode::read) check_value(Mode::write);
    return overruns_.thread_access(place, access);
  }
  if (access.use == simt::Use::fresh_read || mode == Mode::atomic) overruns_.trails().note_meeting();
  if (needs_value && allocations_.may_be_unwritten(access.bytes)) check_value(mode);
  if (!gm_.may_meet(access.bytes, mode)) return;
  const ThreadOrder::Function& function = threads_.order().function_at(place);
  const Clock& clock = threads_.order().clock(place);
  const RaceEnd end{.site = function.site, .block = place.block, .pipe = Pipe::v, .call = "SIMT function"};
  gm_.check_thread({place, {end, function.stamp, clock.own}, clock, true}, access.bytes, mode);
}

void Checker::retire_threads(const Accessor& accessor, const isa::Instruction& function) {
  threads_.end(accessor.place);
  for (const isa::Access& access : function.footprint())
    access.space == Space::gm ? host_.access(access.region, access.mode) : local_.check(accessor, access);
  for (const isa::Access& access : function.footprint()) {
    if (access.space != Space::gm) local_.record(accessor, access);
  }
}

void Checker::settle_threads(Range bytes) {
  threads_.settle(bytes, [&](const ThreadOrder::Function& function, Mode mode, Range run) {
    gm_.add_threads(function.block, function.site, function.stamp, run, mode);
    if (mode != Mode::read) allocations_.write({run.begin, run.size()});
  });
}

void Checker::settle_threads(const Step& step) {
  for (const isa::Access& access : step.instruction->footprint()) {
    if (access.space == Space::gm) settle_threads(access.hull());
  }
}

}  // namespace ascsim::check
