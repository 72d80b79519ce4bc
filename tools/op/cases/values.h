// The constants in a test or an example, followed through variables and helper functions. Nothing is
// compiled: these files need their library's test framework, and we want only the arguments of a few calls.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "tools/op/array.h"

namespace ascsim::op {

struct Value {
  enum Kind {
    unknown,
    number,
    text,
    name,    // one that is no known variable, such as DT_FLOAT or nullptr; or the name of a call with no
             // arguments
    list,    // of any brackets, or the arguments of a constructor. An entry of a dictionary is a list of two
    filled,  // a vector with `items[0]` in every element
    tensor,  // `items` are what a reader put there
  };

  /// An unknown value beyond the end.
  const Value& operator[](std::size_t index) const;
  bool is_null() const { return kind == name && (word == "nullptr" || word == "None" || word == "NULL"); }
  /// A number, or a list of them however nested. Nothing if it holds anything else.
  std::optional<std::vector<Number>> numbers() const;

  Kind kind = unknown;
  Number value = 0;
  std::string word;  // of a text or a name
  std::vector<Value> items;
  std::vector<std::string> fields;  // the names of the items, if it is a structure
  std::string variable;             // the last that held it
};

struct WrittenCall {
  std::string name;  // of a function, a method, or the type of a variable that is constructed
  Value arguments;
  int line = 0;
};

using Variables = std::map<std::string, Value>;

/// Gets each call in the order in which the program would make it. True says not to follow it into its body.
using CallReader = std::function<bool(const WrittenCall&, Variables&)>;

void follow_calls(std::string_view source, const CallReader& reader);

/// A Python literal.
Value parse_literal(std::string_view text);

}  // namespace ascsim::op
