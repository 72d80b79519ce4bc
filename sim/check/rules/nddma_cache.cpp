#include "sim/check/rules/nddma_cache.h"

#include <fmt/core.h>

#include <algorithm>
#include <variant>
#include <vector>

#include "models/events/breach.h"
#include "sim/check/values/range_map.h"

namespace ascsim::check {
namespace {

using Bytes = RangeMap<std::monostate>;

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
  RangeMap<Writer> stale;
};

void report(FindingLog& findings, Place place, const Step& step, Range bytes, Writer writer) {
  Finding finding = finding_of(writer.block == place.block ? kInvalidatedAfterOwnWrite : kInvalidated,
                               step.site, {}, "call NdDmaDci() before this copy");
  if (findings.repeat(finding.kind, finding.severity, step.site)) return;
  finding.message = fmt::format(
      "{} of block {} may read old bytes from the NDDMA cache: GM [{:#x}, {:#x}) was written after the block "
      "last loaded it",
      describe(step), place.block, bytes.begin, bytes.end);
  finding.notes = {{writer.site, fmt::format("{} writes those bytes here", block_name(writer.block))}};
  findings.add(std::move(finding));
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
    if (cache.stale.overlaps(hull)) {
      access.region.for_each_run([&](Range run) {
        cache.stale.for_each_in(
            run, [&](Range part, Writer writer) { report(findings_, place, step, part, writer); });
      });
    }
    if (!cache.unlisted.empty() && cache.unlisted.back() == access.region) continue;
    cache.unlisted.push_back(access.region);
    cache.hull = {std::min(cache.hull.begin, hull.begin), std::max(cache.hull.end, hull.end)};
    contents_->hulls.assign(hull, {});
  }
}

void NdDmaCache::write(Place place, Site site, const Region& region) {
  const Range hull = region.hull();
  if (!contents_->hulls.overlaps(hull)) return;
  for (Cache& cache : contents_->caches) {
    if (!cache.hull.overlaps(hull)) continue;
    for (const Region& loaded : cache.unlisted)
      loaded.for_each_run([&](Range run) { cache.cached.assign(run, {}); });
    cache.unlisted.clear();
    if (!cache.cached.overlaps(hull)) continue;
    region.for_each_run([&](Range run) {
      cache.cached.for_each_in(run, [&](Range part, std::monostate) {
        cache.stale.assign(part, {place.block, site});
      });
    });
  }
}

}  // namespace ascsim::check
