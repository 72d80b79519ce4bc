// Numbers and the user's text, made fit to show.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ascsim::traces {

/// "1,234,567".
std::string grouped(std::uint64_t value);
/// "1 error", "2,000 errors".
std::string counted(std::uint64_t count, std::string_view one, std::string_view many = {});
/// `part` of `whole` as "37%".
std::string percent(double part, double whole);

/// Without any bytes that are not UTF-8.
std::string valid_utf8(std::string_view text);
/// Without the control characters that could steer a terminal.
std::string printable(std::string_view text);
/// A CSV field that a spreadsheet will not take for a formula.
std::string csv_field(std::string_view text);

/// As UTF-8 without line ends; empty if the file cannot be read.
std::vector<std::string> source_lines(const std::string& path);

bool stderr_is_terminal();

}  // namespace ascsim::traces
