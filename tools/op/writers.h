// Remembers which core and line last wrote each element of the outputs.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "models/events/observer.h"
#include "sim/session/dwarf_source_map.h"

namespace ascsim::op {

class Writers final : public Observer {
 public:
  void watch(const void* tensor, std::size_t count, std::size_t element_bytes);

  /// For each element.
  std::vector<bool> untouched(const void* tensor) const;
  /// 0 if nobody wrote it.
  Site site_of(const void* tensor, std::size_t element) const;
  /// "written by core 3 at k.cpp:40", or "never written".
  std::string describe(const void* tensor, std::size_t element);

  void on_retire(Place place, const Step& step) override;
  void on_scalar_access(Place place, const ScalarEvent& event) override;

 private:
  struct Watched {
    std::size_t element_bytes;
    std::vector<std::uint32_t> writers;  // 0 is nobody
  };
  using Writer = std::tuple<std::uint32_t, std::uint32_t, Site>;  // core, block and site

  void note(Place place, Site site, const Region& region);
  const Writer* writer_of(const void* tensor, std::size_t element) const;

  std::map<std::uint64_t, Watched> tensors_;  // by offset in GM
  std::map<Writer, std::uint32_t> numbers_;
  DwarfSourceMap sources_;
};

}  // namespace ascsim::op
