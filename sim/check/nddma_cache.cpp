#include "sim/check/nddma_cache.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/icl/interval_map.hpp>
#include <boost/icl/interval_set.hpp>
#include <vector>

#include "models/isa/constraint.h"

namespace ascsim::check {
namespace {

using Interval = boost::icl::right_open_interval<std::uint64_t>;
using Bytes = boost::icl::interval_set<std::uint64_t, std::less, Interval>;

const isa::Constraint& kInvalidated = isa::constrain(
    {.calls = "DataCopy (NDDMA)",
     .rule = "NdDmaDci comes between two loads of the same bytes if another core writes them meanwhile",
     .kind = Kind::stale_state,
     .only_on = Arch::dav_3510});
const isa::Constraint& kInvalidatedAfterOwnWrite = isa::constrain(
    {.calls = "DataCopy (NDDMA)",
     .rule = "NdDmaDci comes between two loads of the same bytes if the core itself writes them meanwhile",
     .kind = Kind::stale_state,
     .breach = isa::Breach::warning,
     .only_on = Arch::dav_3510});

struct Writer {
  std::uint32_t block = 0;
  Site site = 0;

  bool operator==(const Writer&) const = default;
};

struct Cache {
  std::uint32_t epoch = 0;
  Range hull{UINT64_MAX, 0};
  // A transposing load has a run for each element, so runs are listed only once a write comes near.
  std::vector<Region> unlisted;
  Bytes cached;
  boost::icl::interval_map<std::uint64_t, Writer, boost::icl::partial_enricher, std::less,
                           boost::icl::inplace_identity, boost::icl::inter_section, Interval>
      stale;
};

Interval interval(Range range) { return {range.begin, range.end}; }

void report(FindingLog& findings, Place place, const Step& step, Interval bytes, Writer writer) {
  const bool own = writer.block == place.block;
  const isa::Constraint& constraint = own ? kInvalidatedAfterOwnWrite : kInvalidated;
  const Severity severity = constraint.breach == isa::Breach::warning ? Severity::warning : Severity::error;
  if (findings.repeat(constraint.kind, severity, step.site)) return;
  findings.add({.kind = constraint.kind,
                .severity = severity,
                .site = step.site,
                .message = fmt::format("{} of block {} may read old bytes from the NDDMA cache: GM [{:#x}, "
                                       "{:#x}) was written after the block last loaded it",
                                       describe(step), place.block, bytes.lower(), bytes.upper()),
                .notes = {{writer.site, fmt::format("block {} writes those bytes here", writer.block)}},
                .fix = "call NdDmaDci() before this copy"});
}

}  // namespace

struct NdDmaCache::Contents {
  Bytes hulls;  // of every load of the launch; most writes miss them
  std::vector<Cache> caches;
};

NdDmaCache::NdDmaCache(FindingLog& findings, std::uint32_t cores) : findings_(findings), cores_(cores) {}
NdDmaCache::~NdDmaCache() = default;

void NdDmaCache::begin_launch() { contents_.reset(); }

void NdDmaCache::end_block(Place place) {
  if (contents_ != nullptr) contents_->caches[place.core] = {};
}

void NdDmaCache::load(Place place, const Step& step, std::uint32_t epoch) {
  if (contents_ == nullptr) contents_ = std::make_unique<Contents>(Contents{{}, std::vector<Cache>(cores_)});
  Cache& cache = contents_->caches[place.core];
  if (cache.epoch != epoch) {
    cache = {};
    cache.epoch = epoch;
  }
  for (const isa::Access& access : step.instruction->footprint()) {
    if (access.space != Space::gm) continue;
    const Range hull = access.hull();
    if (cache.stale.find(interval(hull)) != cache.stale.end()) {
      access.region.for_each_run([&](Range run) {
        const auto found = cache.stale.find(interval(run));
        if (found != cache.stale.end())
          report(findings_, place, step, found->first & interval(run), found->second);
      });
    }
    if (!cache.unlisted.empty() && cache.unlisted.back() == access.region) continue;
    cache.unlisted.push_back(access.region);
    cache.hull = {std::min(cache.hull.begin, hull.begin), std::max(cache.hull.end, hull.end)};
    contents_->hulls.add(interval(hull));
  }
}

void NdDmaCache::write(Place place, Site site, const Region& region) {
  const Range hull = region.hull();
  if (!boost::icl::intersects(contents_->hulls, interval(hull))) return;
  for (Cache& cache : contents_->caches) {
    if (!cache.hull.overlaps(hull)) continue;
    for (const Region& loaded : cache.unlisted)
      loaded.for_each_run([&](Range run) { cache.cached.add(interval(run)); });
    cache.unlisted.clear();
    if (!boost::icl::intersects(cache.cached, interval(hull))) continue;
    region.for_each_run([&](Range run) {
      const auto [first, end] = cache.cached.equal_range(interval(run));
      for (auto each = first; each != end; ++each)
        cache.stale.set({*each & interval(run), {place.block, site}});
    });
  }
}

}  // namespace ascsim::check
