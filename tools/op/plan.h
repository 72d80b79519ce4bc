// Everything about one launch of an operator that its description leaves to the host functions.
#pragma once

#include "tools/op/description.h"

namespace ascsim::op {

struct PlannedTensor {
  std::size_t entry = 0;  // among the description's inputs or outputs; beyond them if it has none
  const ElementType* type = nullptr;
  Shape shape;
  ge::Format format = ge::FORMAT_ND;
  std::optional<double> initial_value;
};

/// One parameter of the kernel. An absent one has no tensors.
struct Argument {
  std::string name;
  bool list = false;
  bool shape_from_kernel = false;
  bool optional = false;
  ge::DataType type = ge::DT_FLOAT;  // what DTYPE_<NAME> stands for
  std::vector<PlannedTensor> tensors;
};

struct Plan {
  std::vector<Argument> inputs;
  std::vector<Argument> outputs;
  Tiling tiling;
  std::vector<std::string> overrides;  // of the description
};

/// The operator's own host function refused.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Uses whatever definition and functions this process has registered. They ask the active chip.
Plan make_plan(const Description& description);

/// Adds the structures that this process has registered, and chooses that of the operator `name` and the key.
void add_structs(const std::string& name, Tiling& tiling);

/// The definition's inputs and outputs, as its configuration for an architecture changes them.
struct Signature {
  Signature() = default;
  Signature(const framework::Definition& definition, bool for_3510);

  /// How many combinations of types the parameters list.
  std::size_t combinations() const;

  std::vector<framework::Parameter> inputs;
  std::vector<framework::Parameter> outputs;
  const ops::OpAICoreConfig* config = nullptr;  // null if it has none for the architecture
};

void save_plan(const fs::path& path, const Plan& plan);
Plan load_plan(const fs::path& path);

}  // namespace ascsim::op
