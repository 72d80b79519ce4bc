// Changes a kernel's synchronisation as it is issued. Only the what-if replays of `advise` install one.
#pragma once

#include <cstdint>

#include "models/machine/machine.h"
#include "models/machine/sync.h"

namespace ascsim::isa {

/// Each call comes from the running kernel, and may issue synchronisation of its own.
class SyncEditor {
 public:
  /// These return whether to issue it.
  virtual bool keep(const Sync& sync, std::uint32_t site) = 0;
  virtual bool keep_automatic(const Sync& sync, std::uint32_t site) = 0;
  virtual bool keep_barrier(const void* caller) = 0;

  /// Before an instruction, or on S before an access.
  virtual void before_work(Pipe pipe) = 0;
  /// Just outside a loop of a VF.
  virtual void beside_loop(const void* loop, bool after) = 0;

 protected:
  ~SyncEditor() = default;
};

}  // namespace ascsim::isa
