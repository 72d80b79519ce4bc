#include "sim/check/races/gm_archive.h"

#include <bit>
#include <iterator>
#include <tuple>
#include <utility>

namespace ascsim::check {
namespace {

/// Scattered accesses pair up by chance, into series that span much and touch little.
constexpr std::uint32_t kShortestWithGaps = 16;
constexpr std::size_t kLargeCrowd = 64;

int power_of(const GmSeries& series) {
  return static_cast<int>(std::bit_width(series.end() - series.begin - 1));
}

std::uint64_t place(GmUse use, int power, std::uint64_t begin) {
  return static_cast<std::uint64_t>(use) << 40 | static_cast<std::uint64_t>(power) << 32 | begin;
}
std::uint64_t place_of(const GmSeries& series) {
  return place(series.author.use, power_of(series), series.begin);
}

auto shape_of(const GmSeries& s) {
  return std::tuple(s.bytes, s.stride, s.count, s.author.site, s.author.pipe);
}
bool same_crowd(const GmSeries& a, const GmSeries& b) {
  return a.begin == b.begin && a.author.use == b.author.use && shape_of(a) == shape_of(b);
}

/// Of one author's passes over the same bytes, the newest comes first.
bool before(const GmSeries& a, const GmSeries& b) {
  if (place_of(a) != place_of(b)) return place_of(a) < place_of(b);
  return std::tuple(shape_of(a), a.author.block, b.stamp) < std::tuple(shape_of(b), b.author.block, a.stamp);
}

bool replaces(const GmSeries& newer, const GmSeries& older) {
  return newer.author.block == older.author.block && same_crowd(newer, older) &&
         newer.stamp_of(newer.count - 1) >= older.stamp_of(older.count - 1);
}

/// The first crowd of `rest`, found in steps that double.
std::span<const GmSeries> first_crowd(std::span<const GmSeries> rest) {
  const auto belongs = [&](const GmSeries& series) { return same_crowd(series, rest.front()); };
  std::size_t beyond = 1;
  while (beyond < rest.size() && belongs(rest[beyond])) beyond *= 2;
  return {rest.begin(), std::ranges::partition_point(rest.first(std::min(beyond, rest.size())), belongs)};
}

}  // namespace

GmArchive::Run::Run(std::vector<GmSeries> sorted) : series(std::move(sorted)) {
  series.erase(std::unique(series.begin(), series.end(), replaces), series.end());
  for (const GmSeries& each : series) lengths[static_cast<int>(each.author.use)] |= 1U << power_of(each);
}

void GmArchive::add(std::span<const GmSeries> series) {
  std::vector<GmSeries> sorted;
  sorted.reserve(series.size());
  for (const GmSeries& each : series) {
    if (each.count >= kShortestWithGaps || (each.count > 2 && each.stride <= each.bytes)) {
      sorted.push_back(each);
      continue;
    }
    for (std::uint32_t i = 0; i < each.count; ++i)
      sorted.push_back(
          {each.author, 0, each.stamp_of(i), static_cast<std::uint16_t>(each.element(i).begin), each.bytes});
  }
  const auto order = [](const GmSeries& a, const GmSeries& b) { return before(a, b); };
  std::ranges::sort(sorted, order);
  for (; !runs_.empty() && runs_.back().series.size() <= 2 * sorted.size(); runs_.pop_back()) {
    std::vector<GmSeries> merged;
    merged.reserve(runs_.back().series.size() + sorted.size());
    std::ranges::merge(runs_.back().series, sorted, std::back_inserter(merged), order);
    sorted = std::move(merged);
  }
  runs_.emplace_back(std::move(sorted));
}

void GmArchive::search(Range part, unsigned uses, const GmPast& past, const Visit& visit) {
  for (Run& run : runs_) {
    for (unsigned left = uses; left != 0; left &= left - 1) {
      const int use = std::countr_zero(left);
      for (unsigned powers = run.lengths[use]; powers != 0; powers &= powers - 1)
        run.search(part, static_cast<GmUse>(use), std::countr_zero(powers), past, visit);
    }
  }
}

void GmArchive::Run::search(Range part, GmUse use, int power, const GmPast& past, const Visit& visit) {
  const std::uint64_t earliest = part.begin - std::min(part.begin, (std::uint64_t{1} << power) - 1);
  const auto key = [](const GmSeries& each) { return place_of(each); };
  std::span<const GmSeries> rest(std::ranges::lower_bound(series, place(use, power, earliest), {}, key),
                                 series.end());
  while (!rest.empty() && place_of(rest.front()) < place(use, power, part.end)) {
    const std::span crowd = first_crowd(rest);
    rest = rest.subspan(crowd.size());
    const std::optional element = crowd.front().last_in(part);
    if (!element || (crowd.size() >= kLargeCrowd && has_passed(crowd, past))) continue;
    for (const GmSeries& each : crowd) {
      if (!past.holds(each.author, each.stamp_of(*element)) && visit(each, *element)) break;
    }
  }
}

bool GmArchive::Run::has_passed(std::span<const GmSeries> crowd, const GmPast& past) {
  const auto [known, is_new] = crowds.try_emplace(crowd.data());
  GmAuthor author = crowd.front().author;
  for (const GmSeries& each : crowd.first(is_new ? crowd.size() : 0)) {
    Stamps last{};
    last[author.pipe] = each.stamp_of(each.count - 1);
    known->second.raise(each.author.block, last);
  }
  return known->second.within(past.clock.of_blocks(), [&](std::uint32_t block, const Stamps& last) {
    author.block = block;
    return past.holds(author, last[author.pipe]);
  });
}

}  // namespace ascsim::check
