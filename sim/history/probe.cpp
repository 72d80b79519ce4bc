#include "sim/history/probe.h"

#include <algorithm>

#include "models/support/region.h"

namespace ascsim::history {
namespace {

constexpr std::size_t kMostSearched = 256;
/// NaN, which nothing hides; a small number, for a result that is NaN already; and zero, for masks.
constexpr std::uint8_t kPatterns[] = {0xff, 0x3c, 0};

/// The elements of all inputs are numbered in one series.
class Search {
 public:
  Search(std::span<const ProbedInput> inputs, const std::function<std::uint64_t()>& compute)
      : inputs_(inputs), compute_(compute), result_(compute()) {
    for (const ProbedInput& input : inputs) {
      firsts_.push_back(count_);
      count_ += input.bytes.size() / input.element_bytes;
    }
  }

  std::vector<Influence> all() {
    if (count_ != 0 && matters({0, count_})) collect({0, count_}, false, kMostSearched);
    if (found_.size() >= kMostSearched) {
      const std::uint64_t next = found_.back() + 1;
      collect({0, count_}, true, found_.size() + 1);
      const std::uint64_t last = found_.back();
      found_.pop_back();
      for (std::uint64_t element = next; element <= last; ++element) found_.push_back(element);
    }
    std::vector<Influence> list;
    for (const std::uint64_t element : found_) {
      const std::size_t input = std::ranges::upper_bound(firsts_, element) - firsts_.begin() - 1;
      list.push_back({input, (element - firsts_[input]) * inputs_[input].element_bytes});
    }
    return list;
  }

 private:
  /// Gives some elements another value for as long as it lives.
  class Change {
   public:
    Change(const Search& search, Range elements, std::uint8_t pattern) {
      std::size_t input =
          std::ranges::upper_bound(search.firsts_, elements.begin) - search.firsts_.begin() - 1;
      for (; input < search.inputs_.size() && search.firsts_[input] < elements.end; ++input) {
        const auto& [bytes, size] = search.inputs_[input];
        const std::uint64_t begin =
            (std::max(elements.begin, search.firsts_[input]) - search.firsts_[input]) * size;
        const std::uint64_t end =
            std::min<std::uint64_t>((elements.end - search.firsts_[input]) * size, bytes.size());
        kept_.emplace_back(&bytes[begin], std::vector(&bytes[begin], bytes.data() + end));
        std::fill(&bytes[begin], bytes.data() + end, pattern);
      }
    }
    // Inputs may overlap.
    ~Change() {
      for (auto each = kept_.rbegin(); each != kept_.rend(); ++each)
        std::ranges::copy(each->second, each->first);
    }
    Change(const Change&) = delete;
    Change& operator=(const Change&) = delete;

   private:
    std::vector<std::pair<std::uint8_t*, std::vector<std::uint8_t>>> kept_;
  };

  bool matters(Range elements) const {
    return std::ranges::any_of(kPatterns, [&](std::uint8_t pattern) {
      const Change change(*this, elements, pattern);
      return compute_() != result_;
    });
  }

  /// Some of `elements` are known to matter.
  void collect(Range elements, bool backwards, std::size_t limit) {
    if (found_.size() >= limit) return;
    if (elements.size() == 1) return found_.push_back(elements.begin);
    const std::uint64_t middle = elements.begin + elements.size() / 2;
    Range near{elements.begin, middle};
    Range far{middle, elements.end};
    if (backwards) std::swap(near, far);
    const bool near_matters = matters(near);
    const bool far_matters = matters(far);
    if (near_matters) collect(near, backwards, limit);
    if (far_matters) collect(far, backwards, limit);
    if (near_matters || far_matters) return;
    // Either half is enough for the result, as each of two NaNs is. One is followed.
    for (const std::uint8_t pattern : {kPatterns[1], kPatterns[2]}) {
      const Change without_far(*this, far, pattern);
      if (matters(near)) return collect(near, backwards, limit);
    }
  }

  const std::span<const ProbedInput> inputs_;
  const std::function<std::uint64_t()>& compute_;
  const std::uint64_t result_;
  std::vector<std::uint64_t> firsts_;
  std::uint64_t count_ = 0;
  std::vector<std::uint64_t> found_;
};

}  // namespace

std::vector<Influence> influences(std::span<const ProbedInput> inputs,
                                  const std::function<std::uint64_t()>& compute) {
  return Search(inputs, compute).all();
}

}  // namespace ascsim::history
