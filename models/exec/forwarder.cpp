#include "models/exec/forwarder.h"

namespace ascsim {
namespace {

/// Kernels need their operands aligned to their lanes, which GM does not promise.
bool keeps_alignment(const SizedCall& copy) { return (copy.read(0).begin - copy.written().begin) % 8 == 0; }

/// For a test of `drop_if`.
bool make(const SizedCall& held) {
  held.call();
  return true;
}

}  // namespace

template <class Test>
void Forwarder::drop_if(Test&& test) {
  for (std::size_t i = count_; i-- > 0;) {
    if (test(held_[i])) held_[i] = held_[--count_];
  }
}

bool Forwarder::forward(SizedCall& sized, int source) {
  const Range wanted = sized.read(source);
  if (wanted.size() == 0) return true;
  for (std::size_t i = 0; i < count_; ++i) {
    const SizedCall& load = held_[i];
    if (load.pipe != Pipe::mte2 || !load.written().covers(wanted)) continue;
    sized.call.sources[source] =
        static_cast<const char*>(load.call.sources[0]) + (wanted.begin - load.written().begin);
    return true;
  }
  drop_if([&](const SizedCall& held) { return held.written().overlaps(wanted) && make(held); });
  return false;
}

bool Forwarder::run_into_gm(const SizedCall& store) const {
  for (std::size_t i = 0; i < count_ && keeps_alignment(store); ++i) {
    if (held_[i].written() != store.read(0)) continue;
    lanes::Call call = held_[i].call;
    call.dst = store.call.dst;
    call();
    return true;
  }
  return false;
}

void Forwarder::run(SizedCall sized) {
  const Range target = sized.written();
  if (sized.pipe == Pipe::mte3) {
    // It is about to change what these would read.
    drop_if([&](const SizedCall& held) {
      return (held.read(0).overlaps(target) || held.read(1).overlaps(target) ||
              held.read(2).overlaps(target)) &&
             make(held);
    });
    if (run_into_gm(sized)) return;
    forward(sized, 0);
    return sized.call();
  }

  bool holds = sized.pipe == Pipe::v || keeps_alignment(sized);
  for (int source = 0; source < 3 && sized.pipe == Pipe::v; ++source) holds &= forward(sized, source);
  drop_if([&](const SizedCall& held) {
    return held.written().overlaps(target) && (target.covers(held.written()) || make(held));
  });
  if (!holds) return sized.call();
  if (count_ == held_.size()) finish();
  held_[count_++] = sized;
}

void Forwarder::finish() { drop_if(make); }

}  // namespace ascsim
