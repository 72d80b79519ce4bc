// --watch: saves the operands and results of the instructions on some lines.
#pragma once

#include <map>
#include <set>

#include "models/events/finding.h"
#include "models/events/observer.h"
#include "sim/history/vf_trace.h"
#include "sim/session/options.h"
#include "traces/files/run_files.h"

namespace ascsim::history {

class Watcher final : public Observer {
 public:
  static constexpr std::size_t kMostFiles = 4096;

  Watcher(const WatchOptions& options, SourceMap& sources, traces::RunFiles& files)
      : options_(options), sources_(sources), files_(files) {}

  void on_launch_begin(const LaunchInfo& /*launch*/) override {
    ++launches_;
    trips_.clear();
  }
  bool watches(Place place, const Step& step) override;
  void before_execute(Place place, const Step& step, const isa::Memory& memory) override;
  void after_execute(Place place, const Step& step, const isa::Memory& memory) override;

  /// Returns a line for the summary. A line that saved nothing becomes a warning.
  std::string conclude(FindingLog& findings) const;

 private:
  /// The watched line that `site` is on, or null.
  const Location* line_at(Site site);
  /// How the files of this execution begin; empty if it is not wanted.
  std::string begin_trip(Place place, Site site, const char* api);
  void save_operands(const isa::Instruction& instruction, const isa::Memory& memory, bool results);
  void save_function(Place place, const Step& step, const isa::Memory& memory);
  void save_op(const std::string& stem, const VfTrace& trace, std::uint32_t number);
  void save(const std::string& name, DType type, std::vector<std::uint8_t> bytes);

  const WatchOptions options_;
  SourceMap& sources_;
  traces::RunFiles& files_;
  std::uint32_t launches_ = 0;
  std::map<Site, const Location*> lines_;
  std::map<std::tuple<std::uint32_t, const Location*, std::string>, std::uint64_t>
      trips_;  // by block, line and call
  std::set<const Location*> seen_;
  std::string stem_;  // of the instruction that is executing
  std::size_t saved_ = 0;
};

}  // namespace ascsim::history
