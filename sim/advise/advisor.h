// `advise`: watches a run, judges its synchronisation by replay, and words the result.
#pragma once

#include "sim/advise/census.h"
#include "sim/advise/replayer.h"
#include "traces/run_record.h"

namespace ascsim::advise {

class Advisor {
 public:
  explicit Advisor(SourceMap& sources) : sources_(sources) {}

  Observer& observer() { return census_; }
  /// `launch` is called only in forked processes.
  void before_launch(const std::function<Replay()>& launch) { replayer_.snapshot(launch); }
  void after_launch() { replayer_.keep(census_.launch_signature()); }

  /// Once the program has ended. A run that was stopped is not judged.
  void advise(FindingLog& findings, traces::RunRecord& record);

 private:
  SourceMap& sources_;
  Census census_;
  Replayer replayer_;
};

}  // namespace ascsim::advise
