#include "sim/history/non_finite.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "models/events/breach.h"
#include "models/isa/lanes/non_finite.h"
#include "sim/history/narrator.h"

namespace ascsim::history {
namespace {

constexpr std::size_t kMostSuspects = 96;
constexpr std::size_t kMostSteps = 20'000;
constexpr std::size_t kMostFindings = 8;

// Lanes that are never used may hold anything, so only a result that is stored counts.
const isa::Constraint& kInDomain = isa::constrain(
    {.calls = "Div, Ln, Reciprocal, Rsqrt, Sqrt",
     .rule = "No divisor is zero and no root or logarithm is of a negative number, in lanes that reach GM",
     .kind = Kind::non_finite,
     .breach = isa::Breach::warning});

bool is_nan(const Number& number) { return std::isnan(number.value()); }

struct Maker {
  Value value;
  Derivation step;
};

/// Nobody multiplies or divides by an infinity on purpose, so scalar code has computed it.
bool scales(const Derivation& step) {
  return std::ranges::any_of(std::array{"Mul", "Div", "Axpy"},
                             [&](const char* word) { return step.what.find(word) != std::string::npos; });
}

/// Garbage that has passed through a few instructions is finite as often as not. It has a finding of its own.
bool rests_on_garbage(Tracer& tracer, const Derivation& step) {
  constexpr std::size_t kMostLooks = 60;
  std::vector<Value> pending;
  const auto take = [&](const Derivation& each) {
    std::ranges::copy(representatives(each.operands), std::back_inserter(pending));
    std::ranges::copy(each.scalar_sources, std::back_inserter(pending));
  };
  take(step);
  for (std::size_t next = 0; next < std::min(pending.size(), kMostLooks); ++next) {
    if (pending[next].is_unwritten()) return true;
    if (pending[next].writer) take(tracer.derive(pending[next]));
  }
  return false;
}

/// Nothing for one that came in with an input, that the kernel wrote as a constant, or that is garbage. But a
/// NaN that is computed from the kernel's own infinities is nobody's intention.
std::optional<Maker> maker_of(Tracer& tracer, Value value) {
  std::optional<Maker> first_nan;
  for (std::size_t left = kMostSteps; left > 0 && value.writer; --left) {
    const Derivation step = tracer.derive(value);
    if (std::ranges::any_of(step.operands, &Value::is_unwritten)) return std::nullopt;
    std::vector<Value> sources = step.operands;
    const bool bad_scalar = step.scalar && !step.scalar->finite();
    if (bad_scalar) sources.insert(sources.end(), step.scalar_sources.begin(), step.scalar_sources.end());
    auto next = std::ranges::find_if(sources, is_nan, &Value::number);
    if (next == sources.end()) {
      if (is_nan(value.number) && !step.operands.empty()) first_nan = {value, step};
      next = std::ranges::find_if_not(sources, &Number::finite, &Value::number);
    }
    if (next != sources.end()) {
      value = *next;
      continue;
    }
    if (step.opaque) return std::nullopt;
    // Bits that were moved, or only taken for a float, were not computed.
    const bool moved = std::ranges::any_of(
        step.operands, [&](const Value& each) { return each.number.bits == value.number.bits; });
    const bool computed = bad_scalar ? scales(step) || (is_nan(*step.scalar) && !sources.empty())
                                     : !step.operands.empty() && !moved;
    return computed ? Maker{value, step} : first_nan;
  }
  return std::nullopt;
}

}  // namespace

/// A line's first stores are looked at, and ever fewer of its later ones.
bool NonFinite::on_store(const NodeRef& node, Range bytes, DType type) {
  const std::uint8_t* const stored = gm_bytes(bytes);
  if (lanes::find_non_finite(type) == nullptr || stored == nullptr || suspects_.size() >= kMostSuspects)
    return false;
  std::map<std::string, std::pair<Value, Value>> ends;  // the first and the last of each of the three
  for (std::uint64_t at = 0; at + size_of(type) <= bytes.size(); at += size_of(type)) {
    const Number number = Number::at(stored + at, type);
    if (number.finite()) continue;
    const Value value{node, Value::Home::gm, bytes.begin + at, number};
    ends.try_emplace(is_nan(number)       ? "nan"
                     : number.value() < 0 ? "-inf"
                                          : "inf",
                     value, value)
        .first->second.second = value;
  }
  const std::size_t before = suspects_.size();
  for (const auto& [kind, both] : ends) {
    if (!std::has_single_bit(++stores_[{node->site, kind}])) continue;
    suspects_.push_back(both.first);
    if (both.second.offset != both.first.offset) suspects_.push_back(both.second);
  }
  return suspects_.size() != before;
}

void NonFinite::conclude() {
  Tracer tracer(*this);
  for (const Value& stored : suspects_) {
    // What the launch has since replaced is no result.
    const std::uint8_t* const now = gm_bytes({stored.offset, stored.offset + stored.number.size});
    if (findings.size() < kMostFindings && !Number::at(now, stored.number.type).finite())
      judge(tracer, stored);
  }
  suspects_.clear();
}

void NonFinite::judge(Tracer& tracer, const Value& stored) {
  const std::optional<Maker> maker = maker_of(tracer, stored);
  if (!maker || std::ranges::count(findings, maker->step.site, &Finding::site) != 0 ||
      rests_on_garbage(tracer, maker->step))
    return;
  const Derivation& step = maker->step;
  const bool by_scalar = step.scalar && !step.scalar->finite();
  const std::string element = tracer.name_of(stored);
  const std::size_t bracket = element.find('[');
  findings.push_back(finding_of(
      kInDomain, step.site,
      fmt::format("{} makes {}{} from {}, and that spoils {}", step.what, maker->value.number.text(),
                  step.lane ? fmt::format(" in lane {}", *step.lane) : "", operands_text(tracer, step),
                  element),
      by_scalar ? "see how scalar code computes that scalar"
                : "keep the operands within the call's range, or compute in a wider type"));
  findings.back().notes = {
      {stored.writer->site,
       fmt::format("{} = {} is stored here (block {}, cycle {})", element, stored.number.text(),
                   stored.writer->place.block, stored.writer->end)}};
  if (bracket != std::string::npos) {
    findings.back().fix += fmt::format("; --why {}:{} shows where they came from", element.substr(0, bracket),
                                       element.substr(bracket + 1, element.size() - bracket - 2));
  }
}

}  // namespace ascsim::history
