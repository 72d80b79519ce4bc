// A description's attributes, checked against the definition and laid out as host functions read them.
#pragma once

#include <deque>

#include "tools/op/description.h"

namespace ascsim::op {

class Attributes {
 public:
  /// Without a definition, they keep the order and the types that the description gives them.
  Attributes(const Description& description, const framework::Definition* definition);

  const gert::RuntimeAttrs& runtime() const { return runtime_; }

 private:
  struct Stored {
    framework::Attribute::Value value;
    std::vector<std::uint8_t> booleans;
    gert::ContinuousVector list{nullptr, 0};
    gert::ContinuousVectorVector lists;
  };

  void add(framework::Attribute::Type type, const framework::Attribute::Value& value);

  std::deque<Stored> stored_;
  gert::RuntimeAttrs runtime_;
};

/// The attribute's default in TOML, or else some value of its type.
std::string example_value(const framework::Attribute& attribute);

/// A string in TOML.
std::string toml_string(const std::string& text);
/// A path in TOML that counts from `folder`, or in full if that is empty.
std::string toml_path(const fs::path& path, const fs::path& folder);

}  // namespace ascsim::op
