#include "sim/check/bounds/buffers.h"

#include <algorithm>

namespace ascsim::check {

void Buffers::declare(Place place, Range bytes, Site site) {
  std::vector<Buffer>& buffers = cores_[place.core];
  std::erase_if(buffers, [&](const Buffer& old) { return bytes.covers(old.bytes); });
  buffers.push_back({bytes, site});
}

Site Buffers::site_of(Place place, std::uint64_t offset) const {
  const std::vector<Buffer>& buffers = cores_[place.core];
  const auto newest = std::find_if(buffers.rbegin(), buffers.rend(), [&](const Buffer& each) {
    return each.bytes.covers({offset, offset + 1});
  });
  return newest == buffers.rend() ? 0 : newest->site;
}

}  // namespace ascsim::check
