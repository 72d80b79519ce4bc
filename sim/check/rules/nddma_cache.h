// Finds NDDMA loads that may be served old bytes by their core's NDDMA cache.
#pragma once

#include <cstdint>
#include <memory>

#include "models/events/finding.h"
#include "models/events/observer.h"
#include "models/isa/movement/shaped_copy.h"

namespace ascsim::check {

/// Whatever a block has loaded since its last NdDmaDci may still be cached: how lines are evicted is not
/// documented.
class NdDmaCache {
 public:
  NdDmaCache(FindingLog& findings, std::uint32_t cores);
  ~NdDmaCache();

  void begin_launch();
  void end_block(Place place);

  void retire(Place place, const Step& step) {
    if (step.instruction->loads_gm()) {
      if (const std::uint32_t epoch = isa::nddma_cache_epoch(*step.instruction)) load(place, step, epoch);
    } else if (step.instruction->stores_gm() && contents_ != nullptr) {
      for (const isa::Access& access : step.instruction->footprint()) {
        if (access.space == Space::gm) write(place, step.site, access.region);
      }
    }
  }

  void scalar_access(Place place, const ScalarEvent& event) {
    const isa::ScalarAccess& access = event.access;
    if (contents_ != nullptr && access.space == Space::gm && access.mode != Mode::read)
      write(place, event.site, {access.bytes.begin, access.bytes.size()});
  }

 private:
  struct Contents;

  void load(Place place, const Step& step, std::uint32_t epoch);
  void write(Place place, Site site, const Region& region);

  FindingLog& findings_;
  std::uint32_t cores_;
  std::unique_ptr<Contents> contents_;  // null until the launch's first NDDMA load
};

}  // namespace ascsim::check
