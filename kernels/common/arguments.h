// The command line: `--name value` or `--name=value`.
#pragma once

#include <cstdio>
#include <initializer_list>
#include <utility>

#include "array.h"

namespace demo {

class Arguments {
 public:
  using Option = std::pair<std::string, std::string>;

  /// `options` are the names with their defaults.
  Arguments(int argc, char** argv, std::initializer_list<Option> options) : options_(options) {
    for (int i = 1; i < argc; ++i) {
      const std::string word = argv[i];
      const size_t equals = word.find('=');
      std::string& value = options_[position(word.substr(0, equals))].second;
      value = equals != std::string::npos ? word.substr(equals + 1) : ++i < argc ? argv[i] : "";
      if (value.empty()) throw UsageError(word + " needs a value");
    }
  }

  const std::string& text(const char* name) const { return options_[position(name)].second; }

  /// The position of the option's value among `words`.
  int choice(const char* name, const std::vector<const char*>& words) const {
    std::string known;
    for (size_t i = 0; i < words.size(); ++i) {
      if (text(name) == words[i]) return static_cast<int>(i);
      known += (i == 0 ? "" : "|") + std::string(words[i]);
    }
    throw UsageError(std::string(name) + " is '" + text(name) + "', but must be " + known);
  }

  int64_t number(const char* name, int64_t low, int64_t high) const {
    size_t at = 0;
    const int64_t value = read_number(text(name), at);
    if (at != text(name).size() || value < low || value > high) {
      throw UsageError(std::string(name) + " is '" + text(name) + "', but must be a number from " +
                       to_string({low, high}, " to "));
    }
    return value;
  }

  Shape shape(const char* name) const {
    const std::string& value = text(name);
    Shape extents;
    size_t at = 0;
    do {
      extents.push_back(read_number(value, at));
      if (extents.back() < 0 || (at < value.size() && value[at] != 'x')) {
        throw UsageError(std::string(name) + " is '" + value +
                         "', which is neither a shape such as 13x37 nor a .npy file");
      }
    } while (at++ < value.size());
    return extents;
  }

  bool names_npy_file(const char* name) const {
    const std::string& value = text(name);
    return value.size() >= 4 && value.compare(value.size() - 4, 4, ".npy") == 0;
  }

 private:
  size_t position(const std::string& name) const {
    for (size_t i = 0; i < options_.size(); ++i) {
      if (options_[i].first == name) return i;
    }
    throw UsageError("unknown option '" + name + "'; see --help");
  }

  std::vector<Option> options_;
};

/// The body of `main`: answers --help, and turns exceptions into a message and an exit status.
inline int run_program(const char* name, const char* help, int (*body)(int, char**), int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    if (argv[i] != std::string("--help") && argv[i] != std::string("-h")) continue;
    std::fputs(help, stdout);
    return 0;
  }
  try {
    return body(argc, argv);
  } catch (const std::exception& error) {
    std::fflush(stdout);
    std::fprintf(stderr, "%s: %s\n", name, error.what());
    return dynamic_cast<const UsageError*>(&error) != nullptr ? 2 : 1;
  }
}

}  // namespace demo
