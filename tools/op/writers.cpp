#include "tools/op/writers.h"

#include <fmt/core.h>

#include <algorithm>

#include "models/memory/gm_space.h"

namespace ascsim::op {
namespace {

std::uint64_t offset_of(const void* tensor) { return isa::GmSpace::current().offset_of(tensor); }

}  // namespace

void Writers::watch(const void* tensor, std::size_t count, std::size_t element_bytes) {
  tensors_[offset_of(tensor)] = {element_bytes, std::vector<std::uint32_t>(count)};
}

const Writers::Writer* Writers::writer_of(const void* tensor, std::size_t element) const {
  const std::uint32_t wanted = tensors_.at(offset_of(tensor)).writers.at(element);
  const auto found =
      std::ranges::find_if(numbers_, [&](const auto& entry) { return entry.second == wanted; });
  return found != numbers_.end() ? &found->first : nullptr;
}

std::vector<bool> Writers::untouched(const void* tensor) const {
  const std::vector<std::uint32_t>& writers = tensors_.at(offset_of(tensor)).writers;
  std::vector<bool> marks(writers.begin(), writers.end());
  marks.flip();
  return marks;
}

Site Writers::site_of(const void* tensor, std::size_t element) const {
  const Writer* writer = writer_of(tensor, element);
  return writer != nullptr ? std::get<2>(*writer) : 0;
}

std::string Writers::describe(const void* tensor, std::size_t element) {
  const Writer* writer = writer_of(tensor, element);
  if (writer == nullptr) return "never written";
  const auto [core, block, site] = *writer;
  std::string text = fmt::format("written by core {}", core);
  if (block != core) text += fmt::format(" (block {})", block);
  const std::vector<Location>& frames = sources_.locate(site);
  return frames.empty() ? text : fmt::format("{} at {}:{}", text, frames.front().file, frames.front().line);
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
