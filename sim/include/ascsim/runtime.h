// What a compiled program calls in the runtime. Users never write these: the dialect and the rewriter do.
#pragma once

#include <cstddef>
#include <cstdint>

#include "ascsim/start.h"
#include "models/machine/ai_core.h"

/// Inlined so that the call into the library has the user's line, and hidden from the debugger's steps.
#define ASCSIM_API __attribute__((always_inline, artificial)) inline

namespace ascsim {
struct Parameter;
}

namespace ascsim::runtime {

struct Launch {
  const char* kernel = "";
  std::uint64_t blocks = 1;
  std::uint64_t dynamic_ub_bytes = 0;
  bool auto_sync = true;
  void (*body)(void* closure) = nullptr;  // runs once per block
  void* closure = nullptr;
  bool batch_mode = false;
  const Parameter* parameters = nullptr;
  std::size_t parameter_count = 0;
  CoreMix mix{};
};

/// Runs the kernel to its end. If it cannot end, writes the reports and exits.
void launch(const Launch& launch);

/// Before a statement of device code. `work` is a packed ScalarWork.
void scalar_code(std::uint64_t work);

/// At the top of a kernel that is built with `--cce-simd-vf-fusion=false`.
void keep_vfs_apart();

/// Gives each block its own copy of a `__BLOCK_LOCAL__` variable. Returns true.
bool register_block_local(void* variable, std::size_t bytes);

/// The storage of a `__ubuf__` array. Within a block, equal keys give the same bytes.
void* ub_array(const void* key, std::size_t bytes, std::size_t alignment);

}  // namespace ascsim::runtime
