#include "sim/check/races/gm_history.h"

#include <utility>

namespace ascsim::check {
namespace {

/// Enough to find a block's own series among those of every other core.
constexpr std::size_t kSearchDepth = 160;
constexpr std::size_t kArchivedAtOnce = 64;
constexpr std::uint64_t kStretchBytes = 256 << 10;
constexpr std::uint64_t kLeastRowsPutOff = 16;
constexpr std::size_t kMostReadsPutOff = 1 << 21;

bool extend(GmSeries& series, const GmSeries& single) {
  if (single.bytes != series.bytes || single.begin <= series.begin || single.stamp < series.stamp)
    return false;
  if (series.count == 1 && single.stamp - series.stamp <= UINT32_MAX) {
    series.stride = static_cast<std::uint16_t>(single.begin - series.begin);
    series.stamp_step = static_cast<std::uint32_t>(single.stamp - series.stamp);
  }
  if (series.element(series.count).begin != single.begin || series.stamp_of(series.count) != single.stamp)
    return false;
  ++series.count;
  return true;
}

void add_recent(std::vector<GmSeries>& recent, const GmSeries& single) {
  bool placed = false;
  int own_seen = 0;
  const std::size_t oldest = recent.size() - std::min(recent.size(), kSearchDepth);
  for (std::size_t i = recent.size(); i > oldest && own_seen < 3; --i) {
    GmSeries& known = recent[i - 1];
    if (known.author != single.author) continue;
    ++own_seen;
    if (known.begin == single.begin && known.bytes == single.bytes) {
      if (known.stamp > single.stamp) return;
      // A second pass over the same bytes replaces the first, element by element.
      known.begin = static_cast<std::uint16_t>(known.begin + known.stride);
      known.stamp += known.stamp_step;
      if (--known.count == 0) recent.erase(recent.begin() + static_cast<std::ptrdiff_t>(i - 1));
      break;
    }
    placed = placed || extend(known, single);
  }
  if (!placed) recent.push_back(single);
}

}  // namespace

void GmHistory::clear() {
  for (const std::uint64_t number : used_) pages_[number] = {};
  used_.clear();
  reads_.clear();
  stretches_.clear();
}

std::span<GmHistory::Stretch> GmHistory::stretches_of(Range bytes) {
  const std::uint64_t end = (bytes.end - 1) / kStretchBytes + 1;
  if (end > stretches_.size()) stretches_.resize(end);
  return std::span(stretches_).first(end).subspan(bytes.begin / kStretchBytes);
}

bool GmHistory::put_off(const GmAuthor& reader, const Region& region, Stamp stamp) {
  if (region.runs() < kLeastRowsPutOff || reads_.size() == kMostReadsPutOff) return false;
  const std::span stretches = stretches_of(region.hull());
  if (std::ranges::count(stretches, Stretch::written) != 0) return false;
  std::ranges::fill(stretches, Stretch::has_reads_put_off);
  reads_.push_back({reader, region, stamp});
  return true;
}

void GmHistory::catch_up(Range bytes) {
  if (std::ranges::count(stretches_of(bytes), Stretch::has_reads_put_off) == 0) return;
  std::ranges::replace(stretches_, Stretch::has_reads_put_off, Stretch::plain);
  for (const Read& read : std::exchange(reads_, {}))
    read.region.for_each_run([&](Range run) { add(read.author, run, read.stamp); });
}

void GmHistory::add(const GmAuthor& author, Range bytes, Stamp stamp) {
  if (!reads_.empty() && !only_reads(author.use)) catch_up(bytes);
  for_each_page(bytes, [&](std::uint64_t number, Range part) {
    if (number >= pages_.size()) pages_.resize(number + 1);
    Page& page = pages_[number];
    __builtin_prefetch(&page + 1);  // a loop goes there next
    if (page.uses == 0) {
      used_.push_back(number);
      page.sole_scalar_block = author.block;
    }
    if (author.pipe != Pipe::s || author.block != page.sole_scalar_block) page.sole_scalar_block = kShared;
    if (!only_reads(author.use) && (page.uses & ~kReads) == 0)
      stretches_of({number * kPageBytes, number * kPageBytes + 1}).front() = Stretch::written;
    page.uses |= bit_of(author.use);
    std::vector<GmSeries>& recent = only_reads(author.use) ? page.reads : page.writes;
    add_recent(recent, {author, 0, stamp, static_cast<std::uint16_t>(part.begin),
                        static_cast<std::uint16_t>(part.size())});
    if (recent.size() < kSearchDepth + kArchivedAtOnce) return;
    if (!page.archive) page.archive = std::make_unique<GmArchive>();
    page.archive->add(std::span(recent).first(kArchivedAtOnce));
    recent.erase(recent.begin(), recent.begin() + kArchivedAtOnce);
  });
}

}  // namespace ascsim::check
