// The synchronisation that the vendor's compiler inserts: barriers between dependent vector instructions on
// dav-2201, and events between the scalar unit and each other pipe.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "models/isa/access_log.h"
#include "models/isa/flags.h"
#include "models/isa/instruction.h"

namespace ascsim {

/// Follows a block in program order. It is the model's own, so that checking cannot affect a run. A stamp
/// is a place in program order.
class AutoSync {
 public:
  void reset() { *this = AutoSync(); }

  /// Whether `pipe` must wait for `earlier` before it makes `access`. Stamps up to `ignored` do not count.
  bool must_wait(Pipe pipe, Pipe earlier, const isa::Access& access, std::uint64_t ignored) const;

  void record(Pipe pipe, const isa::Access& access, std::uint64_t stamp);
  void record(const isa::Sync& sync, std::uint64_t stamp);

 private:
  using Clock = PerPipe<std::uint64_t>;

  struct Entry {
    Region region;
    std::uint64_t stamp;
  };
  struct Logs {
    isa::AccessLog<Entry> reads;
    isa::AccessLog<Entry> writes;
  };

  Clock release(Pipe pipe, std::uint64_t stamp) const;

  PerPipe<Clock> clocks_;
  PerPipe<std::array<Logs, 2>> logs_;  // by Space
  isa::PerFlag<Clock> flags_{};
  isa::PerFlag<int> raised_{};  // below 0 while a wait has come before its set
  std::array<Clock, isa::kMutexIds> mutexes_{};
};

}  // namespace ascsim
