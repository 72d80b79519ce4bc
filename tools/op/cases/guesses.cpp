// What is tried when an operator has no test or example that its host functions accept.
#include <algorithm>

#include "tools/op/cases/case.h"

namespace ascsim::op {
namespace {

/// How a further input's shape commonly follows from the first's.
std::vector<Shape> companions_of(const Shape& first) {
  const Shape rows(first.begin(), first.end() - 1);
  Shape column = rows;
  column.push_back(1);
  std::vector<Shape> shapes = {first, {first.back()}, {1}, {first.front()}};
  if (first.size() > 1) shapes.insert(shapes.end(), {column, {first[1]}, rows});
  return shapes;
}

/// The first `alike` inputs have one shape, and the others that of their kind. The first `optionals` are
/// present.
Case arranged(const Signature& signature, std::size_t optionals, const Shape& first, std::size_t alike,
              const Shape& others, const Shape& integers) {
  Case guess;
  for (const framework::Parameter& input : signature.inputs) {
    const std::size_t index = guess.inputs.size();
    std::vector<CaseTensor>& tensors = guess.inputs.emplace_back();
    if (input.optional && optionals == 0) continue;
    optionals -= input.optional ? 1 : 0;
    if (input.api.kind == framework::ApiForm::values) {
      tensors = {{.shape = {1}, .values = {1}}};
    } else {
      tensors = {{index != 0 && holds_integers(input) ? integers : index < alike ? first : others}};
    }
    if (input.list) tensors.push_back(tensors.front());
  }
  return guess;
}

}  // namespace

Cases guessed_cases(const Subject& subject) {
  constexpr std::size_t kMostAlike = 4;
  const std::vector<Shape> firsts = {{8, 256}, {4, 8, 64}, {2, 4, 8, 64}, {2048}, {2, 4, 4, 8, 16}};
  const std::size_t inputs = subject.signature.inputs.size();
  Cases cases;
  for (const std::size_t optionals : {0UL, inputs, 1UL}) {
    for (const Shape& first : firsts) {
      for (const Shape& others : companions_of(first)) {
        for (const Shape& integers : companions_of(first)) {
          for (std::size_t alike = 1; alike <= std::clamp<std::size_t>(inputs, 1, kMostAlike); ++alike)
            cases.push_back(arranged(subject.signature, optionals, first, alike, others, integers));
        }
      }
    }
  }
  return cases;
}

}  // namespace ascsim::op
