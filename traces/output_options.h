// What a run writes, and where.
#pragma once

#include <cstdint>
#include <string>

namespace ascsim::traces {

enum class TraceLevel : std::uint8_t { none, pipe, vf };

/// The numbers from `first` to `last`, both included.
struct Interval {
  std::uint64_t first = 0;
  std::uint64_t last = UINT64_MAX;

  constexpr bool holds(std::uint64_t value) const { return first <= value && value <= last; }
  constexpr bool everything() const { return first == 0 && last == UINT64_MAX; }
};

struct OutputOptions {
  static constexpr std::uint64_t kMaxTraceLimit = 50'000'000;

  std::string folder = "ascsim-out";
  TraceLevel trace = TraceLevel::pipe;
  bool strict = false;           // warnings are errors
  std::string baseline{};        // the file of the findings that do not count; empty: none
  std::string write_baseline{};  // the file that this run's findings go to

  // These narrow the trace. Statistics always cover the whole run.
  std::uint64_t trace_limit = 100'000;  // events
  Interval trace_launches{};
  Interval trace_cores{};
  Interval trace_cycles{};

  bool page = true;
  bool csv = false;
  bool vcd = false;
  bool sarif = false;
  bool timing_only = false;  // as in ModelOptions, for every report to say so
  bool timeline = false;

  bool has_baseline() const { return !baseline.empty() || !write_baseline.empty(); }
};

}  // namespace ascsim::traces
