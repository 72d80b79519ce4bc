// Reading the JSON files that ascsim itself wrote.
#pragma once

#include <boost/json/value.hpp>
#include <filesystem>
#include <functional>
#include <string>

namespace ascsim::compare {

inline constexpr int kFormat = 1;

/// Gives the file's top-level object to `read`. A missing, damaged or newer file, or one that makes `read`
/// throw, becomes a std::runtime_error that names it.
void read_json_file(const std::filesystem::path& path,
                    const std::function<void(const boost::json::value&)>& read);

/// These throw an error that names the field if it is missing or of another type.
double number_at(const boost::json::value& parent, const char* key);
std::string text_at(const boost::json::value& parent, const char* key);
const boost::json::array& array_at(const boost::json::value& parent, const char* key);
const boost::json::object& object_at(const boost::json::value& parent, const char* key);

bool has(const boost::json::value& parent, const char* key);

}  // namespace ascsim::compare
