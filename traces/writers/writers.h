// The forms in which a report leaves the simulator.
#pragma once

#include <string>

#include "traces/output_file.h"
#include "traces/report.h"

namespace ascsim::traces {

/// Everything for the terminal but the list of files.
std::string summary(const Report& report, bool colour);

void write_report_json(const Report& report, OutputFile& out);
void write_chrome_trace(const Report& report, OutputFile& out);

// Parts of report.json that the page embeds too.
void write_run_fields(const Report& report, JsonWriter& json);
void write_analysis_fields(const Report& report, JsonWriter& json);
void write_launch_fields(const Report& report, const Launch& launch, JsonWriter& json);
void write_locations(const std::vector<Location>& locations, JsonWriter& json);

}  // namespace ascsim::traces
