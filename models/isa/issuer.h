// The port through which instructions reach the core whose kernel is running.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "models/isa/instruction.h"
#include "models/isa/scalar.h"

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
  /// Null while host code or a pipe runs.
  static inline Issuer* running = nullptr;

  CoreState state;
  const char* library_call = nullptr;
  std::uint64_t library_calls = 0;  // tells one call from the next
  bool hidden_from_compiler = false;
  VectorFunction* recording = nullptr;
  int vf_depth = 0;
  std::vector<std::shared_ptr<void>> locals;  // see block_local()

  virtual void issue(std::unique_ptr<Instruction> instruction) = 0;
  virtual void issue(const Sync& sync) = 0;
  virtual void access(const ScalarAccess& access) = 0;
  virtual void clean_data_cache(std::optional<std::uint64_t> gm_offset) = 0;
  virtual void await_gm(const std::function<bool()>& ready, const char* what) = 0;
  virtual const VectorResults& results() = 0;
  virtual void spend(Cycles cycles) = 0;
  virtual Cycles time() = 0;
  virtual void declare_buffer(Range bytes) = 0;
  virtual void begin_vf() = 0;
  virtual void end_vf() = 0;

 protected:
  ~Issuer() = default;
};

[[noreturn]] void stop_outside_kernel();

inline Issuer& issuer() {
  if (Issuer::running == nullptr) stop_outside_kernel();
  return *Issuer::running;
}

std::size_t new_local_slot();

template <class T>
[[gnu::noinline]] T& make_local(std::size_t slot) {
  std::vector<std::shared_ptr<void>>& locals = issuer().locals;
  if (locals.size() <= slot) locals.resize(slot + 1);
  locals[slot] = std::make_shared<T>();
  return *static_cast<T*>(locals[slot].get());
}

/// The running block's own `T`, made on first use. For state that only one family of calls needs.
template <class T>
T& block_local() {
  static const std::size_t slot = new_local_slot();
  const std::vector<std::shared_ptr<void>>& locals = issuer().locals;
  return slot < locals.size() && locals[slot] ? *static_cast<T*>(locals[slot].get()) : make_local<T>(slot);
}

}  // namespace ascsim::isa
