// The results of a sweep, or of one part of it, on disk.
#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "tools/compare/grid.h"
#include "traces/files/output_file.h"

namespace ascsim::compare {

/// Part `number` of `count`, from 1. Variants are dealt out in turn, which spreads the slow ones.
struct Shard {
  std::size_t number = 1;
  std::size_t count = 1;

  /// "2/8". Throws std::runtime_error.
  static Shard parse(const std::string& text);
  bool holds(std::size_t variant) const { return variant % count == number - 1; }
  std::string file_name() const;
};

void write_shard(traces::OutputFile& file, const Grid& grid, const Outcomes& outcomes);

/// Reads shard files, and those in folders. Variants that none of them holds are "not run".
std::pair<Grid, Outcomes> merge_shards(const std::vector<std::string>& paths);

}  // namespace ascsim::compare
