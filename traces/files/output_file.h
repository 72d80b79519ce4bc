// Files that appear whole or not at all, and JSON written into them piece by piece.
#pragma once

#include <charconv>
#include <concepts>
#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

namespace ascsim::traces {

/// Written under another name until `commit`. Throws std::system_error, which names the file.
class OutputFile {
 public:
  static constexpr std::string_view kPartPrefix = ".ascsim-writing-";

  explicit OutputFile(std::string path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  OutputFile& operator<<(std::string_view text) {
    if (buffer_.size() + text.size() > kBufferBytes) {
      flush(text);
    } else {
      buffer_ += text;
    }
    return *this;
  }
  OutputFile& operator<<(char c) {
    buffer_ += c;
    return *this;
  }
  template <std::integral T>
  OutputFile& operator<<(T number) {
    char digits[24];
    return *this << std::string_view(digits, std::to_chars(digits, std::end(digits), number).ptr);
  }

  /// Ends the writing. The file is then whole, under the name `part()`.
  void close();
  const std::string& part() const { return temporary_; }
  void commit();

 private:
  static constexpr std::size_t kBufferBytes = 1U << 17;

  void flush(std::string_view more = {});
  [[noreturn]] void fail() const;

  std::string path_;
  std::string temporary_;
  std::FILE* file_;
  std::string buffer_;
};

/// A JSON string, with its quotes. It is valid whatever the bytes, and safe inside an HTML script element.
std::string json_string(std::string_view text);

/// Streams JSON, since a report can list a million launches. Deeper levels stay on one line.
class JsonWriter {
 public:
  JsonWriter(OutputFile& out, std::size_t indented_levels) : out_(out), indented_levels_(indented_levels) {}

  /// `name` is one of our own, and needs no escapes.
  JsonWriter& key(std::string_view name);
  JsonWriter& object() { return open('{', '}'); }
  JsonWriter& array() { return open('[', ']'); }
  JsonWriter& end();

  JsonWriter& value(std::string_view text) { return raw(json_string(text)); }
  /// To four decimals.
  JsonWriter& value(double number);
  JsonWriter& exact(double number);
  template <std::integral T>
  JsonWriter& value(T number) {
    if constexpr (std::same_as<T, bool>) {
      return raw(number ? "true" : "false");
    } else {
      separate();
      out_ << number;
      return *this;
    }
  }
  template <class T>
  JsonWriter& field(std::string_view name, const T& content) {
    return key(name).value(content);
  }

 private:
  JsonWriter& open(char opening, char closing);
  JsonWriter& raw(std::string_view text);
  void separate();
  void new_line();

  OutputFile& out_;
  std::size_t indented_levels_;
  std::vector<char> closings_;
  bool empty_ = true;
  bool after_key_ = true;
};

}  // namespace ascsim::traces
