// Finds the user's lines in the debugging information of the running program.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "models/events/site.h"

namespace ascsim {

class DebugInfo;

class DwarfSourceMap final : public SourceMap {
 public:
  DwarfSourceMap();
  ~DwarfSourceMap() override;
  DwarfSourceMap(const DwarfSourceMap&) = delete;
  DwarfSourceMap& operator=(const DwarfSourceMap&) = delete;

  const std::vector<Location>& locate(Site site) override;
  const std::vector<std::string>& lines(const std::string& file) override;
  /// One return address stands for several frames where calls were inlined.
  const std::vector<Location>& frames_at(const void* return_address);

 private:
  std::unique_ptr<DebugInfo> info_;
  std::unordered_map<const void*, std::vector<Location>> by_address_;
  std::unordered_map<Site, std::vector<Location>> by_site_;
  std::map<std::string, std::string> full_paths_;
  std::map<std::string, std::vector<std::string>> lines_;
};

}  // namespace ascsim
