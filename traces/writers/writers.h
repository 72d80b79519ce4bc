// The forms in which a report leaves the simulator.
#pragma once

#include <string>

#include "traces/files/output_file.h"
#include "traces/report.h"

namespace ascsim::traces {

/// Everything for the terminal but the list of files.
/// "written by core 2 at add.asc:14", or "never written".
std::string history_summary(const Report& report, const History& history);
std::string history_text(const Report& report, const History& history);
std::string summary(const Report& report, bool colour);

/// A chart of one core's pipes in the first traced launch, `width` characters wide.
std::string text_timeline(const Report& report, std::size_t width);

void write_report_json(const Report& report, OutputFile& out);
void write_chrome_trace(const Report& report, OutputFile& out);
void write_page(const Report& report, OutputFile& out);
void write_sarif(const Report& report, OutputFile& out);
void write_vcd(const Report& report, OutputFile& out);

// The vendor profiler's tables.
void write_basic_info_csv(const Report& report, OutputFile& out);
void write_pipe_utilization_csv(const Report& report, OutputFile& out);
void write_code_csv(const Report& report, OutputFile& out);
void write_instruction_csv(const Report& report, OutputFile& out);

// Parts of report.json that the page embeds too.
void write_run_fields(const Report& report, JsonWriter& json);
void write_outcome_fields(const Outcome& outcome, JsonWriter& json);
void write_analysis_fields(const Report& report, JsonWriter& json);
void write_launch_fields(const Report& report, std::uint64_t number, JsonWriter& json);
void write_locations(const std::vector<Location>& locations, JsonWriter& json);

}  // namespace ascsim::traces
