#include "traces/slowdowns/trial.h"

#include <algorithm>

namespace ascsim::traces {

Cycles Trial::saving_at(double time) const {
  // The first load and the last store wait for GM without using it.
  const double floor = gm_cycles + chip.mte2.latency_cycles + chip.mte3.latency_cycles + chip.gm.miss_cycles;
  return static_cast<Cycles>(std::max(cycles - std::max(time, gm_cycles > 0 ? floor : 0), 0.0));
}

Cycles Trial::saving(const std::function<void(SampledStep&)>& edit) const {
  Steps edited = steps();
  std::ranges::for_each(edited, edit);
  return saving(time_of(edited, chip));
}

const SampledStep* Trial::heaviest(const std::function<double(const SampledStep&)>& weight) const {
  std::map<Site, std::pair<double, const SampledStep*>> sites;
  for (const SampledStep& step : steps()) {
    if (const double own = weight(step); own > 0)
      sites.try_emplace(step.site, 0, &step).first->second.first += own;
  }
  const auto most = std::ranges::max_element(sites, {}, [](const auto& each) { return each.second.first; });
  return most != sites.end() ? most->second.second : nullptr;
}

}  // namespace ascsim::traces
