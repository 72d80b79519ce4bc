#include "tools/op/cases/case.h"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <cmath>
#include <numeric>

#include "graph/utils/type_utils.h"

namespace ascsim::op {

std::string plain_name(const std::string& name) {
  return boost::to_lower_copy(boost::erase_all_copy(name, "_"));
}

ge::DataType type_in(const Value& value) {
  const std::string serial = value.word.starts_with("ACL_") ? "DT_" + value.word.substr(4) : value.word;
  for (const ElementType& type : element_types()) {
    if (value.word == type.name || value.word == type.cpp_name ||
        serial == ge::TypeUtils::DataTypeToSerialString(type.number))
      return type.number;
  }
  return ge::DT_UNDEFINED;
}

std::optional<ge::Format> format_in(const Value& value) {
  const std::size_t at = value.word.find("FORMAT_");
  const ge::Format format =
      ge::TypeUtils::SerialStringToFormat(at == std::string::npos ? value.word : value.word.substr(at + 7));
  return format != ge::FORMAT_RESERVED ? std::optional(format) : std::nullopt;
}

std::optional<Shape> shape_in(const Value& value) {
  if (value[0].kind == Value::list) return shape_in(value.items.back());
  const auto numbers = value.kind == Value::list ? value.numbers() : std::nullopt;
  if (!numbers || std::ranges::any_of(*numbers, [](Number n) { return !(std::abs(n) < 0x1p62); }))
    return std::nullopt;
  return Shape(numbers->begin(), numbers->end());
}

bool holds_integers(const framework::Parameter& parameter) {
  return !parameter.types.empty() && std::ranges::all_of(parameter.types, [](ge::DataType type) {
    return type == ge::DT_INT32 || type == ge::DT_INT64 || type == ge::DT_UINT32 || type == ge::DT_UINT64 ||
           type == ge::DT_INT16;
  });
}

CaseSide deal(const std::vector<framework::Parameter>& parameters,
              const std::vector<std::optional<CaseTensor>>& tensors, const Value& counts) {
  std::vector<Number> each = counts.numbers().value_or(std::vector<Number>{});
  const auto lists =
      static_cast<std::size_t>(std::ranges::count(parameters, true, &framework::Parameter::list));
  if (each.size() > parameters.size() || std::reduce(each.begin(), each.end()) != tensors.size()) {
    const std::size_t singles = std::min(parameters.size() - lists, tensors.size());
    each.clear();
    for (const framework::Parameter& parameter : parameters)
      each.push_back(parameter.list ? std::max<std::size_t>((tensors.size() - singles) / lists, 1) : 1);
  }
  CaseSide side(parameters.size());
  auto next = tensors.begin();
  for (std::size_t index = 0; index < each.size(); ++index) {
    for (int member = 0; member < each[index] && next != tensors.end(); ++member, ++next) {
      if (*next) side[index].push_back(**next);
    }
  }
  return side;
}

}  // namespace ascsim::op
