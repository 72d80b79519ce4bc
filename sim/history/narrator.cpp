#include "sim/history/narrator.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "traces/text.h"

namespace ascsim::history {
namespace {

constexpr std::size_t kMostSteps = 120;
constexpr std::size_t kMostTripsSkipped = 2000;

std::string reduction_text(const std::vector<Value>& operands) {
  const auto by_value = [](const Value& each) { return each.number.value(); };
  const auto [low, high] = std::ranges::minmax(operands, {}, by_value);
  std::string text = fmt::format("{} elements, from {} to {}", traces::grouped(operands.size()),
                                 low.number.text(), high.number.text());
  if (const auto unwritten = std::ranges::count_if(operands, &Value::is_unwritten))
    text += fmt::format(", of which nothing wrote {}", traces::grouped(unwritten));
  return text;
}

class Narrator {
 public:
  explicit Narrator(Tracer& tracer) : tracer_(tracer) {}

  void tell(const Value& value, std::uint32_t depth) {
    if (steps.size() == kMostSteps) steps.push_back({0, "the rest is left out"});
    if (steps.size() > kMostSteps) return;
    if (!value.writer) return steps.push_back({depth, origin_text(value)});
    if (!told_.insert(value.key()).second)
      return steps.push_back({depth, value.number.text() + " is the one above"});
    const Derivation step = tracer_.derive(value);
    if (std::ranges::count(path_, step.site) != 0 && skip_trips(value, depth)) return;

    steps.push_back({depth, sentence(value, step), step.site, step.place, step.cycle});
    std::vector<Value> next = representatives(step.operands);
    next.insert(next.end(), step.scalar_sources.begin(), step.scalar_sources.end());
    // The sentence has said all there is to say of an input.
    if (step.operands.size() <= kMostOperandsListed)
      std::erase_if(next, [](const Value& each) { return !each.writer && !each.is_unwritten(); });
    path_.push_back(step.site);
    for (const Value& each : next) {
      const std::size_t first = steps.size();
      tell(each, depth + (next.size() > 1 ? 1 : 0));
      if (next.size() > 1 && first < steps.size()) steps[first].begins_branch = true;
    }
    path_.pop_back();
  }

  std::vector<traces::HistoryStep> steps;

 private:
  std::string origin_text(const Value& value) const {
    if (!value.is_unwritten())
      return fmt::format("{} = {} is an input", tracer_.name_of(value), value.number.text());
    return value.home == Value::Home::local
               ? fmt::format("{} = {} is garbage: nothing wrote {} {:#x}", value.operand, value.number.text(),
                             name(value.space), value.offset)
               : fmt::format("{} = {} is garbage: nothing wrote that register", value.operand,
                             value.number.text());
  }

  std::string sentence(const Value& value, const Derivation& step) const {
    std::string text = fmt::format("{} from {}", value.number.text(), step.what);
    if (step.what.ends_with(" it")) text = fmt::format("{}, as {}", value.number.text(), step.what);
    if (step.lane) text += fmt::format(", lane {}", *step.lane);
    if (const std::string operands = operands_text(tracer_, step); !operands.empty()) text += ": " + operands;
    if (!step.scalar_sources.empty() && step.scalar_sources[0].number.bits != step.scalar->bits)
      text += "; scalar code made that, probably from what it had just read";
    return step.remark.empty() ? text : text + "; " + step.remark;
  }

  /// A value that a loop carries along is followed to the loop's first trip, where it may have begun badly.
  bool skip_trips(Value value, std::uint32_t depth) {
    const std::vector<Site> loop = path_;
    const Site head = tracer_.derive(value).site;
    Value first_trip = value;
    std::size_t trips = 0;
    for (std::size_t left = kMostTripsSkipped; left > 0; --left) {
      const Derivation step = tracer_.derive(value);
      if (step.site == head && value.key() != first_trip.key()) {
        first_trip = value;
        ++trips;
      }
      std::vector<Value> next = representatives(step.operands);
      next.insert(next.end(), step.scalar_sources.begin(), step.scalar_sources.end());
      const auto carried = std::ranges::find_if(next, [&](const Value& each) {
        return each.writer &&
               std::count(std::ranges::find(loop, head), loop.end(), tracer_.derive(each).site) != 0;
      });
      if (carried == next.end()) break;
      value = *carried;
    }
    if (trips == 0) return false;
    steps.push_back({depth, fmt::format("... and so on, through {} of these lines",
                                        traces::counted(trips, "more trip"))});
    path_.clear();
    tell(first_trip, depth);
    path_ = loop;
    return true;
  }

  Tracer& tracer_;
  std::set<decltype(Value().key())> told_;
  std::vector<Site> path_;
};

}  // namespace

std::string operands_text(const Tracer& tracer, const Derivation& step) {
  std::vector<std::string> parts;
  if (step.operands.size() > kMostOperandsListed) {
    parts.push_back(reduction_text(step.operands));
  } else {
    for (const Value& each : step.operands)
      parts.push_back(fmt::format(
          "{} = {}", each.home == Value::Home::gm ? tracer.name_of(each) : each.operand, each.number.text()));
  }
  if (step.scalar) parts.push_back("scalar = " + step.scalar->text());
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::vector<traces::HistoryStep> narrate(Tracer& tracer, const Value& value) {
  Narrator narrator(tracer);
  narrator.tell(value, 0);
  return std::move(narrator.steps);
}

}  // namespace ascsim::history
