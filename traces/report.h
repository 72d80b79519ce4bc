// A finished run in the user's terms. Every writer reads this.
#pragma once

#include <string>
#include <vector>

#include "models/machine/chip_spec.h"
#include "traces/findings/findings.h"
#include "traces/findings/sync_verdict.h"
#include "traces/outcome.h"
#include "traces/output_options.h"
#include "traces/profile/profile.h"

namespace ascsim::traces {

/// Cycles are means over the cores of a launch, summed over launches.
struct LineCost {
  Location location;
  std::uint64_t count = 0;  // instructions and scalar accesses, on all cores
  PerRow<double> busy{};
  PerCause<double> stalls{};
  double critical = 0;

  double busy_cycles() const;
};

/// One pipe, held up by one thing at one chain of lines.
struct Stall {
  std::vector<Location> locations;
  std::string what;
  Pipe pipe = Pipe::s;
  Cause cause = Cause::work;
  double cycles = 0;
};

/// A line's part of the critical path on one pipe. The location is empty for time that belongs to no line.
struct PathShare {
  Location location;
  std::string what;
  Pipe pipe = Pipe::s;
  double cycles = 0;
};

struct Report {
  Report(const OutputOptions& options, const ChipSpec& chip, const Profile& profile, const Outcome& outcome,
         SourceMap& sources, Findings findings, std::vector<SyncVerdict> verdicts);

  /// The innermost line of the user's, or an empty one.
  Location line_of(Site site) const;
  /// "DataCopy", "Brcb in Broadcast", "WaitFlag<V_S>(7), automatic".
  std::string label(const Activity& activity) const;
  std::string label(const Event& event) const;
  /// What its first slowdown comes to, or that it has none.
  std::string diagnosis(const Launch& launch, const std::vector<Slowdown>& slowdowns) const;
  /// Null for a launch whose details were not kept.
  const LaunchDetail* detail_of(std::uint64_t launch) const;
  /// The tally of the findings, and the program's failure if none of them tells of it.
  std::string verdict() const;

  const OutputOptions& options;
  const ChipSpec& chip;
  const CoreKind& kind;  // both kinds, if a cube core has run
  const Profile& profile;
  const Outcome& outcome;
  SourceMap& sources;
  Findings findings;
  std::vector<SyncVerdict> verdicts;

  std::vector<LineCost> lines;            // in source order
  std::vector<Stall> stalls;              // longest first
  std::vector<PathShare> critical_path;   // longest first
  std::vector<std::string> bottlenecks;   // a sentence for each kernel
  std::vector<std::size_t> kernel_order;  // most cycles first
  std::string trace_note;                 // what the trace leaves out, if anything
};

Pipe bottleneck_pipe(const Totals& totals);
const char* name(Bound bound);
/// "cold", "partly warm" or "warm".
const char* warmth_name(double share);
/// "cold caches", or "warm code and cold data".
std::string describe(const Warmth& warmth);
/// Their keys in the chip file.
std::vector<std::string> keys_of(const Assumptions& assumptions, const ChipSpec& chip);

}  // namespace ascsim::traces
