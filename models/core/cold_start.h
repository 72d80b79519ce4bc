// What a core pays the first time that it runs a kernel: it fetches the code, and translates addresses.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "models/events/site.h"
#include "models/machine/chip_spec.h"
#include "models/model_options.h"

namespace ascsim {

class ColdStart {
 public:
  ColdStart(const ChipSpec& chip, Caches caches) : chip_(chip), caches_(caches), cores_(chip.all_cores()) {}

  void begin_launch(const std::string& kernel, std::uint32_t blocks, CoreMix mix) {
    layout_ = {chip_.cores, mix};
    used_ = std::min(blocks, chip_.room_for(mix));
    last_ = &warm_cores_[kernel];
    were_warm_ = caches_ == Caches::kept ? *last_ : caches_ == Caches::warm ? used_ : 0;
    *last_ = std::max(*last_, used_);
    for (std::uint32_t core = 0; core < cores_.size() && were_warm_ < used_; ++core) cores_[core] = {};
  }
  /// As if the last launch had not run.
  void rewind() {
    if (last_ != nullptr) *last_ = were_warm_;
  }

  bool is_cold(std::uint32_t core) const {
    return (layout_.mix.cubes != 0 ? layout_.ai_core_of(core) : core) >= were_warm_;
  }
  /// Of the cores of the last launch.
  double warm_share() const { return std::min(1.0, double(were_warm_) / used_); }

  /// For a pipe's access to GM.
  Cycles translate(std::uint32_t core, Pipe pipe) {
    return is_cold(core) && !std::exchange(cores_[core].translated[pipe], true)
               ? chip_.cold.translation_cycles
               : 0;
  }
  /// Whether a cold core meets the code of this call for the first time.
  bool must_fetch(std::uint32_t core, Site site) {
    std::vector<bool>& fetched = cores_[core].fetched;
    if (site >= fetched.size()) fetched.resize(2 * site + 1);
    if (fetched[site]) return false;
    fetched[site] = true;
    return true;
  }

 private:
  struct Core {
    PerPipe<bool> translated{};
    std::vector<bool> fetched{};
  };

  const ChipSpec& chip_;
  Layout layout_;
  const Caches caches_;
  std::vector<Core> cores_;
  std::map<std::string, std::uint32_t> warm_cores_;  // by kernel: a launch always takes the first cores
  std::uint32_t* last_ = nullptr;
  std::uint32_t were_warm_ = 0;
  std::uint32_t used_ = 1;
};

}  // namespace ascsim
