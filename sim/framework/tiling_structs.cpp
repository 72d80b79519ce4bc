#include <algorithm>

#include "register/tilingdata_base.h"

namespace ascsim::runtime {
namespace {

struct Diverted {
  const void* data;
  std::size_t bytes;
  void* buffer;
};

// Never destroyed, since a static structure may end after it.
std::vector<Diverted>& diverted = *new std::vector<Diverted>;

}  // namespace

void divert_tiling_data(const void* data, std::size_t bytes, void* buffer) {
  diverted.push_back({data, bytes, buffer});
}

void deliver_tiling_data(const void* data) {
  const auto found = std::ranges::find(diverted, data, &Diverted::data);
  if (found == diverted.end()) return;
  std::memcpy(found->buffer, data, found->bytes);
  diverted.erase(found);
}

void deliver_all_tiling_data() {
  while (!diverted.empty()) deliver_tiling_data(diverted.front().data);
}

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
