#include "tools/op/cases/variations.h"

#include <algorithm>
#include <set>

#include "tools/op/cases/tokens.h"

namespace ascsim::op {
namespace {

constexpr std::int64_t kCommonExtents[] = {1, 2, 3, 4, 8, 16, 32, 64, 128, 256, 512};
constexpr std::int64_t kCommonSettings[] = {-1, 0, 1, 2, 3, 4, 8, 16, 32, 64, 128};
constexpr std::size_t kMostAxes = 5;
constexpr std::size_t kLongestWord = 16;

bool is_word(const std::string& text) {
  return text.size() <= kLongestWord && std::ranges::all_of(text, [](unsigned char letter) {
           return std::isalnum(letter) != 0 || letter == '_';
         });
}

Value number(std::int64_t value) { return {.kind = Value::number, .value = static_cast<Number>(value)}; }

}  // namespace

Variations::Variations(const Subject& subject, const fs::path& folder) : subject_(subject) {
  std::set<std::string> words;
  std::error_code missing;
  for (const auto& entry : fs::recursive_directory_iterator(folder / "op_host", missing)) {
    if (entry.path().extension() != ".cpp" && entry.path().extension() != ".h") continue;
    const std::string text = tools::read_file(entry);
    if (text.find("OP_ADD") != std::string::npos && text.find("Context") == std::string::npos) continue;
    const Tokens tokens(text);
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      if (is_word(tokens.unquoted(at))) words.insert(tokens.unquoted(at));
    }
  }
  words_.insert(words_.end(), words.begin(), words.end());
}

std::int64_t Variations::extent_for(const Case& found) {
  Shape known;
  for (const std::vector<CaseTensor>& tensors : found.inputs) {
    for (const CaseTensor& tensor : tensors)
      known.insert(known.end(), tensor.shape.begin(), tensor.shape.end());
  }
  if (known.empty() || below(3) == 0) return one_of(kCommonExtents);
  return std::max<std::int64_t>(one_of(known) + (below(5) == 0 ? (below(2) == 0 ? -1 : 1) : 0), 1);
}

Case Variations::with_other_attribute(Case found) {
  using enum framework::Attribute::Type;
  if (subject_.attributes.empty()) return found;
  const framework::Attribute& attribute = one_of(subject_.attributes);
  const Value any = number(below(3) == 0 ? extent_for(found) : one_of(kCommonSettings));
  Value& value = found.attributes[plain_name(attribute.name)];
  if (attribute.type == text) {
    value = {.kind = Value::text, .word = one_of(words_)};
  } else if (attribute.type >= booleans) {
    value = {.kind = Value::list, .items = std::vector(1 + below(kMostAxes), any)};
  } else {
    value = attribute.type == boolean ? number(static_cast<std::int64_t>(below(2))) : any;
  }
  return found;
}

void Variations::change_input(Case& found) {
  const std::size_t index = below(found.inputs.size());
  std::vector<CaseTensor>& tensors = found.inputs[index];
  if (subject_.signature.inputs[index].optional && !tensors.empty() && below(6) == 0) return tensors.clear();
  const std::vector<CaseTensor>& other = one_of(found.inputs);
  const std::int64_t extent = extent_for(found);
  Shape shape = tensors.empty() ? Shape{} : tensors.front().shape;
  switch (shape.empty() ? below(2) : below(6)) {
    case 0: shape = Shape(1 + below(kMostAxes), std::min<std::int64_t>(extent, 16)); break;
    case 1:
      shape = other.empty() ? Shape{extent} : other.front().shape;
      if (shape.size() > 1 && below(2) == 0) shape.resize(1 + below(shape.size()));
      break;
    case 2:
      shape.insert(shape.begin() + static_cast<std::ptrdiff_t>(below(shape.size() + 1)),
                   std::min<std::int64_t>(extent, 16));
      break;
    case 3: shape.erase(shape.begin() + static_cast<std::ptrdiff_t>(below(shape.size()))); break;
    case 4: one_of(shape) = extent; break;
    default:
      // Everywhere at once, so that what agreed still does.
      for (const std::int64_t old = one_of(shape); std::vector<CaseTensor> & each : found.inputs) {
        for (CaseTensor& tensor : each) std::ranges::replace(tensor.shape, old, extent);
      }
      return;
  }
  if (tensors.empty()) tensors.resize(1);
  for (CaseTensor& tensor : tensors) tensor = {.shape = shape, .type = tensor.type};
}

Case Variations::with_any_change(Case found) {
  if (found.inputs.empty() ||
      below(found.inputs.size() * 3 + subject_.attributes.size()) < subject_.attributes.size())
    return with_other_attribute(std::move(found));
  change_input(found);
  found.outputs.clear();
  found.trust = Case::Trust::guess;
  return found;
}

}  // namespace ascsim::op
