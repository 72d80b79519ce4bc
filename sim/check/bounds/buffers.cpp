#include "sim/check/bounds/buffers.h"

#include <algorithm>

namespace ascsim::check {

namespace {

void add(std::vector<Buffers::Buffer>& buffers, Range bytes, Site site) {
  std::erase_if(buffers, [&](const Buffers::Buffer& old) { return bytes.covers(old.bytes); });
  buffers.push_back({bytes, site});
}

Buffers::Buffer newest_at(const std::vector<Buffers::Buffer>& buffers, std::uint64_t offset) {
  const auto newest = std::find_if(buffers.rbegin(), buffers.rend(), [&](const Buffers::Buffer& each) {
    return each.bytes.covers({offset, offset + 1});
  });
  return newest == buffers.rend() ? Buffers::Buffer{} : *newest;
}

}  // namespace

void Buffers::declare(Place place, Range bytes, Site site) { add(cores_[place.core], bytes, site); }
void Buffers::declare_for_cube(Place place, Range bytes, Site site) {
  add(for_cube_[place.core], bytes, site);
}

Range Buffers::around(Place place, std::uint64_t offset) const {
  return newest_at(cores_[place.core], offset).bytes;
}

Site Buffers::site_of(Place place, std::uint64_t offset, Space space) const {
  return newest_at((space == Space::ub ? cores_ : for_cube_)[place.core], offset + isa::UbRef::base_of(space))
      .site;
}

}  // namespace ascsim::check
