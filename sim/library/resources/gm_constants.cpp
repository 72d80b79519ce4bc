// The program's constants, copied into GM when a tensor first points at one.
#include <link.h>

#include "ascsim/api/tensor.h"
#include "models/memory/gm_space.h"

namespace ascsim::api {
namespace {

struct Search {
  std::uintptr_t address;
  Range segment;  // the read-only one that holds it
};

int find_segment(dl_phdr_info* module, std::size_t /*size*/, void* data) {
  Search& search = *static_cast<Search*>(data);
  for (int index = 0; index < module->dlpi_phnum; ++index) {
    const auto& header = module->dlpi_phdr[index];
    const std::uintptr_t begin = module->dlpi_addr + header.p_vaddr;
    if (header.p_type != PT_LOAD || (header.p_flags & PF_W) != 0 || search.address - begin >= header.p_memsz)
      continue;
    search.segment = {begin, begin + header.p_memsz};
    return 1;
  }
  return 0;
}

}  // namespace

void* gm_address(const volatile void* address) {
  void* const given = const_cast<void*>(address);
  isa::GmSpace& gm = isa::GmSpace::current();
  Search search{reinterpret_cast<std::uintptr_t>(given), {}};
  if (given == nullptr || gm.contains(given) || dl_iterate_phdr(find_segment, &search) == 0) return given;

  const std::uint64_t offset = search.address - search.segment.begin;
  return gm.copy_of(static_cast<std::uint8_t*>(given) - offset, search.segment.size()) + offset;
}

}  // namespace ascsim::api
