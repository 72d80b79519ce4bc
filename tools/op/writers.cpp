#include "tools/op/writers.h"

#include <fmt/core.h>

#include <algorithm>

#include "models/isa/gm_space.h"

namespace ascsim::op {
namespace {

std::uint64_t offset_of(const void* tensor) { return isa::GmSpace::instance().offset_of(tensor); }

}  // namespace

void Writers::watch(const void* tensor, std::size_t count, std::size_t element_bytes) {
  tensors_[offset_of(tensor)] = {element_bytes, std::vector<std::uint32_t>(count)};
}

std::size_t Writers::unwritten(const void* tensor) const {
  return std::ranges::count(tensors_.at(offset_of(tensor)).writers, 0U);
}

std::string Writers::describe(const void* tensor, std::size_t element) {
  const std::uint32_t wanted = tensors_.at(offset_of(tensor)).writers.at(element);
  for (const auto& [writer, number] : numbers_) {
    if (number != wanted) continue;
    const auto [core, block, site] = writer;
    std::string text = fmt::format("written by core {}", core);
    if (block != core) text += fmt::format(" (block {})", block);
    const std::vector<Location>& frames = sources_.locate(site);
    return frames.empty() ? text : fmt::format("{} at {}:{}", text, frames.front().file, frames.front().line);
  }
  return "never written";
}

void Writers::on_retire(Place place, const Step& step) {
  if (!step.instruction) return;
  for (const isa::Access& access : step.instruction->footprint()) {
    if (access.space == Space::gm && access.mode != Mode::read) note(place, step.site, access.region);
  }
}

void Writers::on_scalar_access(Place place, const ScalarEvent& event) {
  const isa::ScalarAccess& access = event.access;
  if (access.space == Space::gm && access.mode != Mode::read)
    note(place, event.site, {access.bytes.begin, access.bytes.size()});
}

void Writers::note(Place place, Site site, const Region& region) {
  auto after = tensors_.upper_bound(region.offset);
  if (region.empty() || after == tensors_.begin()) return;
  const std::uint64_t start = (--after)->first;
  Watched& tensor = after->second;
  const std::uint32_t number =
      numbers_.try_emplace({place.core, place.block, site}, numbers_.size() + 1).first->second;
  region.for_each_run([&](Range run) {
    const std::size_t end = std::min((run.end - start - 1) / tensor.element_bytes + 1, tensor.writers.size());
    for (std::size_t element = (run.begin - start) / tensor.element_bytes; element < end; ++element)
      tensor.writers[element] = number;
  });
}

}  // namespace ascsim::op
