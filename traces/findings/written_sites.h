// Sites that are given as lines, since this process has no addresses for them: those of a forked child, of
// a compiler's message or of an operator's description.
#pragma once

#include <deque>
#include <map>

#include "models/events/site.h"

namespace ascsim::traces {

class WrittenSites final : public SourceMap {
 public:
  /// `others` knows every site that was not added here.
  explicit WrittenSites(SourceMap* others = nullptr) : others_(others) {}

  Site add(std::vector<Location> frames);
  void set_lines(const std::string& file, std::vector<std::string> lines) { lines_[file] = std::move(lines); }
  /// One line of a file, which is read now.
  Site add(const std::string& file, int line);

  const std::vector<Location>& locate(Site site) override;
  const std::vector<std::string>& lines(const std::string& file) override;

 private:
  static constexpr Site kFirst = 1U << 31;

  SourceMap* others_;
  std::deque<std::vector<Location>> frames_;
  std::map<std::string, std::vector<std::string>> lines_;
};

}  // namespace ascsim::traces
