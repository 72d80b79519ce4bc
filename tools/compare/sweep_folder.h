// What a sweep may remove from its folder.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "tools/compare/shards.h"
#include "traces/files/output_file.h"

namespace ascsim::compare {

/// Removes what earlier sweeps left, or for a `shard` only what it will write again and the ranking.
/// Throws if a file of the user's has the name of one of the results.
void clear_sweep_folder(const std::filesystem::path& folder, std::optional<Shard> shard);

/// Replaces the file only if ascsim wrote it.
void write_result(const std::filesystem::path& file, const std::function<void(traces::OutputFile&)>& write);

}  // namespace ascsim::compare
