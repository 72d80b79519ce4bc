// The outcomes of a survey, for a terminal, a spreadsheet and a CI service.
#pragma once

#include "tools/library/survey.h"
#include "traces/files/output_file.h"

namespace ascsim::library {

using Survey = std::vector<Surveyed>;

std::string survey_table(const Survey& survey);
/// "12 operators: 10 launched, ...".
std::string survey_summary(const Survey& survey);
void write_survey_csv(const Survey& survey, traces::OutputFile& file);
/// Joins the results that the runs left in `out`.
void write_survey_sarif(const Survey& survey, const fs::path& out, traces::OutputFile& file);

}  // namespace ascsim::library
