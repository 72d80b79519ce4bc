// What kernel code asks of the scalar unit that runs it. Outside a kernel each of these stops the run.
#pragma once

#include <cstdint>

#include "models/isa/core_state.h"
#include "models/isa/operand.h"
#include "models/machine/machine.h"
#include "models/machine/sync.h"

namespace ascsim::isa {

bool in_kernel();
CoreState& core();

void issue(const Sync& sync);

/// Waits for the vector pipe, as the chip does when scalar code reads one of these registers.
const VectorResults& vector_results();

/// Scalar work that is not an instruction of another pipe.
void spend(Cycles cycles);
Cycles scalar_time();

enum class ScalarPath : std::uint8_t {
  tensor,    // GetValue and SetValue, which the compiler synchronises
  pointer,   // a raw dereference, which it does not see
  uncached,  // GM around the data cache; such accesses order the cores that share the address
};

/// Call these just before the access: they advance time, so that the bytes are current.
void* access_ub(UbRef place, std::uint32_t bytes, Mode mode, ScalarPath path = ScalarPath::tensor);
void access_gm(const void* address, std::uint32_t bytes, Mode mode, ScalarPath path = ScalarPath::tensor);

/// Writes back and drops the data-cache line of `address`, or every line if it is null.
void clean_data_cache(const void* address);

/// Blocks until the 32-bit word in GM satisfies `ready`, then reads it uncached. Unlike a polling loop, a
/// wait that nothing can end is seen at once; `what` names it in the deadlock report.
void await_gm(const void* word, bool (*ready)(std::int32_t value, std::int32_t wanted), std::int32_t wanted,
              const char* what);

/// The UB offset of a `__ubuf__` pointer. Stops the run if it points anywhere else; `api` names the call.
std::uint32_t ub_offset(const void* pointer, const char* api);
/// The same for a pointer that is about to be used: for an element of `bytes`, or as an instruction's
/// operand.
std::uint32_t ub_target(const void* pointer, const char* api, std::uint32_t bytes = 0);
bool is_ub(const void* pointer);

/// The `__ubuf__` pointer to `place`. Accesses through it are expected to stay in its buffer.
std::uint8_t* ub_pointer(UbRef place);

/// Tells reports which line allocated these bytes.
void declare_buffer(std::uint32_t offset, std::uint32_t bytes);

/// Marks the instructions issued in its scope as one call of `api`. They are never judged as the user's
/// synchronisation, and are ordered among themselves as automatic synchronisation would, even when it is off.
class LibraryCall {
 public:
  explicit LibraryCall(const char* api);
  ~LibraryCall();
  LibraryCall(const LibraryCall&) = delete;
  LibraryCall& operator=(const LibraryCall&) = delete;

 private:
  bool outermost_;
};

/// Hides the instructions issued in its scope from automatic synchronisation, as the C API's are.
class WithoutAutoSync {
 public:
  WithoutAutoSync();
  ~WithoutAutoSync();
  WithoutAutoSync(const WithoutAutoSync&) = delete;
  WithoutAutoSync& operator=(const WithoutAutoSync&) = delete;

 private:
  bool was_hidden_;
};

}  // namespace ascsim::isa
