// The TOML file that says how to run a framework operator. docs/operators.md lists its keys.
#pragma once

#include <stdexcept>

#include "ascsim/framework/op_def.h"
#include "tools/op/array.h"

namespace ascsim::op {

/// The line of each key of a table; that of the table itself is under "".
using Lines = std::map<std::string, unsigned>;

/// One `[[inputs]]` or `[[outputs]]`.
struct TensorEntry {
  std::string name;
  Lines lines;
  fs::path file;
  std::optional<Shape> shape;
  std::string like;  // the input whose shape this output has
  const ElementType* type = nullptr;
  std::optional<ge::Format> format;
  std::optional<std::vector<Number>> values;
  std::vector<Number> range;
  bool list = false;
  bool absent = false;
  bool partial = false;  // the kernel may leave elements of this output unwritten
  fs::path expect;
  std::optional<double> rtol;
  std::optional<double> atol;
  /// For an input of an aclnn call, which has `shape` and `type`: what host functions may read, or null.
  std::optional<const void*> callers_data;
};

struct AttributeEntry {
  framework::Attribute attribute;  // of the narrowest type that holds the value
  unsigned line = 0;
};

/// What a tiling function decides.
struct Tiling {
  std::uint64_t blocks = 1;
  std::uint64_t key = 0;
  std::uint64_t workspace = 0;
  std::vector<std::uint8_t> data;
  std::string default_struct;   // what GET_TILING_DATA reads, unless the kernel registers one
  std::string selected_struct;  // what it reads in any case
  std::string kernel_type;      // if the selection of its key names one
  /// Names and bodies of the structures that the kernel may name without declaring them, inner ones first.
  std::vector<std::pair<std::string, std::string>> structs;
  std::uint64_t dynamic_ub_bytes = 0;  // from SetLocalMemorySize
};

/// A parameter of the kernel that is no tensor.
struct ScalarEntry {
  std::string name;
  std::string literal;  // in C++
  unsigned line = 0;
};

/// How the name of a description ends that ascsim made for a folder. It lies in the cache.
inline constexpr const char* kFoundSuffix = ".found.toml";

struct Description {
  /// Throws "file:line: message", with the line of `key` or else of its table. An override has line 0, and a
  /// description that no user wrote gives only the message.
  [[noreturn]] void fail(const Lines& table, const std::string& key, const std::string& message) const;

  /// The same for whatever `action` throws.
  template <class Action>
  auto at(const Lines& table, const std::string& key, Action action) const {
    try {
      return action();
    } catch (const std::runtime_error& error) {
      fail(table, key, error.what());
    }
  }

  /// An empty entry, at the operator's line, for an output that only the definition has.
  TensorEntry output(std::size_t index) const;

  /// From its file, its values or the seed.
  Array load_input(std::size_t index) const;

  fs::path path;
  Lines lines;
  std::string op;
  fs::path kernel;  // this and all other paths count from the current folder
  std::string entry;
  std::vector<std::string> host;
  std::vector<std::string> include;
  std::vector<std::string> defines;
  std::string arch;
  std::string soc;
  std::uint64_t seed = 0;
  bool infer_shapes = true;
  std::vector<AttributeEntry> attributes;
  std::vector<TensorEntry> inputs;
  std::vector<TensorEntry> outputs;
  std::optional<Tiling> tiling;
  std::vector<ScalarEntry> scalars;
  std::optional<bool> auto_sync;
  fs::path opbase;
  std::vector<std::string> overrides;  // that it was read with
};

/// Each override is KEY=VALUE, as for --set.
Description read_description(const fs::path& path, const std::vector<std::string>& overrides = {});
/// As if `text` lay at `path`.
Description parse_description(const std::string& text, const fs::path& path,
                              const std::vector<std::string>& overrides);

/// Those at the top level.
const std::vector<std::string>& description_keys();

/// "a, b, c", or "none".
std::string listed(const std::vector<std::string>& names);

/// "AddCustom" gives "add_custom".
std::string snake_case(const std::string& name);

}  // namespace ascsim::op
