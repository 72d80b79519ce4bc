// The record of a run, and the one call that writes it out.
#pragma once

#include <memory>

#include "models/events/finding.h"
#include "models/events/observer.h"
#include "models/machine/chip_spec.h"
#include "traces/findings/sync_verdict.h"
#include "traces/outcome.h"
#include "traces/output_options.h"

namespace ascsim::traces {

class RunFiles;

class RunRecord {
 public:
  /// Where `finish` sends the result.
  enum class To : std::uint8_t { both, files, terminal };

  /// Throws std::exception, with a message for the user, if the output folder cannot be written or a baseline
  /// is bad.
  RunRecord(const OutputOptions& options, const ChipSpec& chip, SourceMap& sources);
  ~RunRecord();
  RunRecord& operator=(RunRecord&& other) noexcept;

  Observer& observer();
  Outcome& outcome();
  RunFiles& files();
  /// A site for a line that is no code of this process.
  Site site_at(const std::string& file, int line);

  /// Puts a row into the table of synchronisation sites of the summary, the report and the page.
  void add_verdict(SyncVerdict verdict);

  /// In a forked child: forgets what the parent did. `observer()` is a new one afterwards.
  void restart();
  /// What a forked child hands to `add_part` of the process that reports.
  std::string pack(const std::vector<Finding>& findings);
  void add_part(std::string_view packed);
  /// Once `ignore` comments, the baseline and `--strict` are applied.
  bool has_error(const std::vector<Finding>& findings);

  /// Settles the outcome, and writes every output file and the summary. Returns the status of `ascsim run`.
  int finish(const FindingLog& findings, To to = To::both);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace ascsim::traces
