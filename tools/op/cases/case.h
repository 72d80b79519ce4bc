// Shapes, types and attributes that an operator might accept, and the places where they are found.
#pragma once

#include "tools/op/cases/values.h"
#include "tools/op/plan.h"

namespace ascsim::op {

struct CaseTensor {
  Shape shape;
  ge::DataType type = ge::DT_UNDEFINED;
  std::optional<ge::Format> format;
  std::vector<Number> values;  // all of them, one for all, or none
  std::vector<Number> range;   // the least and the greatest
};

/// The tensors of each parameter of the definition. An absent one has none.
using CaseSide = std::vector<std::vector<CaseTensor>>;

struct Case {
  /// From the most to the least likely to suit the kernel, and not only the tiling function.
  enum class Trust { kernel_test, example, host_test, other_example, guess };

  std::string source;  // "file:line"; empty for a guess
  Trust trust = Trust::guess;
  CaseSide inputs;
  CaseSide outputs;                         // empty if the source does not say
  std::map<std::string, Value> attributes;  // by their plain names
};

using Cases = std::vector<Case>;

/// The operator that cases are sought for.
struct Subject {
  std::string op;
  Signature signature;
  std::vector<framework::Attribute> attributes;
};

/// Each reads the text of a file called `file`.
Cases cases_in_table(const Subject& subject, const std::string& file, const std::string& text);
Cases cases_in_unit_test(const Subject& subject, const std::string& file, const std::string& text);
Cases cases_in_example(const Subject& subject, const std::string& file, const std::string& text);

/// Common arrangements of small shapes of each rank.
Cases guessed_cases(const Subject& subject);

/// In lower case with no underscores, so that `keepDims` is `keep_dims`.
std::string plain_name(const std::string& name);

/// From DT_FLOAT, ACL_FLOAT or 'float32'. DT_UNDEFINED for anything else.
ge::DataType type_in(const Value& value);
std::optional<ge::Format> format_in(const Value& value);
/// From a list of extents, or a pair of an origin and a storage shape.
std::optional<Shape> shape_in(const Value& value);

/// Whether every type that the parameter takes is an integer, as for indices and lengths.
bool holds_integers(const framework::Parameter& parameter);

/// Deals tensors out to the parameters in order. `counts` has the number for each, if the source says.
CaseSide deal(const std::vector<framework::Parameter>& parameters,
              const std::vector<std::optional<CaseTensor>>& tensors, const Value& counts = {});

}  // namespace ascsim::op
