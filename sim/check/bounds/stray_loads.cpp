#include "sim/check/bounds/stray_loads.h"

#include <algorithm>

#include "models/vf/execution.h"
#include "sim/check/values/garbage.h"

namespace ascsim::check {
namespace {

using isa::SpoiledLoad;

/// What the function stores, and where. Only the bytes that it touches are copied.
std::vector<std::uint8_t> rehearse(const isa::VectorFunction& function, std::span<const std::uint8_t> ub,
                                   std::span<std::uint8_t> twin, std::span<const SpoiledLoad> spoiled) {
  for (const isa::Touch& touch : function.touched())
    std::copy_n(ub.data() + touch.offset, touch.bytes, twin.data() + touch.offset);
  isa::VectorResults results;
  isa::Memory memory{twin.data(), static_cast<std::uint32_t>(twin.size()), &results, 0, true};
  isa::execute_whole(function, memory, spoiled);

  std::vector<std::uint8_t> stored(memory.fault.begin(), memory.fault.end());
  for (const isa::Touch& touch : memory.touched) {
    if (touch.mode == Mode::read) continue;
    const auto* const place = reinterpret_cast<const std::uint8_t*>(&touch.offset);
    stored.insert(stored.end(), place, place + sizeof touch.offset);
    stored.insert(stored.end(), &twin[touch.offset], &twin[touch.offset] + touch.bytes);
  }
  return stored;
}

}  // namespace

bool loads_matter(const isa::VectorFunction& function, std::span<const std::uint8_t> ub,
                  std::span<const Suspect> loads) {
  if (function.interrupted()) return true;
  std::vector<std::uint8_t>& twin = function.cache().spare_ub;
  twin.resize(ub.size());
  const std::vector<std::uint8_t> plain = rehearse(function, ub, twin, {});
  return std::ranges::any_of(kGarbage, [&](std::uint8_t garbage) {
    std::vector<SpoiledLoad> spoiled;
    for (const Suspect& load : loads) spoiled.push_back({load.op, load.home, garbage});
    return rehearse(function, ub, twin, spoiled) != plain;
  });
}

}  // namespace ascsim::check
