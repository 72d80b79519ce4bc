#include <fmt/core.h>

#include "models/isa/fault.h"
#include "models/isa/gm_space.h"
#include "tikicpulib.h"

using ascsim::Kind;
using ascsim::isa::GmSpace;

void* AscendC::GmAlloc(std::size_t size) {
  void* memory = GmSpace::instance().allocate(std::max<std::size_t>(size, 1));
  if (!memory) ascsim::stop(Kind::limit, fmt::format("GmAlloc: GM has no room for {} bytes", size));
  return memory;
}

void AscendC::GmFree(void* pointer) {
  if (pointer && !GmSpace::instance().release(pointer)) {
    ascsim::error(Kind::bad_argument, "GmFree: the pointer is not from GmAlloc, or was freed before");
  }
}

void AscendC::SetKernelMode(KernelMode mode) {
  if (mode == KernelMode::AIC_MODE) {
    ascsim::stop(Kind::unsupported,
                 "SetKernelMode: AIC_MODE starts cube cores, and ascsim models only vector cores");
  }
}
