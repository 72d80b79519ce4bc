#include "traces/findings/written_sites.h"

#include "traces/text.h"

namespace ascsim::traces {

Site WrittenSites::add(std::vector<Location> frames) {
  frames_.push_back(std::move(frames));
  return kFirst + static_cast<Site>(frames_.size() - 1);
}

Site WrittenSites::add(const std::string& file, int line) {
  if (!lines_.contains(file)) set_lines(file, source_lines(file));
  return add({{file, line}});
}

const std::vector<Location>& WrittenSites::locate(Site site) {
  static const auto& none =
      *new std::vector<Location>;  // reports are written after static destructors have run
  if (site >= kFirst) return frames_.at(site - kFirst);
  return others_ != nullptr ? others_->locate(site) : none;
}

const std::vector<std::string>& WrittenSites::lines(const std::string& file) {
  return lines_.contains(file) || others_ == nullptr ? lines_[file] : others_->lines(file);
}

}  // namespace ascsim::traces
