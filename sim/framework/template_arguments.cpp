#include "ascsim/framework/template_arguments.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "ascsim/framework/log.h"

namespace ascsim::framework {
namespace {

std::map<std::uint64_t, Selected> selected_by_key;

const char* kernel_type_named(std::uint64_t value) {
  switch (value) {
    case ASCENDC_TPL_AIV_ONLY: return "KERNEL_TYPE_AIV_ONLY";
    case ASCENDC_TPL_AIC_ONLY: return "KERNEL_TYPE_AIC_ONLY";
    case ASCENDC_TPL_MIX_AIV_1_0: return "KERNEL_TYPE_MIX_AIV_1_0";
    case ASCENDC_TPL_MIX_AIC_1_0: return "KERNEL_TYPE_MIX_AIC_1_0";
    case ASCENDC_TPL_MIX_AIC_1_1: return "KERNEL_TYPE_MIX_AIC_1_1";
    case ASCENDC_TPL_MIX_AIC_1_2: return "KERNEL_TYPE_MIX_AIC_1_2";
    default: return "";
  }
}

std::uint64_t position_of(const TemplateParameter& parameter, std::uint64_t value) {
  for (std::uint64_t position = 0; parameter.value_at(position) != kInvalidKey; ++position) {
    if (parameter.value_at(position) == value) return position;
  }
  return kInvalidKey;
}

/// What is no plain number may stand for any.
bool allows(const TemplateParameter& choice, std::uint64_t value) {
  if (choice.unparsed == nullptr) return position_of(choice, value) != kInvalidKey;
  std::vector<std::uint64_t> numbers;
  std::istringstream list(choice.unparsed);
  for (std::string item; std::getline(list, item, ',');) {
    char* end = nullptr;
    numbers.push_back(std::strtoull(item.c_str(), &end, 0));
    if (end == item.c_str() || end[std::strspn(end, "uUlL ")] != 0) return true;
  }
  std::size_t at = 1;
  if (numbers.size() > 1 && numbers[0] != ASCENDC_TPL_UI_LIST) {
    for (std::uint64_t ranges = numbers[at++]; ranges > 0 && at + 1 < numbers.size(); --ranges, at += 2) {
      if (numbers[at] <= value && value <= numbers[at + 1]) return true;
    }
  }
  return at < numbers.size() && std::count(numbers.begin() + at, numbers.end(), value) != 0;
}

}  // namespace

std::uint64_t encode_key(TemplateParameters declared, TemplateParameters selections,
                         std::initializer_list<std::uint64_t> arguments, const char* file, int line) {
  const auto refuse = [&](const std::string& reason) {
    LogLine{LogLevel::error, file, line}.print(reason);
    return kInvalidKey;
  };
  if (arguments.size() != declared.size()) {
    return refuse("the tiling key is given " + std::to_string(arguments.size()) +
                  " template arguments, but ASCENDC_TPL_ARGS_DECL declares " +
                  std::to_string(declared.size()));
  }
  std::uint64_t key = 0;
  unsigned shift = 0;
  std::string all;
  const std::uint64_t* argument = arguments.begin();
  for (const TemplateParameter& parameter : declared) {
    const std::uint64_t value = *argument++;
    const std::string setting = std::string(parameter.name) + " = " + std::to_string(value);
    const std::uint64_t field =
        parameter.kind == TemplateParameter::plain ? value : position_of(parameter, value);
    if (field == kInvalidKey) return refuse("ASCENDC_TPL_ARGS_DECL does not declare " + setting);
    if (shift + parameter.bits > 64 || (parameter.bits < 64 && field >> parameter.bits != 0)) {
      return refuse(setting + " does not fit its bits of the tiling key");
    }
    key |= field << shift;
    shift += parameter.bits;
    all += (all.empty() ? "" : ", ") + setting;
  }

  for (const TemplateParameter& selection : selections) {
    // The vendor's build passes over a choice that stands outside every selection.
    if (selection.kind != TemplateParameter::selection) continue;
    argument = arguments.begin();
    Selected named;
    const bool selected = std::ranges::all_of(selection.choices, [&](const TemplateParameter& choice) {
      if (choice.kind == TemplateParameter::tiling_struct) named.tiling_struct = choice.name;
      if (choice.is_kernel_type && choice.values.size() != 0 && choice.kind == TemplateParameter::remark)
        named.kernel_type = kernel_type_named(*choice.values.begin());
      if (choice.kind == TemplateParameter::tiling_struct || choice.kind == TemplateParameter::remark)
        return true;
      if (argument == arguments.end()) return false;
      if (choice.is_kernel_type) named.kernel_type = kernel_type_named(*argument);
      return allows(choice, *argument++);
    });
    if (!selected) continue;
    selected_by_key[key] = named;
    return key;
  }
  return refuse("no ASCENDC_TPL_ARGS_SEL allows " + all);
}

Selected selected_by(std::uint64_t key) { return selected_by_key[key]; }

}  // namespace ascsim::framework
