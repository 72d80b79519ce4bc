// The record of a run, and the one call that writes it out.
#pragma once

#include <memory>

#include "models/chip_spec.h"
#include "models/events/finding.h"
#include "models/events/observer.h"
#include "traces/output_options.h"
#include "traces/sync_verdict.h"

namespace ascsim::traces {

class RunRecord {
 public:
  /// Throws std::exception, with a message for the user, if the output folder cannot be written.
  RunRecord(const OutputOptions& options, const ChipSpec& chip, SourceMap& sources);
  ~RunRecord();

  Observer& observer();

  /// Puts a row into the table of synchronisation sites of the summary, the report and the page.
  void add_verdict(SyncVerdict verdict);

  /// Writes every output file and the summary. Returns whether an error stands, once `ignore` comments and
  /// `--strict` are applied.
  bool finish(const FindingLog& findings);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace ascsim::traces
