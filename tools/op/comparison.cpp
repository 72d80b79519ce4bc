#include "tools/op/comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace ascsim::op {
namespace {

constexpr std::size_t kMostShown = 5;

struct Miss {
  Number excess;  // how far it is beyond the tolerance
  std::size_t element;
};

Shape index_of(std::size_t element, const Shape& shape) {
  Shape index(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; element /= shape[axis])
    index[axis] = static_cast<std::int64_t>(element % shape[axis]);
  return index;
}

std::string element_text(const Array& array, std::size_t element) {
  if (array.type->family == ElementType::complex)
    return fmt::format("{:.7g}{:+.7g}j", array.at(2 * element), array.at(2 * element + 1));
  return array.type->family == ElementType::integer ? fmt::format("{:.0f}", array.at(element))
                                                    : fmt::format("{:.8g}", array.at(element));
}

}  // namespace

std::string element_name(const std::string& label, const Shape& shape, std::size_t element) {
  return label + to_text(index_of(element, shape));
}

Compared compare(const std::string& label, const Array& got, const TensorEntry& entry,
                 const std::vector<bool>& skipped) {
  const Array expected = read_npy(entry.expect, got.type);
  const double rtol = entry.rtol.value_or(got.type->rtol);
  const double atol = entry.atol.value_or(got.type->atol);
  if (expected.count() != got.count()) {
    return {{entry.expect, rtol, atol, std::max(expected.count(), got.count()), NAN},
            fmt::format("its shape is {}, but {} holds {}", to_text(got.shape), entry.expect.string(),
                        to_text(expected.shape))};
  }
  const std::size_t parts = got.type->parts();
  std::size_t wrong = 0;
  std::size_t left_out = 0;
  Number largest = 0;
  std::vector<Miss> worst;
  for (std::size_t element = 0, count = got.count(); element < count; ++element) {
    if (!skipped.empty() && skipped[element]) {
      ++left_out;
      continue;
    }
    Number excess = 0;
    for (std::size_t part = element * parts; part < (element + 1) * parts; ++part) {
      const Number have = got.at(part);
      const Number want = expected.at(part);
      if (have == want || (std::isnan(have) && std::isnan(want))) continue;
      const bool finite = std::isfinite(have) && std::isfinite(want);
      largest = std::max<Number>(largest, finite ? std::abs(have - want) : INFINITY);
      excess =
          std::max<Number>(excess, finite ? std::abs(have - want) - atol - rtol * std::abs(want) : INFINITY);
    }
    if (excess <= 0) continue;
    ++wrong;
    worst.insert(std::ranges::upper_bound(worst, excess, std::greater(), &Miss::excess), {excess, element});
    if (worst.size() > kMostShown) worst.pop_back();
  }

  const std::string against = fmt::format("{} (rtol {}, atol {})", entry.expect.string(), rtol, atol);
  const std::size_t compared = got.count() - left_out;
  Compared result{{entry.expect, rtol, atol, wrong, static_cast<double>(largest)},
                  wrong == 0 ? fmt::format("all {} elements agree with {}", compared, against)
                             : fmt::format("{} of {} elements differ from {}", wrong, compared, against)};
  for (const Miss& miss : worst) {
    result.worst.emplace_back(
        miss.element, fmt::format("{} is {}, expected {}", element_name(label, got.shape, miss.element),
                                  element_text(got, miss.element), element_text(expected, miss.element)));
  }
  return result;
}

}  // namespace ascsim::op
