#include "sim/check/gm_history.h"

#include <tuple>
#include <utility>

namespace ascsim::check {
namespace {

/// Enough to find a block's own series among those of every other core.
constexpr std::size_t kSearchDepth = 160;

}  // namespace

bool GmHistory::Series::extend(const Series& single) {
  if (single.bytes != bytes || single.begin <= begin || single.stamp < stamp) return false;
  if (count == 1 && single.stamp - stamp <= UINT32_MAX) {
    stride = static_cast<std::uint16_t>(single.begin - begin);
    stamp_step = static_cast<std::uint32_t>(single.stamp - stamp);
  }
  if (element(count).begin != single.begin || stamp_of(count) != single.stamp) return false;
  ++count;
  return true;
}

void GmHistory::List::add(const Series& single) {
  bool placed = false;
  int own_seen = 0;
  const std::size_t oldest = series.size() - std::min(series.size(), kSearchDepth);
  for (std::size_t i = series.size(); i > oldest && own_seen < 3; --i) {
    Series& known = series[i - 1];
    if (known.author != single.author) continue;
    ++own_seen;
    if (known.begin == single.begin && known.bytes == single.bytes) {
      // A second pass over the same bytes replaces the first, element by element.
      known.begin = static_cast<std::uint16_t>(known.begin + known.stride);
      known.stamp += known.stamp_step;
      if (--known.count == 0) series.erase(series.begin() + static_cast<std::ptrdiff_t>(i - 1));
      break;
    }
    placed = placed || known.extend(single);
  }
  if (placed) return;
  series.push_back(single);
  if (series.size() >= compact_at) compact();
}

void GmHistory::List::compact() {
  std::vector<Series> singles;
  for (const Series& each : series) {
    for (std::uint32_t i = 0; i < each.count; ++i) {
      singles.push_back(
          {each.author, 0, each.stamp_of(i), static_cast<std::uint16_t>(each.element(i).begin), each.bytes});
    }
  }
  std::ranges::sort(singles, {},
                    [](const Series& s) { return std::tuple(s.author, s.bytes, s.begin, ~s.stamp); });
  series.clear();
  const Series* previous = nullptr;
  for (const Series& single : singles) {
    const bool same_author = previous != nullptr && previous->author == single.author;
    const bool repeated = same_author && previous->bytes == single.bytes && previous->begin == single.begin;
    if (!repeated && !(same_author && series.back().extend(single))) series.push_back(single);
    previous = &single;
  }
  compact_at = std::max(compact_at, static_cast<std::uint32_t>(2 * series.size()));
}

void GmHistory::clear() {
  for (const std::uint64_t number : used_) pages_[number] = {};
  used_.clear();
}

void GmHistory::add(const GmAuthor& author, Range bytes, Stamp stamp) {
  for_each_page(bytes, [&](std::uint64_t number, Range part) {
    if (number >= pages_.size()) pages_.resize(number + 1);
    Page& page = pages_[number];
    __builtin_prefetch(&page + 1);  // a loop goes there next
    if (page.reads.series.empty() && page.writes.series.empty()) used_.push_back(number);
    (only_reads(author.use) ? page.reads : page.writes)
        .add({author, 0, stamp, static_cast<std::uint16_t>(part.begin),
              static_cast<std::uint16_t>(part.size())});
  });
}

}  // namespace ascsim::check
