// The port through which instructions reach the core whose kernel is running.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <vector>

#include "models/isa/instruction.h"
#include "models/isa/modes.h"
#include "models/isa/scalar.h"
#include "models/machine/scalar_work.h"

namespace ascsim {
struct ScalarSpec;
namespace simt {
class ThreadBlock;
}
}  // namespace ascsim

namespace ascsim::isa {

class VectorFunction;

struct ScalarAccess {
  Space space = Space::ub;
  Mode mode = Mode::read;
  ScalarPath path = ScalarPath::tensor;
  Range bytes;
};

/// The scalar unit implements this. Kernel code reaches it through the functions of scalar.h.
class Issuer {
 public:
  static constexpr std::size_t kStackBytes = 8 << 20;

  /// Null while host code or a pipe runs, and on the host's other threads.
  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local Issuer* running = nullptr;

  CoreState state;
  Modes modes;
  const void* stack_base = nullptr;  // the kernel's frames lie below it
  const char* library_call = nullptr;
  std::uint64_t library_calls = 0;  // tells one call from the next
  bool hidden_from_compiler = false;
  bool dropping = false;  // the frames of a launch that failed are being unwound
  VectorFunction* recording = nullptr;
  simt::ThreadBlock* threads = nullptr;  // itself, if it runs SIMT threads and is not the scalar unit
  int vf_depth = 0;
  /// On a vector core whose cube core serves Matmul objects: takes the copies that only that core can make.
  void (*relay)(std::unique_ptr<Instruction> copy) = nullptr;
  /// On that cube core: the Site of the call that it serves, or 0.
  std::uint32_t lent_site = 0;
  std::array<void*, 32> locals{};  // see block_local()
  std::vector<std::shared_ptr<void>> owned_locals;

  /// False inside another such call, which then goes on.
  bool begin_library_call(const char* api) {
    if (library_call != nullptr) return false;
    library_call = api;
    ++library_calls;
    return true;
  }

  virtual void issue(std::unique_ptr<Instruction> instruction) = 0;
  virtual void issue(Sync sync) = 0;
  virtual void access(const ScalarAccess& access) = 0;
  virtual void clean_data_cache(std::optional<std::uint64_t> gm_offset) = 0;
  virtual void await_gm(const std::function<bool()>& ready, const char* what) = 0;
  virtual const VectorResults& results() = 0;
  virtual void spend(Cycles cycles) = 0;
  /// For the bookkeeping of a call of the API, whatever it takes here.
  virtual void spend_on(std::uint32_t ScalarSpec::*cost) = 0;
  virtual void run_code(ScalarWork work) = 0;
  virtual Cycles time() = 0;
  virtual void declare_buffer(Range bytes) = 0;
  virtual void take_address(Range buffer) = 0;
  /// The block whose set the last cross-core wait took.
  virtual std::uint32_t last_sender() { return 0; }
  /// For a dump of a cube core's memory.
  virtual const std::uint8_t* look_at(Space /*space*/) { return nullptr; }
  virtual void begin_vf() = 0;
  virtual void end_vf() = 0;
  /// Ends the launch, unfinished.
  [[noreturn]] virtual void abandon() = 0;

 protected:
  ~Issuer() = default;
};

[[noreturn]] void stop_outside_kernel();

inline Issuer& issuer() {
  if (Issuer::running == nullptr) stop_outside_kernel();
  return *Issuer::running;
}

std::size_t new_local_slot();

/// Slot 0 is always empty, and stands for a type that has none yet.
template <class T>
[[gnu::visibility("hidden")]] inline std::size_t local_slot = 0;

template <class T>
[[gnu::noinline, gnu::cold]] T& make_local(Issuer& core) {
  if (local_slot<T> == 0) local_slot<T> = new_local_slot();
  void* const made = core.owned_locals.emplace_back(std::make_shared<T>()).get();
  return *static_cast<T*>(core.locals.at(local_slot<T>) = made);
}

/// The running block's own `T`, made on first use. For state that only one family of calls needs.
template <class T>
[[gnu::always_inline]] inline T& block_local() {
  Issuer& core = issuer();
  void* const known = core.locals[local_slot<T>];
  return known != nullptr ? *static_cast<T*>(known) : make_local<T>(core);
}

}  // namespace ascsim::isa
