#include "sim/history/historian.h"

#include <fmt/format.h>

#include <algorithm>

#include "models/memory/gm_space.h"
#include "sim/history/narrator.h"

namespace ascsim::history {
namespace {

Range bounds_of(const Parameter& parameter) {
  const auto* allocation = isa::GmSpace::current().allocation_near(parameter.offset);
  return {parameter.offset, std::max(parameter.offset, allocation != nullptr ? allocation->offsets.end : 0)};
}

}  // namespace

Historian::Historian(const std::vector<ElementName>& elements) {
  for (const ElementName& element : elements) questions_.push_back({element});
}

void Historian::on_launch_begin(const LaunchInfo& launch) {
  Recorder::on_launch_begin(launch);
  ++launches_;
  const std::vector<Parameter>& parameters = this->launch().parameters;
  for (const Parameter& each : parameters) names_.insert(each.name);
  for (Question& question : questions_) {
    const auto found = std::ranges::find(parameters, question.element.name, &Parameter::name);
    question.parameter = found != parameters.end() ? &*found : nullptr;
    question.type = found != parameters.end() ? found->type : DType::none;
    question.size = question.type != DType::none ? size_of(question.type) : 0;
  }
  if (std::ranges::none_of(questions_, &Question::parameter)) end_recording();
}

/// The elements of a GM_ADDR are those of its first store.
bool Historian::on_store(const NodeRef& /*node*/, Range bytes, DType type) {
  bool wanted = false;
  for (Question& question : questions_) {
    if (question.parameter == nullptr || !bounds_of(*question.parameter).overlaps(bytes)) continue;
    if (question.size == 0) {
      question.type = type;
      question.size = type != DType::none
                          ? size_of(type)
                          : static_cast<std::uint32_t>(std::min<std::uint64_t>(bytes.size(), 8));
    }
    const std::uint64_t offset = question.parameter->offset + question.element.index * question.size;
    wanted |= bytes.covers({offset, offset + 1});
  }
  return wanted;
}

void Historian::conclude() {
  for (Question& question : questions_) {
    if (question.parameter != nullptr) answer(question);
  }
}

void Historian::answer(Question& question) {
  const auto& [name, index] = question.element;
  const std::uint32_t size = std::max(question.size, 1U);
  const Range bounds = bounds_of(*question.parameter);
  if (index >= bounds.size() / size) {
    question.refusal = fmt::format("{} has {} elements", name, bounds.size() / size);
    return;
  }
  const Range bytes{bounds.begin + index * size, bounds.begin + (index + 1) * size};
  const std::vector<Writers::Span> writers = gm().within(bytes);
  if (writers.empty() && question.answer && question.answer->written) return;

  traces::History history{fmt::format("{}[{}]", name, index), launches_ - 1, !writers.empty()};
  if (history.written) {
    Tracer tracer(*this);
    const NodeRef& writer = writers.front().node;
    history.steps = narrate(
        tracer, {writer, Value::Home::gm, bytes.begin, Number::at(gm_bytes(bytes), question.type, size)});
  }
  for (const auto& [stored, node, space] :
       history.written ? decltype(writers){} : gm().around(bytes.begin, bounds)) {
    const auto element = [&](std::uint64_t offset) {
      return (std::max(offset, bounds.begin) - bounds.begin) / size;
    };
    history.steps.push_back({0,
                             fmt::format("the nearest store {} it writes {}[{}] to {}[{}]",
                                         stored.end <= bytes.begin ? "below" : "above", name,
                                         element(stored.begin), name, element(stored.end - 1)),
                             node->site, node->place, node->end});
  }
  if (history.steps.empty())
    history.steps.push_back({0, fmt::format("{} writes nothing to {}", launch().kernel, name)});
  question.answer = std::move(history);
}

std::vector<traces::History> Historian::answers(FindingLog& findings) const {
  std::vector<traces::History> all;
  for (const Question& question : questions_) {
    if (question.answer) {
      all.push_back(*question.answer);
      continue;
    }
    const std::string why = !question.refusal.empty() ? question.refusal
                            : names_.empty()
                                ? "no launch had a pointer to GM"
                                : fmt::format("the launches had only {}", fmt::join(names_, ", "));
    const std::string message =
        fmt::format("--why {}:{} has no answer: {}", question.element.name, question.element.index, why);
    findings.add({.kind = Kind::limit, .severity = Severity::warning, .message = message},
                 std::hash<std::string>()(message));
  }
  return all;
}

}  // namespace ascsim::history
