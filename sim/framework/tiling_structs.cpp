#include <algorithm>

#include "register/tilingdata_base.h"

namespace ascsim::runtime {

std::vector<TilingStruct (*)()>& registered_tiling_structs() {
  static std::vector<TilingStruct (*)()> all;
  return all;
}

void note_tiling_field(DType type, const char* type_name, const char* name, std::size_t count) {
  TilingStruct& listener = *TilingStruct::listener;
  listener.depth = std::max(listener.depth, TilingStruct::nesting);
  if (TilingStruct::nesting != 0) return;
  // The kernel has neither the host's aliases nor its namespaces.
  const std::string written = type_name;
  listener.body += type != DType::none ? ascsim::name(type) : written.substr(written.rfind(':') + 1);
  listener.body += std::string(" ") + name + (count != 0 ? '[' + std::to_string(count) + "]; " : "; ");
}

}  // namespace ascsim::runtime
