// The tables of a library's system tests: a CSV row for each launch, with Python literals in its cells.
#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <boost/tokenizer.hpp>
#include <sstream>

#include "tools/op/cases/case.h"

namespace ascsim::op {
namespace {

using Row = std::map<std::string, Value>;

std::vector<std::string> cells_of(const std::string& line) {
  const boost::tokenizer<boost::escaped_list_separator<char>> cells(line, {"", ",", "\""});
  return {cells.begin(), cells.end()};
}

/// A cell may give one entry for all the tensors.
const Value& entry(const Value& cell, std::size_t index) {
  return cell.kind == Value::list ? cell[std::min(index, cell.items.size() - 1)] : cell;
}

CaseSide side_of(Row& row, const std::string& side, std::size_t parameters) {
  CaseSide tensors(parameters);
  for (std::size_t index = 0; index < parameters; ++index) {
    const Value& shapes = row[side + "_shapes"][index];
    const bool is_list = shapes[0].kind == Value::list;
    for (std::size_t member = 0; member < (is_list ? shapes.items.size() : 1); ++member) {
      const std::optional<Shape> shape = shape_in(is_list ? shapes[member] : shapes);
      if (!shape) continue;
      CaseTensor tensor{*shape, type_in(entry(entry(row[side + "_dtypes"], index), member)),
                        format_in(entry(entry(row[side + "_formats"], index), member))};
      const Value& ranges = entry(row[side + "_data_ranges"], index);
      const Value& range = ranges[0].kind == Value::list ? entry(ranges, member) : ranges;
      if (range[0].kind == Value::number && range[1].kind == Value::number)
        tensor.range = {range[0].value, range[1].value};
      tensors[index].push_back(tensor);
    }
  }
  return tensors;
}

}  // namespace

Cases cases_in_table(const Subject& subject, const std::string& file, const std::string& text) {
  std::istringstream lines(text);
  std::string line;
  std::getline(lines, line);
  const std::vector<std::string> heading = cells_of(boost::trim_copy(line));
  const Signature& signature = subject.signature;
  Cases cases;
  for (int number = 2; std::getline(lines, line); ++number) {
    const std::vector<std::string> cells = cells_of(line);
    Row row;
    for (std::size_t column = 0; column < std::min(cells.size(), heading.size()); ++column)
      row[heading[column]] = parse_literal(cells[column]);
    const std::string& op = row["op_name"].word;
    if (!row.contains("input_shapes") || (!op.empty() && plain_name(op) != plain_name(subject.op))) continue;

    Case found{fmt::format("{}:{}", file, number), Case::Trust::kernel_test,
               side_of(row, "input", signature.inputs.size())};
    if (!row["output_shapes"].items.empty()) found.outputs = side_of(row, "output", signature.outputs.size());
    for (const Value& pair : row["attributes"].items) found.attributes[plain_name(pair[0].word)] = pair[1];
    // The values of a constant input stand among the attributes.
    for (std::size_t index = 0; index < found.inputs.size(); ++index) {
      const auto given = found.attributes.find(plain_name(signature.inputs[index].name));
      if (given == found.attributes.end() || found.inputs[index].empty()) continue;
      found.inputs[index].front().values = given->second.numbers().value_or(std::vector<Number>{});
    }
    cases.push_back(std::move(found));
  }
  return cases;
}

}  // namespace ascsim::op
