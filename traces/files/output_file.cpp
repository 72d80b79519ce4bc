#include "traces/files/output_file.h"

#include <unistd.h>

#include <boost/json/serialize.hpp>
#include <cerrno>
#include <cmath>
#include <system_error>
#include <utility>

#include "traces/text.h"

namespace ascsim::traces {
namespace {

std::string part_name(const std::string& path) {
  return std::string(path).insert(path.rfind('/') + 1,
                                  std::string(OutputFile::kPartPrefix) + std::to_string(getpid()) + '-');
}

}  // namespace

OutputFile::OutputFile(std::string path)
    : path_(std::move(path)), temporary_(part_name(path_)), file_(std::fopen(temporary_.c_str(), "wbe")) {
  if (file_ == nullptr) fail();
}

OutputFile::~OutputFile() {
  if (file_ != nullptr) std::fclose(file_);
  std::remove(temporary_.c_str());
}

void OutputFile::flush(std::string_view more) {
  for (const std::string_view text : {std::string_view(buffer_), more}) {
    if (!text.empty() && std::fwrite(text.data(), 1, text.size(), file_) != text.size()) fail();
  }
  buffer_.clear();
}

void OutputFile::close() {
  flush();
  if (std::fclose(std::exchange(file_, nullptr)) != 0) fail();
}

void OutputFile::commit() {
  if (file_ != nullptr) close();
  if (std::rename(temporary_.c_str(), path_.c_str()) != 0) fail();
}

void OutputFile::fail() const {
  throw std::system_error(errno, std::generic_category(), "cannot write " + path_);
}

std::string json_string(std::string_view text) {
  std::string quoted = boost::json::serialize(boost::json::string_view(valid_utf8(text)));
  // "</script" and "<!--" are what an HTML parser looks for.
  for (std::size_t at = quoted.find('<'); at != std::string::npos; at = quoted.find('<', at + 1)) {
    if (quoted[at + 1] == '/' || quoted[at + 1] == '!') quoted.replace(at, 1, "\\u003c");
  }
  return quoted;
}

JsonWriter& JsonWriter::key(std::string_view name) {
  separate();
  out_ << '"' << name << "\": ";
  after_key_ = true;
  return *this;
}

JsonWriter& JsonWriter::open(char opening, char closing) {
  separate();
  out_ << opening;
  closings_.push_back(closing);
  empty_ = true;
  return *this;
}

JsonWriter& JsonWriter::end() {
  const bool indented = closings_.size() <= indented_levels_;
  const char closing = closings_.back();
  closings_.pop_back();
  if (indented && !empty_) new_line();
  out_ << closing;
  empty_ = false;
  if (closings_.empty()) out_ << '\n';
  return *this;
}

JsonWriter& JsonWriter::value(double number) {
  if (!std::isfinite(number)) return raw("null");
  char digits[320];
  const double rounded = std::round(number * 1e4) / 1e4 + 0.0;  // adding 0 turns -0 into 0
  return raw({digits, std::to_chars(digits, std::end(digits), rounded, std::chars_format::fixed).ptr});
}

JsonWriter& JsonWriter::exact(double number) {
  char digits[32];
  return std::isfinite(number) ? raw({digits, std::to_chars(digits, std::end(digits), number).ptr})
                               : raw("null");
}

JsonWriter& JsonWriter::raw(std::string_view text) {
  separate();
  out_ << text;
  return *this;
}

void JsonWriter::separate() {
  if (std::exchange(after_key_, false)) return;
  const bool first = std::exchange(empty_, false);
  if (!first) out_ << ',';
  if (closings_.size() <= indented_levels_) {
    new_line();
  } else if (!first && indented_levels_ != 0) {
    out_ << ' ';
  }
}

void JsonWriter::new_line() { out_ << '\n' << std::string(2 * closings_.size(), ' '); }

}  // namespace ascsim::traces
