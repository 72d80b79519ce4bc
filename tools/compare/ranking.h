// The variants of a sweep in order of merit, as a table, CSV and a plot.
#pragma once

#include <string>
#include <vector>

#include "tools/compare/grid.h"
#include "traces/files/output_file.h"

namespace ascsim::compare {

/// The folder, within the sweep's, that holds a variant's report and log.
std::string variant_folder(std::size_t variant);

/// By simulated time, since chips differ in their clocks. Variants that are not `ok` follow, without a rank.
class Ranking {
 public:
  Ranking(const Grid& grid, const Outcomes& outcomes);

  std::string table() const;
  void write_csv(traces::OutputFile& out) const;
  void write_svg(traces::OutputFile& out) const;

 private:
  struct Entry {
    std::size_t variant = 0;
    Outcome outcome;
    std::size_t rank = 0;
    double over_best = 1;
  };
  struct Group {
    std::string label;
    std::vector<Entry> entries{};
  };

  const Grid& grid_;
  std::vector<Group> groups_;
};

}  // namespace ascsim::compare
