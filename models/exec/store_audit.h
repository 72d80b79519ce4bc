// What a launch must note so that it can be replayed if a NaN or an infinity reaches GM.
#pragma once

#include <atomic>
#include <unordered_map>
#include <vector>

#include "models/exec/data_backlog.h"
#include "models/memory/gm_space.h"

namespace ascsim {

/// A launch that changes nothing which it has read can simply run again. Of the others' GM, this keeps the
/// old bytes.
class StoreAudit {
 public:
  static constexpr std::uint64_t kMostKeptBytes = 256 << 20;

  void begin_launch(const isa::GmSpace& gm);
  /// Just before the transfer moves its bytes.
  void note(const isa::Instruction& transfer, std::uint32_t core, std::uint8_t* ub, DataBacklog& backlog);
  /// The same for any access to GM.
  void note(const isa::Access& access);
  /// Just after a Fixpipe, which converts on the way, has stored its bytes.
  void scan_stored(const isa::Instruction& transfer);

  /// Once the backlog has settled.
  bool stored_non_finite() const { return non_finite_; }
  bool can_undo() const { return !overflowed_; }
  /// Gives back to GM what the launch read and then changed.
  void undo() const;

 private:
  static constexpr std::uint64_t kPageBytes = 16384;

  struct Use {
    const isa::GmSpace::Allocation* allocation;
    Range offsets;
    Range read{UINT64_MAX, 0};
  };
  struct Kept {
    std::uint8_t* place;
    std::vector<std::uint8_t> bytes;
  };

  Use* use_at(std::uint64_t offset);
  void keep(const Use& use, Range bytes);

  const isa::GmSpace* gm_ = nullptr;
  std::vector<Use> uses_;                         // the last few
  std::unordered_map<std::uint64_t, Use> older_;  // by their first offset
  std::unordered_map<std::uint64_t, Kept> kept_;  // by theirs
  std::uint64_t last_kept_ = UINT64_MAX;
  std::uint64_t kept_bytes_ = 0;
  bool overflowed_ = false;
  std::atomic<bool> non_finite_ = false;
};

}  // namespace ascsim
