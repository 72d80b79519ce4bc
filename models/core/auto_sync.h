// The synchronisation that the vendor's compiler inserts: barriers between dependent vector instructions on
// dav-2201, and events between the scalar unit and each other pipe.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "models/events/observer.h"
#include "models/isa/instruction.h"
#include "models/machine/core_kind.h"
#include "models/support/access_log.h"

namespace ascsim {

/// Follows a block in program order. It is the model's own, so that checking cannot affect a run. A stamp
/// is a place in program order.
class AutoSync {
 public:
  explicit AutoSync(const CoreKind& kind) : spaces_(kind.space_count()), logs_(kind.units.size() * spaces_) {}

  void reset();

  /// Whether `pipe` must wait for `earlier` before it makes these accesses. Stamps up to `ignored` do not
  /// count.
  bool must_wait(Pipe pipe, Pipe earlier, std::span<const isa::Access> accesses,
                 std::uint64_t ignored) const {
    const std::uint64_t covered =
        std::max(ignored, std::max(clocks_[pipe][earlier], clocks_[Pipe::s][earlier]));
    return newest_[earlier] > covered && conflicts(earlier, accesses, covered);
  }

  void record(Pipe pipe, std::span<const isa::Access> accesses, std::uint64_t stamp);
  void record_scalar(const isa::Access& access, std::uint64_t stamp);
  [[gnu::always_inline]] void record(const Step& step) {
    if (step.sync.kind == isa::SyncKind::set_flag) {
      release(released_[step], step.pipe, step.index);
    } else if (step.sync.kind != isa::SyncKind::wait_flag) {
      record_other(step.sync, step.index);
    } else if (step.lead >= 0) {  // a wait that comes before its set tells the compiler nothing
      join(clocks_[step.pipe], released_[step]);
    }
  }

 private:
  using Clock = PerPipe<std::uint64_t>;

  struct Entry {
    Region region;
    std::uint64_t stamp;
  };

  /// Only the newest access to a region matters, and kernels reuse a few. Those are renewed in place.
  struct Log {
    std::uint32_t recent_count = 0;
    std::array<Entry, 4> recent{};  // in no order, and none older than an entry of `older`
    isa::AccessLog<Entry> older;

    void add(const Region& region, std::uint64_t stamp);
    bool conflicts(const isa::Access& access, std::uint64_t covered) const;
  };
  struct Logs {
    Log reads;
    Log writes;
  };

  [[gnu::always_inline]] void release(Clock& released, Pipe pipe, std::uint64_t stamp) const {
    released = clocks_[pipe];
    join(released, clocks_[Pipe::s]);
    released[pipe] = stamp;
  }
  bool conflicts(Pipe earlier, std::span<const isa::Access> accesses, std::uint64_t covered) const;
  void record_other(const isa::Sync& sync, std::uint64_t stamp);
  Log& log_of(Pipe pipe, const isa::Access& access);

  Clock newest_;  // each pipe's last access
  PerPipe<Clock> clocks_;
  std::size_t spaces_;
  std::vector<Logs> logs_;  // by pipe, then by space
  PerPair<Clock> released_;
  std::array<Clock, isa::kMutexIds> mutexes_{};
};

}  // namespace ascsim
