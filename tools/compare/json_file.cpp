#include "tools/compare/json_file.h"

#include <fmt/core.h>

#include <boost/json/parse.hpp>
#include <cerrno>
#include <fstream>
#include <sstream>

namespace ascsim::compare {
namespace {

namespace json = boost::json;

const json::value& field(const json::value& parent, const char* key,
                         bool (json::value::*is_right)() const noexcept, const char* type) {
  if (!has(parent, key)) throw std::runtime_error(fmt::format("\"{}\" is missing", key));
  const json::value& found = parent.at(key);
  if (!(found.*is_right)()) throw std::runtime_error(fmt::format("\"{}\" is not {}", key, type));
  return found;
}

}  // namespace

bool has(const json::value& parent, const char* key) {
  return parent.is_object() && parent.get_object().contains(key);
}

double number_at(const json::value& parent, const char* key) {
  return field(parent, key, &json::value::is_number, "a number").to_number<double>();
}

std::string text_at(const json::value& parent, const char* key) {
  return std::string(field(parent, key, &json::value::is_string, "a string").get_string());
}

const json::array& array_at(const json::value& parent, const char* key) {
  return field(parent, key, &json::value::is_array, "a list").get_array();
}

const json::object& object_at(const json::value& parent, const char* key) {
  return field(parent, key, &json::value::is_object, "an object").get_object();
}

void read_json_file(const std::filesystem::path& path, const std::function<void(const json::value&)>& read) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::system_error(errno, std::generic_category(), "cannot read " + path.string());
  std::ostringstream text;
  text << file.rdbuf();
  double format = 0;
  try {
    json::error_code error;
    const json::value root = json::parse(text.str(), error);
    if (error) throw std::runtime_error("it is not whole JSON (" + error.message() + ")");
    format = number_at(root, "format");
    if (format <= kFormat) return read(root);
  } catch (const std::exception& error) {
    throw std::runtime_error(
        fmt::format("{} is damaged or is not ascsim's: {}", path.string(), error.what()));
  }
  throw std::runtime_error(fmt::format("{} has format {:g}, from a newer ascsim; this one reads format {}",
                                       path.string(), format, kFormat));
}

}  // namespace ascsim::compare
