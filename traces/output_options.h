// What a run writes, and where.
#pragma once

#include <cstdint>
#include <string>

namespace ascsim::traces {

enum class TraceLevel : std::uint8_t { none, pipe, vf };

struct OutputOptions {
  std::string folder = "ascsim-out";
  TraceLevel trace = TraceLevel::pipe;
  bool strict = false;  // warnings are errors
};

}  // namespace ascsim::traces
