#include "sim/check/values/gm_allocations.h"

#include <fmt/core.h>

#include <algorithm>

namespace ascsim::check {
namespace {

constexpr std::size_t kMostWaitingWrites = 1 << 16;

}  // namespace

void GmAllocations::add(Range bytes, Site site, std::uint32_t padding) {
  by_end_[bytes.end + padding] = {bytes, site};
  unwritten_.assign({bytes.begin, bytes.end + padding}, true);
}

void GmAllocations::remove(Range bytes) {
  bytes.end = std::max(bytes.end, padding_of(bytes.begin).end);
  by_end_.erase(bytes.end);
  unwritten_.erase(bytes);
  std::erase_if(writes_, [&](const Region& write) { return bytes.covers(write.hull()); });
  apply_writes();
}

Range GmAllocations::padding_of(std::uint64_t offset) const {
  const auto found = by_end_.upper_bound(offset);
  if (found == by_end_.end() || found->second.bytes.begin > offset) return {};
  return {found->second.bytes.end, found->first};
}

void GmAllocations::note_write(const Region& bytes) {
  if (bytes.runs() == 1) return unwritten_.erase(bytes.hull());
  writes_.push_back(bytes);
  if (writes_.size() == kMostWaitingWrites) apply_writes();
}

void GmAllocations::apply_writes() {
  for (const Region& write : writes_) write.for_each_run([&](Range run) { unwritten_.erase(run); });
  writes_.clear();
}

void GmAllocations::forget(Range bytes) {
  apply_writes();
  unwritten_.assign(bytes, true);
}

void GmAllocations::copy(std::uint64_t to, Range from) {
  const std::vector<Range> gaps = unwritten({from.begin, from.size()});
  unwritten_.erase({to, to + from.size()});
  for (const Range gap : gaps) forget({gap.begin - from.begin + to, gap.end - from.begin + to});
}

std::vector<Range> GmAllocations::unwritten(const Region& bytes) {
  std::vector<Range> parts;
  if (!unwritten_.overlaps(bytes.hull())) return parts;
  apply_writes();
  bytes.for_each_run(
      [&](Range run) { unwritten_.for_each_in(run, [&](Range part, bool) { parts.push_back(part); }); });
  return parts;
}

std::string GmAllocations::describe(Range bytes, Finding& finding) const {
  const auto found = by_end_.upper_bound(bytes.begin);
  if (found == by_end_.end() || found->second.bytes.begin > bytes.begin)
    return fmt::format("GM [{:#x}, {:#x})", bytes.begin, bytes.end);
  const auto& [whole, site] = found->second;
  finding.notes.push_back({site, "the memory is allocated here"});
  return fmt::format("bytes [{}, {}) of a GM allocation of {} bytes", bytes.begin - whole.begin,
                     bytes.end - whole.begin, whole.size());
}

}  // namespace ascsim::check
