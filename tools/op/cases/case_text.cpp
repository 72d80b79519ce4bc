#include "tools/op/cases/case_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "graph/utils/type_utils.h"
#include "tools/op/attributes.h"

namespace ascsim::op {
namespace {

using framework::Attribute;
using framework::Parameter;
using Names = std::vector<std::string>;

constexpr std::size_t kMostValues = 4096;
/// Tests try the ends of a type, where results are all infinite.
constexpr Number kLargestReal = 1e4;

const Parameter& leader_of(const Signature& signature, const Parameter& parameter) {
  const auto leader = std::ranges::find(signature.inputs, parameter.type_follows, &Parameter::name);
  return leader != signature.inputs.end() ? *leader : parameter;
}

ge::DataType type_at(const Parameter& parameter, std::size_t combination, ge::DataType wanted) {
  if (parameter.types.empty()) return wanted != ge::DT_UNDEFINED ? wanted : ge::DT_FLOAT;
  if (parameter.any_combination && std::ranges::count(parameter.types, wanted) != 0) return wanted;
  return parameter.types[parameter.any_combination ? 0 : combination % parameter.types.size()];
}

template <class Found, class Visit>
void each_tensor(const Signature& signature, Found& found, Visit visit) {
  for (std::size_t index = 0; index < found.inputs.size(); ++index) {
    for (auto& tensor : found.inputs[index]) visit(leader_of(signature, signature.inputs[index]), tensor);
  }
  for (std::size_t index = 0; index < found.outputs.size(); ++index) {
    for (auto& tensor : found.outputs[index]) visit(leader_of(signature, signature.outputs[index]), tensor);
  }
}

/// An aclnn call casts what the kernel does not take, so the nearest combination is as good as the same.
std::optional<std::size_t> nearest_combination(const Signature& signature, const Case& found) {
  std::optional<std::size_t> best;
  int best_score = -1;
  for (std::size_t combination = 0; combination < signature.combinations(); ++combination) {
    int score = 0;
    each_tensor(signature, found, [&](const Parameter& parameter, const CaseTensor& tensor) {
      const ge::DataType type = type_at(parameter, combination, tensor.type);
      score += find_type(type) == nullptr ? -1'000'000 : type == tensor.type ? 2 : 0;
      if (tensor.type == ge::DT_UNDEFINED && type == ge::DT_FLOAT) ++score;
    });
    if (score > best_score) best = combination;
    best_score = std::max(best_score, score);
  }
  return best;
}

bool holds(const ElementType& type, Number value) {
  if (type.family != ElementType::integer) return std::abs(value) <= kLargestReal;
  Array one(type, {1});
  if (std::abs(value) < 0x1p62) one.set(0, value);
  return one.at(0) == value;
}

void fit_data(const Parameter& parameter, CaseTensor& tensor, std::size_t count) {
  const ElementType& type = *find_type(tensor.type);
  const auto fits = [&](Number value) { return holds(type, value); };
  const bool whole = type.family == ElementType::integer;
  if (tensor.range.size() == 2 && tensor.values.empty() && tensor.range[0] == tensor.range[1] && whole)
    tensor.values = {tensor.range[0]};
  // Values that are written out may keep a rule, such as that a variance is positive. One float for all says
  // little.
  const bool is_constant =
      tensor.values.size() == 1 && (whole || parameter.api.kind == framework::ApiForm::values);
  const bool wanted = is_constant || (count <= kMostValues && tensor.values.size() >= count);
  if (tensor.values.size() > count) tensor.values.resize(count);
  if (!wanted || (tensor.values.size() != 1 && tensor.values.size() != count) ||
      !std::ranges::all_of(tensor.values, fits)) {
    if (whole && !tensor.values.empty())
      tensor.range = {std::ranges::min(tensor.values), std::ranges::max(tensor.values)};
    tensor.values.clear();
  }
  if (tensor.range.size() != 2 || !std::ranges::all_of(tensor.range, fits) ||
      tensor.range[0] + (whole ? -1 : 0) >= tensor.range[1])
    tensor.range.clear();
}

std::string number_text(Number value) {
  return value == std::floor(value) && std::abs(value) < 0x1p62
             ? std::to_string(static_cast<std::int64_t>(value))
             : fmt::format("{}", static_cast<double>(value));
}

std::string list_text(const std::vector<Number>& numbers) {
  std::string text;
  for (const Number number : numbers) text += (text.empty() ? "" : ", ") + number_text(number);
  return '[' + text + ']';
}

/// As `attribute`, with the value that a test gives it if that is of its type.
Attribute with_value(Attribute attribute, const Value& given) {
  using enum Attribute::Type;
  Attribute::Value value{.text = given.word};
  std::optional<std::vector<Number>> numbers = given.numbers();
  if (type_in(given) != ge::DT_UNDEFINED) numbers = {{static_cast<Number>(type_in(given))}};
  if (attribute.type == text ? given.kind != Value::text
                             : !numbers || (attribute.type < booleans && numbers->size() != 1))
    return attribute;
  for (const Number number : numbers.value_or(std::vector<Number>{})) {
    value.integers.push_back(static_cast<std::int64_t>(std::clamp<Number>(number, INT64_MIN, INT64_MAX)));
    value.reals.push_back(static_cast<float>(number));
  }
  for (const Value& row : given.items) value.lists.push_back(shape_in(row).value_or(Shape{}));
  attribute.value = value;
  return attribute;
}

/// An index below this is valid along any axis but those of one element.
std::int64_t least_extent(const Case& found) {
  std::int64_t least = INT64_MAX;
  for (const CaseSide* side : {&found.inputs, &found.outputs}) {
    for (const std::vector<CaseTensor>& tensors : *side) {
      for (const std::int64_t extent : tensors.empty() ? Shape{} : tensors.front().shape)
        least = extent > 1 ? std::min(least, extent) : least;
    }
  }
  return least == INT64_MAX ? 1 : std::min<std::int64_t>(least, INT16_MAX);
}

bool is_unknown_index(const Parameter& parameter, const CaseTensor& tensor) {
  return holds_integers(parameter) && tensor.values.empty() && tensor.range.empty();
}

Names type_names(const Parameter& parameter) {
  Names names;
  for (const ge::DataType type : parameter.types) {
    if (std::ranges::count(names, name_of(type)) == 0) names.push_back(name_of(type));
  }
  return names;
}

std::string heading(const char* side, const Parameter& parameter, const CaseTensor& tensor) {
  std::string text = fmt::format("\n[[{}]]\nname = {}\n", side, toml_string(parameter.name));
  if (tensor.format)
    text += fmt::format("format = \"{}\"\n", ge::TypeUtils::FormatToSerialString(*tensor.format));
  return text;
}

std::string type_line(const Parameter& parameter, const CaseTensor& tensor) {
  return fmt::format("dtype = \"{}\"  # of: {}\n", name_of(tensor.type), listed(type_names(parameter)));
}

std::string absent_text(const char* side, const Parameter& parameter) {
  return fmt::format("\n# Optional.\n# [[{}]]\n# name = {}\n", side, toml_string(parameter.name));
}

std::string input_text(const Parameter& parameter, const Parameter& leader, const CaseTensor& tensor,
                       const Case& found) {
  std::string text = heading("inputs", parameter, tensor) +
                     fmt::format("shape = {}\n", to_text(tensor.shape)) + type_line(leader, tensor);
  if (!tensor.values.empty()) {
    text += fmt::format("value = {}\n",
                        tensor.values.size() == 1 ? number_text(tensor.values[0]) : list_text(tensor.values));
  } else if (!tensor.range.empty()) {
    const bool whole = find_type(tensor.type)->family == ElementType::integer;
    text += fmt::format("range = {}\n", list_text({tensor.range[0], tensor.range[1] + (whole ? 1 : 0)}));
  } else if (is_unknown_index(leader, tensor) && tensor.shape == Shape{least_extent(found)} &&
             tensor.shape[0] <= 64) {
    // Equal indices would make a scatter race with itself.
    std::vector<Number> indices(tensor.shape[0]);
    std::iota(indices.begin(), indices.end(), 0);
    text += fmt::format("value = {}  # guessed, so that it may be an index\n", list_text(indices));
  } else if (is_unknown_index(leader, tensor)) {
    text += fmt::format("range = [0, {}]  # guessed, so that it may be an index\n", least_extent(found));
  }
  return text;
}

/// `like` where it serves, so that the shape follows when the input's is changed.
std::string output_shape_line(const Signature& signature, const Case& found, const CaseTensor* tensor,
                              std::size_t member) {
  for (std::size_t index = 0; index < found.inputs.size(); ++index) {
    const std::vector<CaseTensor>& input = found.inputs[index];
    if (member < input.size() && (tensor == nullptr || input[member].shape == tensor->shape))
      return fmt::format("like = {}\n", toml_string(signature.inputs[index].name));
  }
  return fmt::format("shape = {}\n", to_text(tensor != nullptr ? tensor->shape : Shape{1}));
}

/// Whether the inputs' types leave the output a choice.
bool type_is_open(const Signature& signature, const Case& found, const Parameter& output, ge::DataType type) {
  if (!output.type_follows.empty()) return false;
  if (output.types.empty() || output.any_combination) return true;
  const Case inputs{.inputs = found.inputs};
  for (std::size_t combination = 0; combination < signature.combinations(); ++combination) {
    bool possible = true;
    each_tensor(signature, inputs, [&](const Parameter& parameter, const CaseTensor& tensor) {
      possible &= type_at(parameter, combination, tensor.type) == tensor.type;
    });
    if (possible && type_at(output, combination, type) != type) return true;
  }
  return false;
}

std::string output_text(const Signature& signature, const Case& found, std::size_t index, bool shapes) {
  const Parameter& output = signature.outputs[index];
  const std::vector<CaseTensor> none;
  const std::vector<CaseTensor>& tensors = found.outputs.empty() ? none : found.outputs[index];
  const auto same = std::ranges::find(signature.inputs, output.name, &Parameter::name);
  const std::size_t leader = same != signature.inputs.end() ? same - signature.inputs.begin() : 0;
  std::size_t count = tensors.size();
  if (count == 0 && output.optional && !found.outputs.empty() && same == signature.inputs.end())
    return absent_text("outputs", output);
  if (count == 0)
    count = output.list && !found.inputs.empty() ? std::max<std::size_t>(found.inputs[leader].size(), 1) : 1;

  std::string text;
  for (std::size_t member = 0; member < count; ++member) {
    const CaseTensor* tensor = tensors.empty() ? nullptr : &tensors[member];
    text += heading("outputs", output, tensor != nullptr ? *tensor : CaseTensor{});
    if (shapes && same == signature.inputs.end()) text += output_shape_line(signature, found, tensor, member);
    if (tensor != nullptr && type_is_open(signature, found, output, tensor->type))
      text += type_line(output, *tensor);
    if (tensor == nullptr && output.types.empty() && output.type_follows.empty())
      text += "dtype = \"float32\"\n";
    text += fmt::format("# expect = \"{}.npy\"\n", output.name);
  }
  return text;
}

}  // namespace

bool fit_to_definition(const Subject& subject, Case& found) {
  const Signature& signature = subject.signature;
  for (std::size_t index = 0; index < found.inputs.size(); ++index) {
    std::vector<CaseTensor>& tensors = found.inputs[index];
    const Parameter& input = signature.inputs[index];
    // Tests write an absent tensor as an empty one, or with no type.
    if (input.optional && !tensors.empty() && std::ranges::count(tensors[0].shape, 0) != 0) tensors.clear();
    if (tensors.empty() && !input.optional) return false;
    if (!input.list && tensors.size() > 1) tensors.resize(1);
  }
  // A shape that is known only at run time is written with -1.
  for (std::vector<CaseTensor>& tensors : found.outputs) {
    if (!tensors.empty() && std::ranges::any_of(tensors[0].shape, [](auto extent) { return extent < 0; }))
      tensors.clear();
  }
  const std::optional<std::size_t> combination = nearest_combination(signature, found);
  bool sound = combination.has_value();
  each_tensor(signature, found, [&](const Parameter& parameter, CaseTensor& tensor) {
    double count = 1;
    for (const std::int64_t extent : tensor.shape)
      count *= static_cast<double>(std::max<std::int64_t>(extent, 0));
    sound &= count >= 1 && count < 0x1p62;
    if (!sound) return;
    tensor.type = type_at(parameter, *combination, tensor.type);
    if (tensor.format &&
        (tensor.format == ge::FORMAT_ND || std::ranges::count(parameter.formats, *tensor.format) == 0))
      tensor.format.reset();
    fit_data(parameter, tensor, static_cast<std::size_t>(count));
  });
  return sound;
}

bool lacks_indices(const Subject& subject, const Case& found) {
  bool lacks = false;
  const Case inputs{.inputs = found.inputs};
  each_tensor(subject.signature, inputs, [&](const Parameter& parameter, const CaseTensor& tensor) {
    lacks |= is_unknown_index(parameter, tensor);
  });
  return lacks;
}

std::string case_text(const Subject& subject, const Case& found, bool shapes) {
  const Signature& signature = subject.signature;
  std::string text = subject.attributes.empty() ? "" : "\n[attrs]\n";
  for (const Attribute& declared : subject.attributes) {
    const auto given = found.attributes.find(plain_name(declared.name));
    const Attribute attribute =
        given != found.attributes.end() ? with_value(declared, given->second) : declared;
    text += fmt::format("{} = {}{}\n", attribute.name, example_value(attribute),
                        attribute.value ? "" : "  # it has no default");
  }
  for (std::size_t index = 0; index < found.inputs.size(); ++index) {
    const Parameter& input = signature.inputs[index];
    if (found.inputs[index].empty()) text += absent_text("inputs", input);
    for (const CaseTensor& tensor : found.inputs[index])
      text += input_text(input, leader_of(signature, input), tensor, found);
  }
  for (std::size_t index = 0; index < signature.outputs.size(); ++index)
    text += output_text(signature, found, index, shapes);
  return text;
}

}  // namespace ascsim::op
